"""The result of tagging."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from itertools import pairwise, repeat
from typing import NamedTuple, cast

import numpy as np

from taggers.arrays import Bools, Floats, Ints, Objects, bounds_of, expand


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Making many tuples sets off full collections, which take longer than making them does."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class Candidate(NamedTuple):
    tag: str
    lemma: str | None
    probability: float


@dataclass(frozen=True, eq=False)
class Tagged:
    """The N words of a batch of sentences, in order. All probabilities are calibrated."""

    doubt: Floats  # [N] that the best tag or its lemma is wrong
    tag_doubt: Floats  # [N] that the best tag is wrong
    lemma_doubt: Floats  # [N] that the best lemma is wrong
    rival: Floats  # [N] that the second-best tag is right
    known: Bools  # [N] whether the form had a checked tag in training
    # The R candidates of all words, by word and best first.
    counts: Ints  # [N]
    tags: Objects  # [R]
    lemmas: Objects  # [R]
    probabilities: Floats  # [R]

    def __len__(self) -> int:
        return len(self.doubt)

    def best(self) -> tuple[list[str], list[str | None]]:
        """The tag and the lemma of each word."""
        firsts = bounds_of(self.counts)[:-1]
        return self.tags[firsts].tolist(), self.lemmas[firsts].tolist()

    def candidates(self) -> list[list[Candidate]]:
        """Each word's analyses, best first, with the probability that tag and lemma are right."""
        columns = self.tags.tolist(), self.lemmas.tolist(), self.probabilities.tolist()
        # Twice as quick as calling Candidate, whose constructor is written in Python.
        made = map(tuple.__new__, repeat(Candidate), zip(*columns, strict=True))
        with _collector_paused():
            flat = cast("list[Candidate]", list(made))
            return [flat[start:end] for start, end in pairwise(bounds_of(self.counts).tolist())]

    def at(self, words: Ints) -> "Tagged":
        """These words, in this order."""
        bounds, columns = bounds_of(self.counts), [getattr(self, x.name) for x in fields(self)]
        rows = expand(bounds[words], bounds[words + 1])[1]
        return Tagged(*(x[words] for x in columns[:-3]), *(x[rows] for x in columns[-3:]))

    @classmethod
    def joined(cls, batches: Sequence["Tagged"]) -> "Tagged":
        """The words of one or more batches, one after the other."""
        return cls(*(np.concatenate([getattr(x, f.name) for x in batches]) for f in fields(cls)))
