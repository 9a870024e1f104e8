from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from annotator.management.base import TagsiftCommand, write_bytes
from annotator.management.helping import Outputs, add_helper_option
from annotator.management.reading import add_reading_options, reading_settings
from annotator.progress_bar import progress_bar
from corpora.formats import open_stream
from corpora.formats.base import Sheet
from corpora.formats.sheets import annotated
from taggers.arrays import batches
from taggers.model import Model
from taggers.sentence import Sentence

# Enough for most forms to recur, since the tagger scores each distinct form of a batch once.
BATCH_LINES = 30_000


def _batches(sheets: Iterable[Sheet]) -> Iterator[list[Sheet]]:
    return batches(sheets, lambda sheet: len(sheet.lines), BATCH_LINES)


def _tagged(model: Model, outputs: Outputs, batch: list[Sheet], *, doubt: bool) -> bytes:
    sentences = [Sentence.untagged(sheet.forms) for sheet in batch if sheet.forms]
    tagged = model.tag(outputs.tell(sentences))
    (tags, lemmas), pieces, end = tagged.best(), [], 0
    doubts = [f"Doubt={value:.4f}" for value in tagged.doubt.tolist()] if doubt else []
    for sheet in batch:
        start, end = end, end + len(sheet.words)
        remarks = (("Doubt=",), doubts[start:end]) if doubt else None
        pieces.append(annotated(sheet, tags[start:end], lemmas[start:end], remarks))
    return "".join(pieces).encode()


class Command(TagsiftCommand):
    help = "Tag a file of any format, and write CoNLL-U to standard output."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--model", required=True, type=Path)
        parser.add_argument("--doubt", action="store_true", help="add Doubt=0.1234 to MISC")
        add_helper_option(parser, tagging=True)
        add_reading_options(parser)

    def handle(self, *, file: Path, model: Path, doubt: bool, **options: Any) -> None:
        with (
            open_stream(file, reading_settings(options)) as stream,
            progress_bar("Tagging") as show,
        ):
            tagger = Model.load(model)
            outputs = Outputs(tagger, options)
            for batch in _batches(stream.sheets(tagger.tokeniser)):
                write_bytes([_tagged(tagger, outputs, batch, doubt=doubt)])
                show(stream.share_read())
        outputs.report()
