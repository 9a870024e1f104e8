"""The counts that a Markov tagger is made of. They are all that its file holds.

A mark is a tag with the case of its word, `2 * tag + capitalised`. After those come two more:
see `edge` and `gap`.
"""

from typing import NamedTuple

import numpy as np

from taggers.arrays import Floats, Ints, expand, unique
from taggers.model_file import Contents, Stored
from taggers.text import Spelling, Text

# Counts are kept in steps of one in this many, so that a model is the same once it is stored.
_STEPS = 256
# More than there are; it bounds the memory that a damaged file can ask for.
_MOST_CLUSTERS = 512


def edge(tags: int) -> int:
    """The mark of what lies beyond either end of a sentence."""
    return 2 * tags


def gap(tags: int) -> int:
    """The mark of a word whose tag is unknown."""
    return 2 * tags + 1


class Taggings(NamedTuple):
    """R tags that N words may have, at least one for each. A negative tag is unknown."""

    bounds: Ints  # [N + 1]
    tags: Ints  # [R]
    shares: Floats  # [R] which add up to 1 for each word


class Counted(NamedTuple):
    """How often each of R triples occurred."""

    triples: Ints  # [3, R]
    counts: Floats  # [R]

    @classmethod
    def of(cls, triples: list[Ints], amounts: Floats) -> "Counted":
        sizes = [int(column.max(initial=0)) + 1 for column in triples]
        keys, places = unique(np.ravel_multi_index(triples, sizes))
        steps = np.maximum(np.round(np.bincount(places, amounts) * _STEPS), 1)
        return cls(np.array(np.unravel_index(keys, sizes)), steps / _STEPS)

    def contents(self, name: str) -> Contents:
        columns: Contents = {f"{name}.{i}": column for i, column in enumerate(self.triples)}
        return columns | {f"{name}.counts": (self.counts * _STEPS).astype(np.int64)}

    @classmethod
    def restore(cls, stored: Stored, name: str, sizes: tuple[int, int, int]) -> "Counted":
        steps = stored.integers(f"{name}.counts", 2**48, least=1)
        columns = [stored.integers(f"{name}.{i}", x, len(steps)) for i, x in enumerate(sizes)]
        return cls(np.array(columns), steps / _STEPS)


class Tally(NamedTuple):
    tags: int
    spelling: Spelling  # of W forms
    clusters: Ints  # [W, 2] in untagged text, or 0
    sightings: Counted  # a form, the mark before it and its tag
    trigrams: Counted  # of marks
    listed: Ints  # [2] how many tags of rare, listed forms the word list has, and how many it lacks

    def contents(self, name: str) -> Contents:
        return {
            f"{name}.forms": self.spelling.forms,
            f"{name}.clusters": self.clusters.ravel(),
            f"{name}.listed": self.listed,
            **self.sightings.contents(f"{name}.sightings"),
            **self.trigrams.contents(f"{name}.trigrams"),
        }

    @classmethod
    def restore(cls, stored: Stored, name: str, tags: int) -> "Tally":
        forms, marks = stored.strings(f"{name}.forms"), gap(tags) + 1
        return cls(
            tags,
            Spelling(forms),
            stored.integers(f"{name}.clusters", _MOST_CLUSTERS, 2 * len(forms)).reshape(-1, 2),
            Counted.restore(stored, f"{name}.sightings", (len(forms), marks, tags)),
            Counted.restore(stored, f"{name}.trigrams", (marks, marks, marks - 1)),
            stored.integers(f"{name}.listed", 2**40, 2),
        )


class Trigrams(NamedTuple):
    """R ways in which a word, or the end of a sentence, and the two before it may be tagged."""

    places: Ints  # [R] of the last word; N for the end of a sentence
    marks: list[Ints]  # three of [R]
    amounts: Floats  # [R] the expected count


def trigrams(text: Text, taggings: Taggings, tags: int) -> Trigrams:
    """Those that end in something known."""
    count, starts, ends = len(text.words), text.bounds[:-1], text.bounds[1:]
    capital = np.repeat(text.spelling.capitalised[text.words], np.diff(taggings.bounds))
    marks = np.append(
        np.where(taggings.tags < 0, gap(tags), 2 * taggings.tags + capital), edge(tags)
    )
    bounds, shares = np.append(taggings.bounds, len(marks)), np.append(taggings.shares, 1)
    known, before = marks[bounds[:-1]] != gap(tags), np.arange(-1, count)
    before[starts] = before[count] = count
    words, lasts = np.flatnonzero(known[:count]), ends[ends > starts] - 1
    lasts = lasts[known[lasts]]
    middle = np.append(before[words], lasts)
    places = np.stack([before[middle], middle, np.append(words, np.full(len(lasts), count))])
    amounts = np.ones(len(middle))
    rows, found = np.arange(len(amounts)), list[Ints]()
    for column in places:
        owners, chosen = expand(bounds[column[rows]], bounds[column[rows] + 1])
        rows, amounts = rows[owners], amounts[owners] * shares[chosen]
        found = [*(earlier[owners] for earlier in found), marks[chosen]]
    return Trigrams(places[2, rows], found, amounts)
