"""Simple random samples without replacement: their size, their draw and their exact intervals."""

import math
import random
from bisect import bisect_left
from typing import NamedTuple

import numpy as np

CONFIDENCE = 0.95
_TAIL = (1 - CONFIDENCE) / 2


class Rate(NamedTuple):
    """The share of a population that is wrong, by a sample of it."""

    wrong: int
    judged: int
    rate: float
    low: float
    high: float


def draw(population: int, size: int, seed: int) -> list[int]:
    """Places from 0, in order. Every set of this size is equally likely."""
    return sorted(random.Random(seed).sample(range(population), size))


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def _at_most(found: int, size: int, bad: int, population: int) -> float:
    """The hypergeometric chance that a sample holds no more than `found` of the `bad` items."""
    good = population - bad
    least, most = max(0, size - good), min(found, bad, size)
    if most < least:
        return 0.0
    first = _log_choose(bad, least) + _log_choose(good, size - least)
    k = np.arange(least, most, dtype=float)
    steps = np.log((bad - k) * (size - k) / ((k + 1) * (good - size + k + 1)))
    logs = first - _log_choose(population, size) + np.cumsum(np.append(0, steps))
    return float(np.exp(logs).sum())


def _fewest_where_unlikely(found: int, size: int, population: int, chance: float) -> int:
    """The fewest bad items with which finding at most `found` has less than this chance."""
    counts = range(population + 1)
    return bisect_left(counts, True, key=lambda b: _at_most(found, size, b, population) < chance)


def _high(wrong: int, judged: int, population: int) -> float:
    return (_fewest_where_unlikely(wrong, judged, population, _TAIL) - 1) / population


def rate(wrong: int, judged: int, population: int) -> Rate:
    """With Clopper and Pearson's interval for a finite population. `judged` is above zero.

    It covers the truth at least 95 times in 100 at any rate, which Wilson's does not where only
    a few errors are expected. It shrinks to a point when the whole population is judged.
    """
    low = _fewest_where_unlikely(wrong - 1, judged, population, 1 - _TAIL) / population
    share = wrong / judged
    return Rate(wrong, judged, share, min(low, share), max(_high(wrong, judged, population), share))


def size_for(margin: float, expected: float, population: int) -> int:
    """A size whose interval reaches no further than `margin` from a rate as `expected`.

    Below a half, an interval's upper side is the longer. A half needs the largest sample.
    """

    def is_enough(size: int) -> bool:
        wrong = math.ceil(min(expected, 0.5) * size)
        return _high(wrong, size, population) - wrong / size <= margin

    # Doubling first keeps the sums short. Fewer than 1 / margin could not resolve the margin.
    least = most = min(math.ceil(1 / margin), population)
    while most < population and not is_enough(most):
        least, most = most, min(2 * most, population)
    return least + bisect_left(range(least, most), True, key=is_enough)
