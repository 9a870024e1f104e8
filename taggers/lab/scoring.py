"""Comparing tags with the checked ones, at three levels of detail."""

import math
from collections.abc import Sequence

import numpy as np

from taggers.arrays import Bools, Ints, intern
from taggers.evaluation import compare_tags
from taggers.lab.corpus import Corpus, sentences_of
from taggers.lab.levels import Levels
from taggers.lab.report import Cell, Kind, Table
from taggers.sentence import Sentence
from taggers.tags import complete, masked

LEVELS = ("Full tag", "Light tagset", "Part of speech")
LEVEL_COLUMNS: dict[str, Kind] = dict.fromkeys(LEVELS, "accuracy")
# A difference is called real if luck would give it less often than this.
SIGNIFICANT = 0.05


def right(tags: Sequence[str], gold: Sequence[Sentence]) -> Bools:
    """[N] whether each tag agrees with that of the fully tagged sentences."""
    return np.asarray(~compare_tags(tags, gold)[1].any(axis=1))


def levels_of(corpus: Corpus) -> Levels:
    sentences = sentences_of([*corpus.checked, *corpus.test])
    return Levels(complete({tag for s in sentences for tag in s.tags if tag}), corpus.light)


def paired(tags: Sequence[str], gold: Sequence[Sentence]) -> tuple[list[tuple[str, str]], Ints]:
    """The distinct pairs of a given and a right tag, and each word's place among them [N].

    Both have only the fields that both fill.
    """
    due = (tag or "" for sentence in gold for tag in sentence.tags)
    pairs, places = intern(zip(tags, due, strict=True))
    return [(masked(given, due), masked(due, given)) for given, due in pairs], places


def right_by_level(tags: Sequence[str], gold: Sequence[Sentence], levels: Levels) -> Bools:
    """[3, N] as `right`, at each of LEVELS."""
    pairs, places = paired(tags, gold)
    coarse = [
        np.array([level(given) == level(due) for given, due in pairs], bool)[places]
        for level in (levels.light, levels.part_of_speech)
    ]
    return np.vstack([right(tags, gold), *coarse])


def accuracy(agree: Bools) -> float | None:
    return float(agree.mean()) if len(agree) else None


def accuracies(tags: Sequence[str], gold: Sequence[Sentence], levels: Levels) -> list[float | None]:
    """One for each of LEVELS."""
    return [accuracy(row) for row in right_by_level(tags, gold, levels)]


def mcnemar(first: Bools, second: Bools) -> float:
    """The exact two-sided p-value that two taggers, right at these words [N], are equally good."""
    wins, differ = int((first & ~second).sum()), int((first != second).sum())
    fewer = np.arange(min(wins, differ - wins))
    log_ways = np.append(0, np.cumsum(np.log((differ - fewer) / (fewer + 1))))
    return min(1.0, 2 * float(np.exp(log_ways - differ * math.log(2)).sum()))


def verdict(names: Sequence[str], gain: float, chance: float) -> str:
    """In words, whether the second of two taggers, which is ahead by `gain`, is better."""
    p = "p < 0.001" if chance < 0.001 else f"p = {chance:.2g}"
    if chance >= SIGNIFICANT:
        return f"The difference between {names[0]} and {names[1]} may be luck ({p})."
    better, worse = reversed(names) if gain > 0 else names
    return f"{better} is {100 * abs(gain):.2f} points better than {worse} on the full tag ({p})."


def duel(names: Sequence[str], first: Bools, second: Bools) -> tuple[str, Table]:
    """McNemar's test, in words and as a table, of two taggers that are right at [3, N]."""
    columns: dict[str, Kind] = {"Level": "text", "First": "accuracy", "Second": "accuracy"}
    columns |= {"Difference": "gain", "Only the first right": "number"}
    columns |= {"Only the second right": "number", "p": "chance"}
    gains = (second.mean(axis=1) - first.mean(axis=1)).tolist()
    chances = list(map(mcnemar, first, second))
    rows: list[list[Cell]] = [
        [level, accuracy(a), accuracy(b), gain, int((a & ~b).sum()), int((b & ~a).sum()), chance]
        for level, a, b, gain, chance in zip(LEVELS, first, second, gains, chances, strict=True)
    ]
    help = (
        f"The first is {names[0]}, and the second {names[1]}. p is the chance of such a difference "
        f"between equally good taggers; below {SIGNIFICANT} it is taken to be real."
    )
    table = Table("mcnemar", "McNemar’s test", columns, rows, help)
    return verdict(names, gains[0], chances[0]), table
