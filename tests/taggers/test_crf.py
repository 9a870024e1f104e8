"""The compiled lattice against a sum over all paths."""

from itertools import product

import numpy as np
import pytest

from taggers.crf import kernels
from taggers.crf.weights import Table
from taggers.tagset import Tagset

TAGSET = Tagset(["A|x", "B|x", "C"])
UNITS, TAGS, WORDS = 4, 3, 4
MEMBERSHIP = np.zeros((TAGS, UNITS), bool)
MEMBERSHIP[TAGSET.units.owners, TAGSET.units.units] = True


@pytest.fixture
def table():
    """Random weights in full rows: the transitions, and one feature for each word."""
    table = Table(TAGSET, np.arange(WORDS, dtype=np.uint64) << np.uint64(32))
    table.allocate([np.divmod(np.arange((UNITS + 1 + WORDS) * TAGS), TAGS)])
    table.weights.values[:] = np.random.default_rng(0).normal(0, 0.5, len(table.weights.values))
    return table


def lattice(table):
    """The arguments that `decode` and `learn` share."""
    words = kernels.Words(
        rows=np.arange(UNITS + 1, UNITS + 1 + WORDS, dtype=np.uint32).reshape(WORDS, 1),
        hint_spans=np.zeros((WORDS, 2), np.int64),
        hints=np.zeros((0, 2), np.uint32),
        candidates=np.tile(np.arange(TAGS, dtype=np.uint32), (WORDS, 1)),
        counts=np.full(WORDS, TAGS),
    )
    return table.weights, words, np.array([0, WORDS]), np.zeros((WORDS, TAGS), np.float32)


def path_probabilities(values):
    rows = values.reshape(-1, UNITS)
    moves, own = MEMBERSHIP @ rows[:UNITS] @ MEMBERSHIP.T, rows[UNITS:] @ MEMBERSHIP.T
    paths = np.array(list(product(range(TAGS), repeat=WORDS)))
    odds = np.exp(own[range(WORDS), paths].sum(1) + moves[paths[:, :-1], paths[:, 1:]].sum(1))
    return paths, odds / odds.sum()


@pytest.mark.parametrize("final", [False, True])
def test_marginals_are_sums_over_paths(table, final):
    if final:
        table.fix_moves()
    *arguments, scores = lattice(table)
    scratch = table.scratch(WORDS, TAGS)
    kernels.add_scores(*arguments[:2], scores, scratch)
    kernels.decode(*arguments, scores, scratch)
    paths, chances = path_probabilities(table.weights.values)
    expected = [np.bincount(column, chances) for column in paths.T]
    assert scores == pytest.approx(np.array(expected), abs=1e-5)


def test_learning_follows_the_gradient_with_unknown_and_partial_labels(table):
    allowed, labels = np.array([[0, 0, 1], [1, 1, 0]], bool), np.array([-1, 0, -1, 1])

    def likelihood(values):
        paths, chances = path_probabilities(values)
        return np.log(chances[allowed[0, paths[:, 1]] & allowed[1, paths[:, 3]]].sum())

    before = table.weights.values.astype(float)
    nudges = 1e-6 * np.eye(len(before))
    gradient = [(likelihood(before + nudge) - likelihood(before)) / 1e-6 for nudge in nudges]
    # With sums of squares this large, AdaGrad takes a plain step of the gradient's own size.
    squares = np.full(len(before), 1e8, np.float32)
    lesson = kernels.Lesson(labels, allowed, squares, table.weights.hints.copy(), 1e4)
    kernels.learn(*lattice(table), lesson, table.scratch(WORDS, TAGS))
    assert table.weights.values - before == pytest.approx(gradient, abs=0.01)
