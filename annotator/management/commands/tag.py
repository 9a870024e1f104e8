from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from annotator.management.base import TagsiftCommand, write_bytes
from annotator.progress_bar import progress_bar
from corpora.formats import open_file
from corpora.formats.base import Passage
from taggers.model import Model
from taggers.sentence import Sentence

BATCH_SENTENCES = 1000


def _tagged(
    model: Model, passages: list[Passage], show: Callable[[float], None], *, doubt: bool
) -> Iterator[Passage]:
    for first in range(0, len(passages), BATCH_SENTENCES):
        batch = passages[first : first + BATCH_SENTENCES]
        tagged = model.tag([Sentence.untagged(passage.forms) for passage in batch])
        (tags, lemmas), doubts, end = tagged.best(), tagged.doubt.tolist(), 0
        for passage in batch:
            start, end = end, end + len(passage.forms)
            passage.tags, passage.lemmas = [*tags[start:end]], lemmas[start:end]
            if doubt:
                passage.remarks = [f"Doubt={value:.4f}" for value in doubts[start:end]]
            yield passage
        show((first + len(batch)) / len(passages))


class Command(TagsiftCommand):
    help = "Tag a CoNLL-U or plain text file, and write CoNLL-U to standard output."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--model", required=True, type=Path)
        parser.add_argument("--doubt", action="store_true", help="add Doubt=0.1234 to MISC")

    def handle(self, *, file: Path, model: Path, doubt: bool, **options: Any) -> None:
        source, tagger = open_file(file), Model.load(model)
        passages = source.read(tagger.tokeniser.forms)
        with progress_bar("Tagging") as show:
            pieces = source.write(_tagged(tagger, passages, show, doubt=doubt))
            write_bytes(piece.encode() for piece in pieces)
