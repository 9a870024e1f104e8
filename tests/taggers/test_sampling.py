"""Sizes, draws and exact intervals."""

from collections import Counter
from math import ceil, comb

import pytest

from taggers.sampling import draw, rate, size_for


@pytest.mark.parametrize(
    ("wrong", "judged", "low", "high"),
    [(0, 100, 0, 0.03622), (5, 100, 0.01643, 0.11283), (10, 1000, 0.00481, 0.01831)],
)
def test_in_a_large_corpus_the_interval_is_that_of_the_binomial_tables(wrong, judged, low, high):
    assert rate(wrong, judged, 50_000_000)[3:] == pytest.approx((low, high), abs=1e-5)


def test_the_interval_covers_every_possible_truth_95_times_in_100():
    population, size = 120, 30
    intervals = [rate(found, size, population) for found in range(size + 1)]
    for bad in range(population + 1):
        covering = [r.wrong for r in intervals if r.low <= bad / population <= r.high]
        samples = sum(comb(bad, k) * comb(population - bad, size - k) for k in covering)
        assert samples / comb(population, size) >= 0.95


@pytest.mark.parametrize("wrong", [0, 3, 40])
def test_a_corpus_that_is_judged_whole_has_an_exact_rate(wrong):
    assert rate(wrong, 40, 40)[2:] == (wrong / 40,) * 3


@pytest.mark.parametrize(("margin", "expected"), [(0.01, 0.0), (0.005, 0.01), (0.02, 0.1)])
def test_the_size_reaches_the_precision_and_a_much_smaller_one_does_not(margin, expected):
    def reach(size):
        found = rate(ceil(expected * size), size, 10**6)
        return max(found.high - found.rate, found.rate - found.low)

    size = size_for(margin, expected, 10**6)
    assert reach(size) <= margin < reach(int(0.85 * size))


def test_a_small_corpus_is_judged_whole():
    assert size_for(0.01, 0.05, 60) == 60


def test_a_seed_fixes_the_draw_and_every_place_is_as_likely():
    assert draw(1000, 10, 7) == draw(1000, 10, 7) != draw(1000, 10, 8)
    counts = Counter(place for seed in range(2000) for place in draw(10, 3, seed))
    assert sorted(counts) == list(range(10))
    assert all(530 < count < 670 for count in counts.values())
