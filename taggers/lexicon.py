"""Which labels each word, and each word that it resembles, was checked to have."""

from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Hashes, Ints, expand, run_bounds, sum_pairs, unique
from taggers.hashing import Index, combine
from taggers.model_file import Contents, Stored
from taggers.tagset import Tagset
from taggers.text import Spelling

# Shorter words occur inside longer ones by chance.
_HEAD_LENGTHS = np.arange(14, 2, -1)
SHORTEST_STEM = 3
_ENDING_LENGTHS = np.arange(6)
# Rarer labels are left out of a word's ambiguity class, so that stray errors do not split classes.
_AMBIGUITY_SHARE = 0.05


class Entries:
    """Label counts of W words. Arrays by word end in one more row, so -1 reads as unknown."""

    def __init__(self, keys: Hashes, labels: Ints, counts: Ints) -> None:
        known, places = np.unique(keys, return_inverse=True)
        self.words, self.labels, self.counts = sum_pairs(places, labels, counts)
        bounds = run_bounds(self.words)
        self.index = Index(known)
        self.starts, self.ends = np.append(bounds[:-1], 0), np.append(bounds[1:], 0)
        self.total = np.bincount(self.words, self.counts, len(known) + 1).astype(np.float64)
        self.commonest = np.append(self.labels[bounds[:-1]], -1)

    def of(self, words: Ints) -> tuple[Ints, Ints]:
        """All entries of these words: the place in `words`, and in `labels` and `counts`."""
        return expand(self.starts[words], self.ends[words])

    def ambiguity(self, label_keys: Hashes) -> Hashes:
        """[W + 1] a hash of each word's usual labels."""
        usual = self.counts >= _AMBIGUITY_SHARE * self.total[self.words]
        classes = np.zeros(len(self.total), np.uint64)
        np.add.at(classes, self.words[usual], label_keys[self.labels[usual]])
        return classes


class Sightings(NamedTuple):
    """Form `words[i]` had `labels[i]` `counts[i]` times, `decided[i]` of them under review."""

    words: Ints
    labels: Ints
    counts: Ints
    decided: Ints

    @classmethod
    def of(cls, words: Ints, labels: Ints, decided: Bools) -> "Sightings":
        """From one item a checked word."""
        width = int(labels.max(initial=0)) + 1
        pairs, places = unique(words * width + labels)
        reviewed = np.bincount(places[decided], minlength=len(pairs))
        return cls(pairs // width, pairs % width, np.bincount(places), reviewed)


class Kin(NamedTuple):
    """For each of V forms, a known word with the same stem. Zeros and -1 stand for none."""

    label: Ints
    own_ending: Hashes
    ending: Hashes
    stem_length: Ints


class Matches(NamedTuple):
    """The known words that V forms are or resemble, each [V] with -1 for none."""

    exact: Ints  # in `Lexicon.exact`
    decided: Ints  # in `Lexicon.decided`
    folded: Ints  # this and the head are in `Lexicon.folded`
    head: Ints  # the longest word that ends the form, as in a compound
    head_length: Ints
    kin: Kin


def stems(spelling: Spelling) -> tuple[Hashes, Hashes, Ints]:
    """[V, K] each way to cut an ending off a form: the stem, the ending and the stem's length."""
    lengths = spelling.pieces.lengths[:, None] - _ENDING_LENGTHS
    cut = combine(0, spelling.pieces.prefixes(lengths))
    return cut, spelling.pieces.suffixes(_ENDING_LENGTHS), lengths


class Lexicon:
    def __init__(self, spelling: Spelling, seen: Sightings, tagset: Tagset) -> None:
        self._spelling, self._seen = spelling, seen
        words, labels, counts, decided = seen
        self.exact = Entries(spelling.exact[words], labels, counts)
        self.folded = Entries(spelling.folded[words], labels, counts)
        asked = decided > 0
        self.decided = Entries(spelling.exact[words[asked]], labels[asked], decided[asked])
        self.exact_ambiguity = self.exact.ambiguity(tagset.keys)
        self.folded_ambiguity = self.folded.ambiguity(tagset.keys)
        # Good and Turing's estimate of the words with a new tag, kept away from 0 and 1.
        seen_once = int((np.bincount(labels, counts) == 1).sum())
        self.novelty = (seen_once + 1) / (int(counts.sum()) + 2)
        self._index_stems()

    def _index_stems(self) -> None:
        """A stem is represented by the word that adds least to it, and then by the commonest."""
        order = np.argsort(-self._seen.counts, kind="stable")
        cut, endings, lengths = (x[self._seen.words[order]].T for x in stems(self._spelling))
        cuts, rows = np.nonzero(lengths >= SHORTEST_STEM)
        keys, firsts = np.unique(cut[cuts, rows], return_index=True)
        cuts, rows = cuts[firsts], rows[firsts]
        self._stems = Index(keys.astype(np.uint64))
        self._stem_labels = np.append(self._seen.labels[order[rows]], -1)
        self._stem_endings = np.append(endings[cuts, rows], np.uint64(0))

    def match(self, spelling: Spelling) -> Matches:
        pieces, find = spelling.pieces, self.folded.index.find
        each = np.arange(len(pieces.lengths))
        heads = find(combine(0, pieces.suffixes(_HEAD_LENGTHS)))
        heads[pieces.lengths[:, None] <= _HEAD_LENGTHS + 1] = -1
        head = (heads >= 0).argmax(axis=1)
        cut, endings, lengths = stems(spelling)
        found = self._stems.find(cut)
        longest = each, (found >= 0).argmax(axis=1)
        stem = found[longest]
        return Matches(
            exact=self.exact.index.find(spelling.exact),
            decided=self.decided.index.find(spelling.exact),
            folded=find(spelling.folded),
            head=heads[each, head],
            head_length=_HEAD_LENGTHS[head] * (heads[each, head] >= 0),
            kin=Kin(
                self._stem_labels[stem],
                endings[longest] * (stem >= 0),
                self._stem_endings[stem],
                lengths[longest] * (stem >= 0),
            ),
        )

    def contents(self) -> Contents:
        used, words = np.unique(self._seen.words, return_inverse=True)
        columns = self._seen._replace(words=words)._asdict()
        forms = [self._spelling.forms[word] for word in used.tolist()]
        return {"lexicon.forms": forms, **{f"lexicon.{name}": x for name, x in columns.items()}}

    @classmethod
    def restore(cls, stored: Stored, tagset: Tagset) -> "Lexicon":
        forms = stored.strings("lexicon.forms")
        words = stored.integers("lexicon.words", len(forms))
        seen = Sightings(
            words,
            stored.integers("lexicon.labels", len(tagset.labels), len(words)),
            stored.integers("lexicon.counts", 2**40, len(words), least=1),
            stored.integers("lexicon.decided", 2**40, len(words)),
        )
        return cls(Spelling(forms), seen, tagset)
