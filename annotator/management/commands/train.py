from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.management.base import (
    TagsiftCommand,
    add_columns_option,
    add_encoder_option,
    check_output,
    replacing,
)
from annotator.management.reading import add_reading_options, reading_settings
from annotator.progress_bar import progress_bar
from corpora.formats import open_stream, read_gold_files
from corpora.formats.base import TAG_COLUMNS
from corpora.formats.lexicon import read_word_list
from taggers.sentence import Sentence
from taggers.tokeniser import Tokeniser
from taggers.training import train
from taggers.usage import MOST_WORDS


def _untagged(paths: list[Path], gold: list[Sentence]) -> list[list[str]]:
    """The sentences from the start of each file, up to its share of the words that are of use."""
    sentences: list[list[str]] = []
    tokeniser = Tokeniser.learn(gold if paths else [])
    for path in paths:
        with open_stream(path) as stream:
            left = MOST_WORDS // len(paths)
            for sheet in stream.sheets(tokeniser):
                sentences.append(sheet.forms)
                if (left := left - len(sheet.forms)) <= 0:
                    break
    return sentences


class Command(TagsiftCommand):
    help = "Train a model on gold files of any format. Needs no database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        parser.add_argument("--model", required=True, type=Path, metavar="OUT")
        parser.add_argument(
            "--untagged",
            nargs="+",
            default=[],
            type=Path,
            metavar="TEXT",
            help="text like that to be tagged, to learn its words from",
        )
        parser.add_argument(
            "--lexicon",
            type=Path,
            metavar="FILE",
            help="a list of forms with their tags and lemmas, for words that the gold data lacks",
        )
        add_encoder_option(parser)
        add_columns_option(parser)
        add_reading_options(parser)

    def handle(self, *, files: list[Path], model: Path, **options: Any) -> None:
        lexicon = options["lexicon"]
        check_output(model, "--model", [*files, *options["untagged"], *filter(None, [lexicon])])
        columns = options["columns"] or TAG_COLUMNS
        gold = read_gold_files(files, columns, settings=reading_settings(options))
        sentences = [sentence for file in gold for sentence in file]
        untagged = _untagged(options["untagged"], sentences)
        word_list = read_word_list(lexicon, sentences) if lexicon else None
        with progress_bar("Training") as show:
            trained = train(
                sentences,
                untagged=untagged,
                word_list=word_list,
                encoder=options["encoder"],
                progress=show,
            )
        with replacing(model) as partial, partial.open("wb") as stream:
            trained.model.save(stream)
        words = sum(len(sentence.forms) for sentence in sentences)
        summary = f"Wrote {model}: {words:,} words, {len(trained.model.tags):,} tags."
        self.stderr.write(summary, style_func=str)
