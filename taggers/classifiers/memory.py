"""The memory-based tagger: a word gets the tags of the checked words that are most like it.

Model files depend on the features: a change here needs a new format version.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from taggers.arrays import Floats, Hashes, Ints
from taggers.classifiers.cases import of_neighbour
from taggers.classifiers.neighbours import VALUES, CaseBase
from taggers.classifiers.sources import Source, Sources
from taggers.hashing import combine
from taggers.member import Course, Options, Reading
from taggers.model_file import Contents, Stored, damaged
from taggers.progress import Progress
from taggers.tagset import Tagset

NEIGHBOURS = 9
# A neighbour's vote falls by the factor e for each such distance beyond the nearest one's.
_FADING = 0.08
# The first option gets this vote for nothing, and later ones less, so that none is ruled out.
_FREE_VOTE = 1.0
# Each takes some 25 bytes in the model file, and 200 when that is loaded.
_MOST_CASES = 250_000
_MOST_FEATURES = 256
# Columns of `Forms.features`: the last 1 to 4 letters and the first one; then the tags of the known
# word that ends the form, and of the one that shares its stem.
_ENDINGS, _OTHERS = [3, 4, 5], [6, 9, 23, 24, 25]


class Memory(NamedTuple):
    base: CaseBase
    sources: Sources

    def believe(self, reading: Reading, narrowed: Ints, options: Options) -> Floats:
        among, places = options.in_use(), np.flatnonzero(options.counts > 1)
        votes = among * np.float32(_FREE_VOTE) / np.arange(1, among.shape[1] + 1) ** 2
        found, distances = self._nearest(reading, places, options.at(places))
        tags, candidates = np.append(self.base.tags, -1)[found], options.candidates[places]
        weights = np.exp((distances[:, :1] - distances) / _FADING)
        for tag, weight in zip(tags.T, weights.T, strict=True):
            votes[places] += (candidates == tag[:, None]) * weight[:, None]
        votes *= among
        chances: Floats = (votes / votes.sum(axis=1, keepdims=True)).astype(np.float32)
        return chances

    def nearest(self, reading: Reading, place: int) -> list[Source]:
        """The cases that vote on the word at this place, the nearest first."""
        places = np.array([place])
        found, _ = self._nearest(reading, places, reading.options.at(reading.seen_as[places]))
        return [self.sources.at(case) for case in found[found >= 0].tolist()]

    def _nearest(self, reading: Reading, places: Ints, options: Options) -> tuple[Ints, Floats]:
        values = _values(reading, places)
        if values.shape[1] != self.base.values.shape[1]:
            raise damaged("its cases have other features than the text")
        return self.base.nearest(values, options, NEIGHBOURS)

    def contents(self, name: str) -> Contents:
        return {
            f"{name}.features": np.array(self.base.values.shape[1:]),
            f"{name}.values": self.base.values.T.ravel(),
            f"{name}.tags": self.base.tags,
            **self.sources.contents(name),
        }

    @classmethod
    def restore(cls, stored: Stored, name: str, tagset: Tagset) -> "Memory":
        tags = stored.integers(f"{name}.tags", len(tagset.tags))
        (width,) = stored.integers(f"{name}.features", _MOST_FEATURES, 1, least=1).tolist()
        values = stored.integers(f"{name}.values", VALUES, width * len(tags))
        base = CaseBase(values.reshape(width, len(tags)).T, tags, len(tagset.tags))
        return cls(base, Sources.restore(stored, name, len(tags)))

    @classmethod
    def train(
        cls, course: Course, old: None, random: np.random.Generator, progress: Progress
    ) -> "Memory":
        """A partial tag that stands for several makes no case."""
        exact = np.append(course.allowed.sum(axis=1) == 1, False)[course.labels]
        places = np.sort(random.permutation(np.flatnonzero(exact))[:_MOST_CASES])
        tags = course.allowed.argmax(axis=1)[course.labels[places]]
        base = CaseBase(_values(course.reading, places), tags, course.allowed.shape[1])
        progress(0.8)
        return cls(base, Sources.of(course, places))


def _values(reading: Reading, places: Ints) -> Ints:
    """[P, F] starting with those by which like cases are first looked for."""
    forms, tagset, likeliest = reading.forms, reading.tagset, reading.options.candidates[:, 0]
    guesses, classes = tagset.keys[likeliest], tagset.class_keys[likeliest]
    ambitags = np.where(forms.ambitag > 0, forms.ambitag, guesses)

    def at(values: Ints, *offsets: int) -> list[Hashes]:
        return [of_neighbour(reading, places, offset, values) for offset in offsets or [0]]

    own = [*forms.helped.T, forms.ambitag, forms.shape, *forms.features.T[_ENDINGS], forms.identity]
    more = [*forms.features.T[_OTHERS], *forms.clusters.T, forms.listed]
    around = at(classes, -2, -1, 1, 2)
    columns = [
        *(column for values in own for column in at(values)),
        *around[1:3],
        *(combine(0, left, right) for left, right in pairwise(around)),
        *at(ambitags, -1, 1),
        *at(guesses, -2, -1, 1, 2),
        *at(forms.identity, -1, 1),
        *(column for values in more for column in at(values)),
        *(column for values in forms.helped.T for column in at(values, -1, 0, 1)),
    ]
    return np.column_stack(columns).astype(np.uint16)
