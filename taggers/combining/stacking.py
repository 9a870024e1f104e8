"""The stacked meta-tagger: a log-linear model that corrects the members' mean."""

from typing import NamedTuple, Self

import numpy as np

from taggers.arrays import Bools, Floats, Hashes, Ints
from taggers.combining.ballot import Ballot
from taggers.hashing import Index, combine, key_steps, short_keys, stored_keys
from taggers.model_file import Contents, Stored

# How hard weights are drawn to 0, and so the result to the mean. Chosen on held-out parts of two
# treebanks. The members have already weighed the context, but perhaps not the helpers.
_ON_MEMBERS, _ON_CONTEXT, _ON_HELPERS = 10.0, 30.0, 1.0
# Rprop: a weight's step grows while its gradient keeps its sign, and shrinks when that turns.
_ROUNDS, _FIRST_STEP, _LARGEST_STEP, _GROWTH, _SHRINKING = 40, 0.02, 0.3, 1.25, 0.5
# Members that only choose a tag give the others no probability at all.
_FLOOR = 1e-4
_LARGEST_SCORE = 60.0
_A_MEMBER = 3


def _measures(ballot: Ballot) -> Floats:
    """[D, R] what the members make of each tag."""
    own = ballot.probabilities.T.astype(np.float64)
    logs = np.log(own + _FLOOR) / 2
    return np.vstack([logs, logs * ballot.unknown, own, ballot.attested])


def _clues(ballot: Ballot) -> tuple[Hashes, Floats]:
    """[F, R] hashes of a circumstance together with the tag, or 0, and the stiffness [F]."""
    tags, classes = ballot.tags, ballot.classes
    context = [combine(salt, beside, tags) for salt, beside in enumerate(ballot.around.T)]
    clues = context.copy()
    for number, (before, own, after) in enumerate(ballot.helped.T):
        said = [[own, tags], [own, classes], [own, before, classes], [own, after, classes]]
        salt = 10 * (number + 1)
        clues += [combine(salt + n, *columns) * (own > 0) for n, columns in enumerate(said)]
        clues += [combine(salt + 9, own, x) * ((own > 0) & (x > 0)) for x in ballot.parts.T]
    stiffness = np.where(np.arange(len(clues)) < len(context), _ON_CONTEXT, _ON_HELPERS)
    return short_keys(np.array(clues)), stiffness


def _chances(ballot: Ballot, measures: Floats, places: Ints, weights: Floats) -> Floats:
    """[R] for `weights` on the D measures and then on clues, which are at `places` [F, R]."""
    scores, of_clues = np.zeros(len(ballot.tags)), weights[len(measures) :]
    # Not a matrix product, whose rounding depends on how many rows there are.
    for measure, weight in zip(measures, weights, strict=False):
        scores += weight * measure
    for row in places:
        scores += of_clues[row]
    odds = ballot.mean * np.exp(np.clip(scores, -_LARGEST_SCORE, _LARGEST_SCORE))
    return odds / ballot.totals(odds)


class MetaTagger(NamedTuple):
    clues: Index  # K
    weights: Floats  # [D + K + 1] the last is 0, for a clue that was never seen

    @classmethod
    def fit(cls, ballot: Ballot, right: Bools) -> Self:
        """Only clues that some right tag has get a weight."""
        measures, (clues, stiffness) = _measures(ballot), _clues(ballot)
        keys, firsts = np.unique(clues[:, right], return_index=True)
        index, firsts = Index(keys[keys > 0]), firsts[keys > 0]
        count = len(index.keys)
        places = index.find(clues).astype(np.intp) % (count + 1)
        of_clues = stiffness[firsts // max(right.sum(), 1)]
        pull = np.concatenate([np.full(len(measures), _ON_MEMBERS), of_clues])
        weights, steps, last = np.zeros(len(pull) + 1), np.full(len(pull), _FIRST_STEP), 0.0
        for _ in range(_ROUNDS):
            blame = _chances(ballot, measures, places, weights) - right
            by_clue = np.sum([np.bincount(row, blame, count + 1) for row in places], axis=0)
            gradient = np.append(np.einsum("dr,r->d", measures, blame), by_clue[:-1])
            signs = np.sign(gradient + pull * weights[:-1])
            turned = signs * last < 0
            steps *= np.select([turned, signs * last > 0], [_SHRINKING, _GROWTH], 1)
            steps, last = np.minimum(steps, _LARGEST_STEP), signs * ~turned
            weights[:-1] -= last * steps
        return cls(index, weights.astype(np.float16).astype(np.float64))

    def combine(self, ballot: Ballot) -> Floats:
        places = self.clues.find(_clues(ballot)[0])
        return _chances(ballot, _measures(ballot), places, self.weights)

    def contents(self) -> Contents:
        weights = self.weights[:-1].astype(np.float16)
        return {"combiner.key_steps": key_steps(self.clues.keys), "combiner.weights": weights}

    @classmethod
    def restore(cls, stored: Stored, members: int) -> Self:
        keys = stored_keys(stored, "combiner.key_steps")
        weights = stored.floats("combiner.weights", _A_MEMBER * members + 1 + len(keys))
        return cls(Index(keys), np.append(weights, 0))
