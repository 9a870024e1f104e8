"""Comparing tags with the checked ones, at three levels of detail."""

import math
from collections.abc import Sequence

from taggers.arrays import Bools
from taggers.evaluation import compare_tags
from taggers.sentence import Sentence


def right(tags: Sequence[str], gold: Sequence[Sentence]) -> Bools:
    """[N] whether each tag agrees with that of the fully tagged sentences."""
    agree: Bools = ~compare_tags(tags, gold)[1].any(axis=1)
    return agree


def mcnemar(first: Bools, second: Bools) -> float:
    """The exact two-sided p-value that two taggers, right at these words [N], are equally good."""
    wins, differ = int((first & ~second).sum()), int((first != second).sum())
    tail = sum(math.comb(differ, k) for k in range(min(wins, differ - wins) + 1))
    return min(1.0, float(2 * tail / 2**differ))
