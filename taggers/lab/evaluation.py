"""The experiment that scores one recipe in detail, and can test it against another."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Ints, intern, run_bounds
from taggers.lab import splitting
from taggers.lab.confusions import confusions
from taggers.lab.corpus import (
    NO_GENRE,
    Corpus,
    Document,
    gaps_in_help,
    genres_of,
    sentences_of,
    words_in,
)
from taggers.lab.experiment import (
    Experiment,
    Setting,
    combination_setting,
    members_setting,
    recipe_of,
    setting,
)
from taggers.lab.levels import Levels
from taggers.lab.report import Cell, Kind, Plot, Report, Table
from taggers.lab.scoring import LEVEL_COLUMNS, accuracy, duel, levels_of, paired, right_by_level
from taggers.lab.splitting import Split
from taggers.lab.trial import attempt
from taggers.model_file import ModelError
from taggers.progress import Progress, steps
from taggers.recipe import Recipe

# A shorter document's accuracy is mostly luck.
_LEAST_PLOTTED_WORDS = 100
_SPLITS = {
    "fixed": "A fixed part of the text",
    "folds": "Each fold in turn (cross-validation)",
    "documents": "Each document in turn",
    "genres": "Each genre in turn",
}


@dataclass(frozen=True)
class Settings:
    members: tuple[str, ...] = members_setting()
    combination: str = combination_setting()
    split: str = setting("fixed", Setting("Test on", "The rest is learned from.", _SPLITS))
    folds: int = setting(
        10,
        Setting(
            "Turns",
            "The number of folds. More documents or genres than this are left out in groups. "
            "Each turn is a training; a fixed part takes one.",
            least=2,
            most=100,
        ),
    )
    rival: tuple[str, ...] = members_setting(
        label="Members of a second tagger",
        help="Choose these, or its combination, for McNemar’s test between the two.",
    )
    rival_combination: str = combination_setting(label="Combination of the second tagger")


class Scored(NamedTuple):
    """What a tagger made of N words."""

    tags: list[str]
    known: Bools  # [N] whether the form had a checked tag in training
    right: Bools  # [3, N] at each level

    def figures(self, words: Ints | Bools | slice) -> list[Cell]:
        """For `_FIGURES`."""
        known, right = self.known[words], self.right[:, words]
        by_kind = accuracy(right[0, known]), accuracy(right[0, ~known])
        return [len(known), *map(accuracy, right), accuracy(~known), *by_kind]


_FIGURES: dict[str, Kind] = {
    "Words": "number",
    **LEVEL_COLUMNS,
    "Unknown": "share",
    "Known right": "accuracy",
    "Unknown right": "accuracy",
}


def _splits(corpus: Corpus, settings: Settings) -> tuple[list[Split], str]:
    """With words for what they test on."""
    if settings.split == "fixed":
        where = "the test text" if corpus.test else "a held-out part of the checked text"
        return [splitting.fixed_split(corpus)], f"on {where}"
    if corpus.test:
        raise ModelError("A test text is only for the fixed split. Add it to the other files.")
    if settings.split == "folds":
        splits = splitting.k_fold(corpus, settings.folds)
        return splits, f"in {len(splits)}-fold cross-validation"
    what = settings.split[:-1]
    key = attrgetter("genre" if what == "genre" else "name")
    if len(set(map(key, corpus.checked))) < 2:
        raise ModelError(f"Leaving out one {what} takes checked text of two {what}s or more.")
    splits = splitting.leave_out(corpus, key, settings.folds)
    count = len({key(document) for split in splits for document in split.test_on})
    if count > len(splits):
        return splits, f"leaving out {count:,} {what}s in {len(splits)} groups"
    return splits, f"leaving out one {what} at a time"


def _score(
    recipe: Recipe, corpus: Corpus, splits: list[Split], levels: Levels, progress: Progress
) -> Scored:
    tags, known, right = [], [], []
    for split, step in zip(splits, steps(progress, len(splits)), strict=True):
        gold = sentences_of(split.test_on)
        tried = attempt(recipe, corpus, split.learn_from, gold, step)
        tags += tried.tags
        known.append(tried.known)
        right.append(right_by_level(tried.tags, gold, levels))
    return Scored(tags, np.concatenate(known), np.hstack(right))


def _overall(scored: Scored, levels: Levels) -> Table:
    groups = {"All": np.ones_like(scored.known), "Known": scored.known, "Unknown": ~scored.known}
    rows = [[name, *scored.figures(words)[:4]] for name, words in groups.items()]
    help = (
        "There are {:,} full tags, {:,} light tags and {:,} parts of speech. "
        "A word is known if it has a checked tag in the text that was learned from."
    )
    columns: dict[str, Kind] = {"Kind of word": "text", "Words": "number", **LEVEL_COLUMNS}
    return Table("accuracy", "Accuracy", columns, rows, help.format(*levels.sizes))


def _grouped(scored: Scored, keys: Sequence[str], sizes: Sequence[int]) -> dict[str, list[Cell]]:
    """The figures for each key. Each of the runs of words that have these `sizes` has one."""
    names, numbers = intern(keys)
    owners = np.repeat(numbers, sizes)
    order = np.argsort(owners, kind="stable")
    groups = np.split(order, run_bounds(owners[order])[1:-1])
    return {name: scored.figures(words) for name, words in zip(names, groups, strict=True)}


def _by_text(scored: Scored, tested: list[Document]) -> list[Table | Plot]:
    sizes, parts = [words_in([document]) for document in tested], list[Table | Plot]()
    genres = {document.name: document.genre or NO_GENRE for document in tested}
    if genres_of(tested):
        by_genre = _grouped(scored, [genres[document.name] for document in tested], sizes)
        rows = [[genre, *by_genre[genre]] for genre in sorted(by_genre)]
        parts.append(Table("genres", "By genre", {"Genre": "text", **_FIGURES}, rows))
    by_document = _grouped(scored, [document.name for document in tested], sizes)
    series: dict[str, list[tuple[float, float]]] = {}
    for name, (words, right, _, _, unknown, *_) in by_document.items():
        if int(words or 0) >= _LEAST_PLOTTED_WORDS:
            point = 100 * float(unknown or 0), float(right or 0)
            series.setdefault(genres[name] if parts else "Documents", []).append(point)
    if sum(map(len, series.values())) > 2:
        title, across = "Accuracy and unknown words, by document", "Unknown words, %"
        help = f"Each mark is a document with at least {_LEAST_PLOTTED_WORDS} tested words."
        parts.append(Plot("spread", title, across, dict(series), joined=False, help=help))
    if len(by_document) > 1:
        rows = [[name, *figures] for name, figures in by_document.items()]
        rows.sort(key=lambda row: float(row[2] or 0))
        columns: dict[str, Kind] = {"Document": "text", **_FIGURES}
        parts.append(Table("documents", "By document, the hardest first", columns, rows))
    return parts


def run(corpus: Corpus, settings: Settings, progress: Progress) -> Report:
    recipes = [recipe_of(corpus, settings.members, settings.combination)]
    if settings.rival or settings.rival_combination:
        recipes.append(recipe_of(corpus, settings.rival, settings.rival_combination))
        if recipes[0] == recipes[1]:
            raise ModelError(f"Both taggers are {recipes[0].title}. Choose another second one.")
    (splits, how), levels = _splits(corpus, settings), levels_of(corpus)
    turns = zip(recipes, steps(progress, len(recipes)), strict=True)
    scored, *rivals = (_score(recipe, corpus, splits, levels, step) for recipe, step in turns)
    tested = [document for split in splits for document in split.test_on]
    full, light, coarse = scored.right.mean(axis=1)
    helped = f" with the help of {' and '.join(corpus.helpers)}" if corpus.helpers else ""
    summary = (
        f"{recipes[0].title}{helped}, {how}: of {len(scored.tags):,} words, "
        f"{full:.2%} get the right tag, {light:.2%} the right light tag "
        f"and {coarse:.2%} the right part of speech."
    )
    parts: list[Table | Plot] = [_overall(scored, levels)]
    for rival in rivals:
        verdict, table = duel([recipe.title for recipe in recipes], scored.right, rival.right)
        summary, parts = f"{summary} {verdict}", [table, *parts]
    if copies := sum(split.copies for split in splits):
        summary += f" Copies of test sentences that were kept out of training: {copies:,}."
    gold = sentences_of(tested)
    summary += gaps_in_help(corpus, gold)
    forms = [form for sentence in gold for form in sentence.forms]
    parts += [*_by_text(scored, tested), *confusions(*paired(scored.tags, gold), forms, levels)]
    return Report(summary, parts)


EVALUATION = Experiment(
    "evaluation",
    "Evaluate a tagger",
    "How accurate it is at three levels of detail, on known and unknown words, by genre and by "
    "document, and what it confuses. Can also test whether a second tagger is really better.",
    Settings,
    run,
)
