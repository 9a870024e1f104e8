"""Words as cases for a classifier: each with its features, and the tags that it may have."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Floats, Hashes, Ints
from taggers.crf.context import context_features
from taggers.crf.pruning import admit
from taggers.forms import hashed
from taggers.hashing import combine
from taggers.member import Course, Options, Reading


class Cases(NamedTuple):
    """P checked words of a course."""

    places: Ints  # [P]
    options: Options  # [P] at least one of which fits
    fits: Bools  # [P, C] the options that the word's label allows

    @classmethod
    def of(cls, course: Course) -> "Cases":
        places = np.flatnonzero(course.labels >= 0)
        options = course.reading.options.at(course.reading.seen_as[places])
        return cls(places, options, admit(options, course.labels[places], course.allowed))

    def at(self, rows: Ints) -> "Cases":
        return Cases(self.places[rows], self.options.at(rows), self.fits[rows])

    def telling(self, most: int, random: np.random.Generator) -> "Cases":
        """Those with a wrong option to learn from, or a sample of `most` of them."""
        rows = np.flatnonzero(self.fits.sum(axis=1) < self.options.counts)
        return self.at(np.sort(random.permutation(rows)[:most]))


def beside(reading: Reading, places: Ints, offset: int) -> Ints:
    """[P] the place of the word so far from each, or -1 beyond its sentence."""
    bounds, others = reading.text.bounds, places + offset
    after = np.searchsorted(bounds, places, side="right")
    return np.where((others >= bounds[after - 1]) & (others < bounds[after]), others, -1)


def of_neighbour(reading: Reading, places: Ints, offset: int, values: Ints) -> Hashes:
    """[P] out of the forms' `values` [V], that of the word so far from each."""
    others = beside(reading, places, offset)
    return combine(0, values[reading.seen_as[others]]) * (others >= 0)


def surroundings(reading: Reading, places: Ints) -> Hashes:
    """[P, F] the CRF's context, and what stands in for the neighbours' tags that it also has."""
    forms, tagset = reading.forms, reading.tagset
    guesses = tagset.keys[reading.options.candidates[:, 0]]
    classes = tagset.class_keys[reading.options.candidates[:, 0]]

    def at(offset: int, values: Ints) -> Hashes:
        return of_neighbour(reading, places, offset, values)

    kinds = forms.ambitag, forms.listed, forms.clusters[:, 1], classes
    features: list[Sequence[Ints]] = [
        *([at(offset, values)] for values in kinds for offset in (-1, 1)),
        [at(-1, guesses)],
        [at(-2, guesses)],
        [at(-1, classes), at(0, forms.ambitag)],
        [at(1, classes), at(0, forms.ambitag)],
    ]
    return np.hstack([context_features(reading, places), hashed(features, 300)])


def softmax(scores: Floats, among: Bools) -> Floats:
    """[P, C] probabilities, which are zero outside `among`."""
    scores = np.where(among, scores, -np.inf).astype(np.float32)
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    chances: Floats = odds / odds.sum(axis=1, keepdims=True)
    return chances
