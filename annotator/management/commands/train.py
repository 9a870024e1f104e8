from argparse import ArgumentParser
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from annotator.lab.files import Reader
from annotator.management.base import (
    TagsiftCommand,
    add_columns_option,
    add_encoder_option,
    check_output,
    replacing,
)
from annotator.management.helping import (
    add_helper_option,
    helper_paths,
    read_helpers,
    train_on_files,
)
from annotator.management.reading import add_reading_options, reading_settings
from annotator.management.recipes import add_recipe_options, chosen_recipe
from annotator.progress_bar import progress_bar
from corpora.formats import open_stream, read_gold_files
from corpora.formats.base import TAG_COLUMNS
from corpora.formats.lexicon import read_word_list
from taggers.helping.training import Tell
from taggers.model import Model
from taggers.progress import Progress
from taggers.recipe import Recipe
from taggers.self_training import as_it_comes, draw
from taggers.sentence import Sentence, length, word_count
from taggers.tokeniser import Tokeniser
from taggers.training import Trained, train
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


def _mixed(paths: list[Path], gold: list[Sentence], recipe: Recipe) -> list[Sentence] | None:
    """The text to self-train on, if genres matter. A document without one has its file's name."""
    if recipe.self_training in ("", "natural"):
        return None
    by_genre: dict[str, list[Sentence]] = {}
    for path in paths:
        for document in Reader().untagged([path], gold):
            by_genre.setdefault(document.genre or path.stem, []).extend(document.sentences)
    if missing := sorted(dict(recipe.genres).keys() - by_genre.keys()):
        found = ", ".join(map(repr, sorted(by_genre)))
        raise CommandError(f"The untagged text has no genre {missing[0]!r}, only {found}.")
    return list(chain(*draw(by_genre, length, recipe).values()))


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
        add_recipe_options(parser, genres=True)
        add_helper_option(parser)
        add_encoder_option(parser)
        add_columns_option(parser)
        add_reading_options(parser)

    def handle(self, *, files: list[Path], model: Path, **options: Any) -> None:
        lexicon, texts, recipe = options["lexicon"], options["untagged"], chosen_recipe(options)
        inputs = [*files, *texts, *helper_paths(options), *filter(None, [lexicon])]
        check_output(model, "--model", inputs)
        if recipe.self_training and not texts:
            raise CommandError("--self-train needs text to learn from: give it with --untagged")
        columns = options["columns"] or TAG_COLUMNS
        gold = read_gold_files(files, columns, settings=reading_settings(options))
        sentences = [sentence for file in gold for sentence in file]
        untagged, unchecked = _untagged(texts, sentences), _mixed(texts, sentences, recipe)
        word_list = read_word_list(lexicon, sentences) if lexicon else None
        helpers = read_helpers(options)

        def learn(
            _: Model | None, told: Sequence[Sentence], tell: Tell, progress: Progress
        ) -> tuple[Trained, bool]:
            trained = train(
                told,
                untagged=untagged,
                unchecked=tell(as_it_comes(untagged, recipe) if unchecked is None else unchecked),
                word_list=word_list,
                encoder=options["encoder"],
                recipe=recipe,
                progress=progress,
            )
            return trained, False

        with progress_bar("Training") as show:
            trained = train_on_files(helpers, sentences, learn, show)
        with replacing(model) as partial, partial.open("wb") as stream:
            trained.model.save(stream)
        words = word_count(sentences)
        summary = f"Wrote {model}: {words:,} words, {len(trained.model.tags):,} tags."
        summary += f" {trained.lesson.verdict}" if trained.lesson else ""
        self.say(summary)
