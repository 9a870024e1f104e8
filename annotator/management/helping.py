"""Helper taggers on the command line."""

import sys
from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from corpora.formats import open_files
from corpora.formats.outputs import read_output
from taggers import model_file
from taggers.helping.helpers import as_helper, covered, for_tagging
from taggers.helping.output import Output
from taggers.helping.training import Learn, train_with
from taggers.model import Helper, Model, ModelError
from taggers.progress import Progress
from taggers.sentence import Sentence, word_count
from taggers.training import Trained


def add_helper_option(parser: ArgumentParser, *, tagging: bool = False) -> None:
    """For `tagging`, only outside output is given: a helper model is inside the model's file."""
    what = "an outside tagger's output for this text"
    parser.add_argument(
        "--helper",
        action="append",
        default=[],
        metavar="[NAME=]FILE",
        help=f"{what if tagging else f'a model file, or {what}'}; files with one NAME are joined",
    )
    if tagging:
        parser.add_argument(
            "--without-helpers",
            action="store_true",
            help="go on, less accurately, without the output that the model was trained with",
        )


def _named(options: Mapping[str, Any]) -> list[tuple[str, Path]]:
    """A name is "" if none is given."""
    named = []
    for given in options["helper"]:
        name, equals, path = given.partition("=")
        is_named = equals and path and not Path(given).exists()
        named.append((name, Path(path)) if is_named else ("", Path(given)))
    return named


def helper_paths(options: Mapping[str, Any]) -> list[Path]:
    return [path for _, path in _named(options)]


def _output(paths: list[Path]) -> Output:
    return read_output(source for path in paths for source in open_files(path))


def _source(paths: list[Path]) -> Model | Output:
    if not (models := list(filter(model_file.is_one, paths))):
        return _output(paths)
    if len(paths) > 1:
        raise CommandError(f"{models[0]}: a model is a helper on its own; give it its own NAME=")
    try:
        return as_helper(Model.load(paths[0]))
    except ModelError as error:
        raise CommandError(f"{paths[0]}: {error}") from error


def read_helpers(options: Mapping[str, Any]) -> list[Helper]:
    """One that is not given a name has that of its file."""
    paths: dict[str, list[Path]] = {}
    for name, path in _named(options):
        paths.setdefault(name or (str(path) if path.stem in paths else path.stem), []).append(path)
    return [Helper(name, name, _source(files)) for name, files in paths.items()]


def train_on_files(
    helpers: Sequence[Helper], sentences: Sequence[Sentence], learn: Learn, progress: Progress
) -> Trained:
    trained = train_with(helpers, None, sentences, learn, progress)[0]
    used = {helper.key for helper in trained.model.helpers}
    if idle := next((helper for helper in helpers if helper.key not in used), None):
        cause = "has too little of" if idle.is_outside else "was itself trained on nearly all of"
        raise CommandError(f"The helper {idle.name} {cause} the gold text, so it cannot help.")
    return trained


class Outputs:
    """The outside output that a model needs for tagging, and how much of the text it covers."""

    def __init__(self, model: Model, options: Mapping[str, Any]) -> None:
        self._model, self._needed = model, [x for x in model.helpers if x.is_outside]
        names, given = [helper.name for helper in self._needed], _named(options)
        paths = {name: [path for own, path in given if own == name] for name in names}
        unnamed = [name for name in names if not paths[name]]
        for name, path in given:
            if model_file.is_one(path):
                raise CommandError(f"{path} is a model; a helper model is inside the one it helps")
            if not names:
                raise CommandError(f"{path}: this model reads no outside tagger's output")
            if not name and (unnamed or len(names) == 1):
                paths[unnamed.pop(0) if unnamed else names[0]].append(path)
            elif name not in paths:
                raise CommandError(f"{path}: give it as NAME=FILE, for one of {', '.join(names)}")
        if unnamed and not options["without_helpers"]:
            raise CommandError(
                f"The model was trained with the output of the helper {unnamed[0]}. Give its "
                f'output for this text with --helper "{unnamed[0]}=FILE", or add --without-helpers.'
            )
        self._outputs = {
            helper.key: _output(files) for helper in self._needed if (files := paths[helper.name])
        }
        self._words, self._covered = 0, [0] * len(names)

    def tell(self, sentences: Sequence[Sentence]) -> Sequence[Sentence]:
        if not self._outputs:
            return sentences
        told = for_tagging(self._model, self._outputs, sentences)
        self._words += word_count(told)
        self._covered = [count + covered(told, k) for k, count in enumerate(self._covered)]
        return told

    def report(self) -> None:
        for helper, count in zip(self._needed, self._covered, strict=True):
            if helper.key in self._outputs:
                share = f"{count:,} of {self._words:,} words"
                print(f"The helper {helper.name!r} has a tag for {share}.", file=sys.stderr)
