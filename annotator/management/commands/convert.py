import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from annotator.management.base import TagsiftCommand, write_bytes
from annotator.management.reading import add_reading_options, reading_settings
from corpora.formats import WRITABLE, Source, converted, stream_files, whole_or_marked


def _explained(source: Source) -> str:
    lines = [source.name]
    for choice in source.choices():
        sample = f": {', '.join(choice.sample)}" if choice.sample else ""
        lines.append(f"  {choice.key + '=' + choice.value:<24}{choice.label}{sample}")
    return "\n".join(lines)


class Command(TagsiftCommand):
    help = "Write a file in another format to standard output. Needs no database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        action = parser.add_mutually_exclusive_group(required=True)
        action.add_argument("--to", choices=WRITABLE, help="the format to write")
        action.add_argument(
            "--explain", action="store_true", help="only show how the file would be read"
        )
        add_reading_options(parser)

    def handle(self, *, file: Path, to: str | None, **options: Any) -> str | None:
        losses: list[str] = []
        with stream_files(file, reading_settings(options)) as sources:
            if to is None:
                return "\n".join(map(_explained, sources))
            if WRITABLE[to].member and sys.stdout.isatty():
                raise CommandError(f"{to} is not text; add > name{WRITABLE[to].suffixes[0]}")
            write_bytes(whole_or_marked(converted(str(file), sources, to, losses)))
        for loss in dict.fromkeys(losses):
            self.say(f"Dropped: {loss}")
        return None
