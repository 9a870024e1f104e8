"""Combinations that learn from what the members said of words that they were not trained on."""

from collections.abc import Sequence
from typing import Protocol, Self

import numpy as np

from taggers.arrays import Bools, Floats, Hashes, bounds_of
from taggers.combination import Poll
from taggers.combining.ballot import Ballot
from taggers.combining.stacking import MetaTagger
from taggers.combining.voting import TagPair, Vote
from taggers.model_file import Contents, Stored

# Held-out words are judged in this many runs, each by a combiner that learned from the others.
_RUNS = 3


class Combiner(Protocol):
    @classmethod
    def fit(cls, ballot: Ballot, right: Bools) -> Self:
        """From words that each have one `right` [R] row."""

    def combine(self, ballot: Ballot) -> Floats:
        """[R] probabilities, which add up to 1 for each word."""

    def contents(self) -> Contents: ...

    @classmethod
    def restore(cls, stored: Stored, members: int) -> Self: ...


COMBINERS: dict[str, type[Combiner]] = {"vote": Vote, "tagpair": TagPair, "stacked": MetaTagger}


def combined(poll: Poll, combiner: Combiner | None) -> Floats:
    """[N, C] the probabilities of the words' options."""
    if combiner is None:
        return poll.mean
    ballot = Ballot.of(poll, with_helpers=isinstance(combiner, MetaTagger))
    return ballot.spread(combiner.combine(ballot), poll)


def best_tags(poll: Poll, probabilities: Floats) -> list[str]:
    return list(np.array(poll.reading.tagset.tags, object)[poll.tags(probabilities)])


class Evidence:
    """Polls of held-out words, with the keys [N] of their right tags, or 0 where unknown."""

    def __init__(self, combination: str, polls: Sequence[Poll], due: Sequence[Hashes]) -> None:
        self._kind, self._polls = COMBINERS[combination], polls
        self._ballots = [Ballot.of(x, with_helpers=self._kind is MetaTagger) for x in polls]
        self._ballot = Ballot.joined(self._ballots)
        pairs = zip(self._ballots, due, strict=True)
        self._right = np.concatenate([x.tags == keys[x.positions] for x, keys in pairs])
        self._answered = self._ballot.totals(self._right) > 0

    def fit(self, rows: Bools | bool = True) -> Combiner:
        rows = self._answered & rows
        return self._kind.fit(self._ballot.at(rows), self._right[rows])

    def crossed(self) -> list[Floats]:
        """As `combined` for each poll, by combiners that did not learn the word's answer."""
        ballot, chances = self._ballot, np.zeros(len(self._right))
        answered = np.cumsum(ballot.first & self._answered)
        runs = answered * _RUNS // (answered.max(initial=0) + 1)
        for run in range(_RUNS):
            chances[runs == run] = self.fit(runs != run).combine(ballot.at(runs == run))
        parts = np.split(chances, bounds_of([len(x.tags) for x in self._ballots])[1:-1])
        return list(map(Ballot.spread, self._ballots, parts, self._polls))
