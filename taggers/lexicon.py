"""Which labels each word, and each word that it resembles, was checked to have."""

from typing import NamedTuple

import numpy as np

from taggers.arrays import Hashes, Ints, expand, run_bounds, sum_pairs
from taggers.hashing import Index, combine
from taggers.text import Spelling

# Shorter words occur inside longer ones by chance.
_HEAD_LENGTHS = np.arange(14, 2, -1)
_SHORTEST_STEM = 3
_ENDING_LENGTHS = np.arange(1, 6)
# Rarer labels are left out of a word's ambiguity class, so that stray errors do not split classes.
_AMBIGUITY_SHARE = 0.05


class Entries:
    """Label counts of W words. Arrays by word end in one more row, so -1 reads as unknown."""

    def __init__(self, keys: Hashes, labels: Ints, counts: Ints) -> None:
        known, places = np.unique(keys, return_inverse=True)
        words, self.labels, self.counts = sum_pairs(places, labels, counts)
        bounds = run_bounds(words)
        self.index = Index(known)
        self._starts, self._ends = np.append(bounds[:-1], 0), np.append(bounds[1:], 0)
        self.total = np.bincount(words, self.counts, len(known) + 1).astype(np.float64)
        self.commonest = np.append(self.labels[bounds[:-1]], -1)
        self.variety = self._ends - self._starts
        usual = self.counts >= _AMBIGUITY_SHARE * self.total[words]
        self.ambiguity = np.zeros(len(known) + 1, np.uint64)
        np.add.at(self.ambiguity, words[usual], combine(0, self.labels[usual]))

    def of(self, words: Ints) -> tuple[Ints, Ints]:
        """All entries of these words: the place in `words`, and in `labels` and `counts`."""
        return expand(self._starts[words], self._ends[words])


class Matches(NamedTuple):
    """The known words that V forms are or resemble, each [V] with -1 for none."""

    exact: Ints  # in `Lexicon.exact`; the others are in `Lexicon.folded`
    folded: Ints
    head: Ints  # the longest word that ends the form, as in a compound
    head_length: Ints
    stem: Ints  # the longest word that the form adds an ending to
    ending: Hashes


class Lexicon:
    def __init__(self, spelling: Spelling, words: Ints, labels: Ints, counts: Ints) -> None:
        """Form `words[i]` of the spelling was seen `counts[i]` times with `labels[i]`."""
        self.exact = Entries(spelling.exact[words], labels, counts)
        self.folded = Entries(spelling.folded[words], labels, counts)

    def match(self, spelling: Spelling) -> Matches:
        pieces, find = spelling.pieces, self.folded.index.find
        lengths, each = pieces.lengths[:, None], np.arange(len(pieces.lengths))
        heads = find(combine(0, pieces.suffixes(_HEAD_LENGTHS)))
        heads[lengths <= _HEAD_LENGTHS + 1] = -1
        head = (heads >= 0).argmax(axis=1)
        stems = find(combine(0, pieces.prefixes(lengths - _ENDING_LENGTHS)))
        stems[lengths - _ENDING_LENGTHS < _SHORTEST_STEM] = -1
        stem = (stems >= 0).argmax(axis=1)
        return Matches(
            exact=self.exact.index.find(spelling.exact),
            folded=find(spelling.folded),
            head=heads[each, head],
            head_length=_HEAD_LENGTHS[head] * (heads[each, head] >= 0),
            stem=stems[each, stem],
            ending=pieces.suffixes(_ENDING_LENGTHS[stem, None])[:, 0],
        )
