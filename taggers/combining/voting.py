"""Weighted voting and TagPair (Van Halteren, Zavrel and Daelemans), which count members' choices.

Votes pick the tag, but cannot tell a sure word from one where all members hesitate alike. So the
probabilities stay those of the mean, with the winner put in front.
"""

from itertools import combinations
from typing import Self

import numpy as np

from taggers.arrays import Bools, Floats, Hashes
from taggers.combination import LEAD
from taggers.combining.ballot import Ballot
from taggers.hashing import Index, combine, key_steps, short_keys, stored_keys
from taggers.model_file import Contents, Stored

# What is known of a broader case counts as this many words of a narrower one.
_SMOOTHING = 4.0
# The mean breaks ties.
_TIE = 1e-6


class Vote:
    """Each member's vote counts as much as its precision on the tag that it chose."""

    def __init__(self, keys: Hashes, counts: Floats) -> None:
        self._index, self._counts = Index(keys), np.append(counts, 0)

    @classmethod
    def _cases(cls, ballot: Ballot) -> list[tuple[Hashes, Hashes | Bools]]:
        """Pairs of a situation [R] and what follows [R] if the row is right."""
        members = list(enumerate(ballot.choices.T))
        overall = [(combine(m, np.zeros_like(said)), said == ballot.tags) for m, said in members]
        return [*overall, *((combine(m, said), ballot.tags) for m, said in members)]

    @classmethod
    def fit(cls, ballot: Ballot, right: Bools) -> Self:
        cases = cls._cases(ballot.at(right))
        seen = [x for given, then in cases for x in (given, combine(0, given, then))]
        keys, counts = np.unique(short_keys(np.concatenate(seen)), return_counts=True)
        return cls(keys, counts.astype(np.float64))

    def _chance(self, given: Hashes, then: Hashes | Bools, broader: Floats | float) -> Floats:
        both, all_ = (self._index.find(short_keys(x)) for x in (combine(0, given, then), given))
        counts = self._counts
        chance: Floats = (counts[both] + _SMOOTHING * broader) / (counts[all_] + _SMOOTHING)
        return chance

    def _by_member(self, ballot: Ballot) -> list[Floats]:
        """For each member, the chance [R] of each tag after its choice."""
        cases, count = Vote._cases(ballot), ballot.choices.shape[1]
        return [
            self._chance(*by_tag, self._chance(anything, chose, 0.5) * chose)
            for (anything, chose), by_tag in zip(cases[:count], cases[count:], strict=True)
        ]

    def _votes(self, ballot: Ballot) -> Floats:
        chose = ballot.tags == ballot.choices.T
        votes: Floats = (np.array(self._by_member(ballot)) * chose).sum(axis=0)
        return votes

    def combine(self, ballot: Ballot) -> Floats:
        words, chances = ballot.words(), ballot.mean.copy()
        winners = np.lexsort((-self._votes(ballot) - _TIE * chances, words))[ballot.first]
        leaders = np.lexsort((-chances, words))[ballot.first]
        upset = winners != leaders
        chances[winners[upset]] = chances[leaders[upset]] * LEAD
        return chances / ballot.totals(chances)

    def contents(self) -> Contents:
        counts = self._counts[:-1].astype(np.int64)
        return {"combiner.key_steps": key_steps(self._index.keys), "combiner.counts": counts}

    @classmethod
    def restore(cls, stored: Stored, members: int) -> Self:
        keys = stored_keys(stored, "combiner.key_steps")
        return cls(keys, stored.integers("combiner.counts", 2**40, len(keys)).astype(np.float64))


class TagPair(Vote):
    """Each pair of members votes for every tag by how often it was right after their choices."""

    @classmethod
    def _cases(cls, ballot: Ballot) -> list[tuple[Hashes, Hashes | Bools]]:
        pairs = enumerate(combinations(ballot.choices.T, 2))
        return [*super()._cases(ballot), *((combine(n, *pair), ballot.tags) for n, pair in pairs)]

    def _votes(self, ballot: Ballot) -> Floats:
        alone, votes = self._by_member(ballot), np.zeros(len(ballot.tags))
        pairs = self._cases(ballot)[2 * len(alone) :]
        for case, (first, second) in zip(pairs, combinations(alone, 2), strict=True):
            votes += self._chance(*case, (first + second) / 2)
        return votes
