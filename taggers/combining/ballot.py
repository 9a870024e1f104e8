"""What a combiner sees. Tags are hashes, so it outlives the tagset of any one model."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Floats, Hashes, Ints
from taggers.combination import Poll
from taggers.hashing import Pieces, combine
from taggers.tags import parts
from taggers.tagset import Tagset

# A tag is in the running if some member gives it this much. All are if a helper has a say.
_LEAST_PROBABILITY = 5e-3
# Hardly a tag has more parts.
_PARTS = 12


class Ballot(NamedTuple):
    """A row for each of R tags in the running, at the words that have several, for M members."""

    positions: Ints  # [R] of the word in its text
    ranks: Ints  # [R] of the tag among the word's options
    first: Bools  # [R] whether the row is its word's first
    tags: Hashes  # [R]
    classes: Hashes  # [R]
    parts: Hashes  # [R, P] of the tag, then 0; P is 0 without helpers
    attested: Bools  # [R]
    mean: Floats  # [R]
    probabilities: Floats  # [R, M]
    choices: Hashes  # [R, M] each member's best tag for the word
    unknown: Bools  # [R] whether the lexicon lacks the form
    around: Hashes  # [R, 3] the mean's best tags for the word before, the word and the next
    helped: Hashes  # [R, 3, H] the helpers' tags for these

    @classmethod
    def of(cls, poll: Poll, *, with_helpers: bool) -> "Ballot":
        reading, candidates = poll.reading, poll.options.candidates
        tagset = reading.tagset
        helped = reading.text.helper_keys()[:, : None if with_helpers else 0]
        likely = poll.members.max(axis=0) >= _LEAST_PROBABILITY
        running = poll.options.in_use() & (likely | helped.any(axis=1, keepdims=True))
        positions, ranks = np.nonzero(running & (running.sum(axis=1) > 1)[:, None])
        tags = candidates[positions, ranks]
        best = [poll.tags(x) for x in (poll.mean, *poll.members)]
        sentences = np.append(reading.text.sentence_numbers(), -1)
        near = positions[:, None] + np.arange(-1, 2)
        inside = sentences[near] == sentences[positions, None]
        return cls(
            positions,
            ranks,
            np.diff(positions, prepend=-1) > 0,
            tagset.keys[tags],
            tagset.class_keys[tags],
            _parts(tagset, _PARTS if helped.shape[1] else 0)[tags],
            poll.attested[positions, ranks],
            poll.mean[positions, ranks].astype(np.float64),
            poll.members[:, positions, ranks].T,
            tagset.keys[np.stack(best[1:], axis=1)[positions]],
            reading.forms.identity[reading.seen_as[positions]] == 0,
            tagset.keys[best[0][near * inside]] * inside,
            helped[near * inside] * inside[..., None],
        )

    @classmethod
    def joined(cls, ballots: Sequence["Ballot"]) -> "Ballot":
        return cls(*(np.concatenate(arrays) for arrays in zip(*ballots, strict=True)))

    def at(self, rows: Bools) -> "Ballot":
        """Some whole words."""
        return Ballot._make(array[rows] for array in self)

    def words(self) -> Ints:
        """[R] the number of each row's word."""
        return np.cumsum(self.first) - 1

    def totals(self, values: Floats | Bools) -> Floats:
        """[R] the sum of the values of each row's word."""
        words = self.words()
        return np.bincount(words, values).astype(np.float64)[words]

    def spread(self, chances: Floats, poll: Poll) -> Floats:
        """[N, C] the poll's mean, with what it gives these rows shared out by `chances` [R]."""
        combined = poll.mean.copy()
        combined[self.positions, self.ranks] = chances * self.totals(self.mean)
        return combined


def _parts(tagset: Tagset, most: int) -> Hashes:
    """[T, most]"""
    names = [x for tag in tagset.tags for x in [*parts(tag), *[""] * most][:most]] if most else []
    pieces = Pieces(names)
    return (combine(0, pieces.whole) * (pieces.lengths > 0)).reshape(len(tagset.tags), most)
