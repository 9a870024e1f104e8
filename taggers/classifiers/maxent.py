"""Maximum entropy: the CRF's weights and descent, with each word as a sentence of its own."""

from collections.abc import Sequence
from itertools import chain
from typing import Self

import numpy as np

from taggers.arrays import Bools, Floats, Hashes, Ints, distinct
from taggers.classifiers.cases import Cases, beside, softmax, surroundings
from taggers.crf import kernels
from taggers.crf.descent import Schedule, Task, descend, new_table
from taggers.crf.tagger import learn, sightings
from taggers.crf.weights import Table
from taggers.forms import hashed
from taggers.member import Course, Options, Reading
from taggers.model_file import Contents, Stored
from taggers.progress import Progress, within
from taggers.tagset import UNKNOWN, Tagset

_SCHEDULE = Schedule(epochs=7, rate=0.04, dropout=0.25, least_count=1)
# Ambiguous words. Training holds about 2 kB for each.
_MOST_CASES = 250_000


class Unigram:
    """Sees the word alone: its spelling, its ambitags and its clusters."""

    def __init__(self, table: Table) -> None:
        self._table = table

    @staticmethod
    def _context(reading: Reading, places: Ints) -> Hashes:
        """[P, F] the features beyond those of the form."""
        return np.zeros((len(places), 0), np.uint64)

    @classmethod
    def _context_in_training(cls, course: Course, cases: Cases) -> Hashes:
        return cls._context(course.reading, cases.places)

    def _added(self, rows: Ints, spans: Ints, reading: Reading, options: Options) -> Floats:
        scores = np.zeros(options.candidates.shape, np.float32)
        words = kernels.Words(rows, spans, reading.forms.hints, *options)
        kernels.add_scores(self._table.weights, words, scores, self._table.scratch())
        return scores

    def _scores(self, reading: Reading, options: Options) -> Floats:
        """[N, C]"""
        places, table = np.flatnonzero(options.counts > 1), self._table
        seen_as, forms = reading.seen_as[places], reading.forms
        context = table.rows(self._context(reading, places))
        rows = np.hstack([table.rows(forms.features)[seen_as], context])
        scores = np.zeros(options.candidates.shape, np.float32)
        scores[places] = self._added(rows, forms.hint_spans()[seen_as], reading, options.at(places))
        return scores

    def believe(self, reading: Reading, narrowed: Ints, options: Options) -> Floats:
        return softmax(self._scores(reading, options), options.in_use())

    def contents(self, name: str) -> Contents:
        return self._table.contents(name)

    @classmethod
    def restore(cls, stored: Stored, name: str, tagset: Tagset) -> Self:
        return cls(Table.restore(stored, name, tagset))

    @classmethod
    def train(
        cls, course: Course, old: None, random: np.random.Generator, progress: Progress
    ) -> Self:
        cases, forms = Cases.of(course).telling(_MOST_CASES, random), course.reading.forms
        seen_as, labels = course.reading.seen_as[cases.places], course.labels[cases.places]
        context = cls._context_in_training(course, cases)
        columns = chain(forms.features[distinct(seen_as)].T, context.T)
        table, bounds = new_table(course, columns, _SCHEDULE, None), np.arange(len(labels) + 1)
        rows = table.rows(forms.features)
        task = Task(rows, seen_as, table.rows(context), cases.options, bounds, labels)
        table.allocate(sightings(task, cases.fits))
        progress(0.2)
        if len(labels):
            descend(table, course, task, _SCHEDULE, learn, random, within(progress, 0.2, 1))
        return cls(table.shrunk())


class Simple(Unigram):
    """Also sees the neighbours, but not the tags that they get."""

    _context = staticmethod(surroundings)


class Feedback(Simple):
    """Also sees the tags that it gave the two words before."""

    @classmethod
    def _context_in_training(cls, course: Course, cases: Cases) -> Hashes:
        """A word before has its checked tag, or else its form's likeliest."""
        reading, checked = course.reading, Cases.of(course)
        tags = reading.options.candidates[reading.seen_as, 0]
        tags[checked.places] = _chosen(checked.options, checked.fits)
        history = _history(reading, cases.places, tags)
        return np.hstack([cls._context(reading, cases.places), history])

    def believe(self, reading: Reading, narrowed: Ints, options: Options) -> Floats:
        """As if from left to right: all words at once, and again wherever a tag before changed."""
        scores, among = self._scores(reading, options), options.in_use()
        chances = softmax(scores, among)
        tags = _chosen(options, chances)
        places: Ints = np.flatnonzero(options.counts > 1)
        while len(places):
            rows, theirs = self._table.rows(_history(reading, places, tags)), options.at(places)
            added = self._added(rows, np.zeros((len(places), 2), np.int64), reading, theirs)
            chances[places] = softmax(scores[places] + added, among[places])
            chosen = _chosen(theirs, chances[places])
            changed, tags[places] = places[chosen != tags[places]], chosen
            places = distinct(np.concatenate([beside(reading, changed, n) for n in (1, 2)]))
            places = places[(places >= 0) & (options.counts[places] > 1)]
        return chances


def _chosen(options: Options, merits: Floats | Bools) -> Ints:
    return np.take_along_axis(options.candidates, merits.argmax(axis=1)[:, None], axis=1)[:, 0]


def _history(reading: Reading, places: Ints, tags: Ints) -> Hashes:
    """[P, F] what the words' `tags` [N] say of the two before each place."""
    earlier = np.stack([beside(reading, places, -2), beside(reading, places, -1)])
    earlier = np.where(earlier >= 0, tags[earlier].astype(np.int64), UNKNOWN)
    keys, classes = reading.tagset.keys[earlier], reading.tagset.class_keys[earlier]
    word = reading.forms.identity[reading.seen_as[places]]
    features: list[Sequence[Ints]] = [
        [keys[1]],
        [classes[1]],
        [keys[0]],
        [keys[0], keys[1]],
        [classes[0], classes[1]],
        [keys[1], word],
    ]
    return hashed(features, 400)
