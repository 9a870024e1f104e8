"""The CRF as a member: tagging, and learning from fully and partly checked sentences."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from taggers.arrays import Bools, Floats, Ints, distinct
from taggers.course import stretches
from taggers.crf import kernels
from taggers.crf.context import context_features
from taggers.crf.descent import Schedule, Task, descend, new_table
from taggers.crf.kernels import Lesson, Words
from taggers.crf.pruning import MOST_CANDIDATES, admit
from taggers.crf.weights import Table
from taggers.member import Course, Options, Reading
from taggers.model_file import Contents, Stored
from taggers.progress import Progress, within
from taggers.tagset import UNKNOWN, Tagset, Units

# Chosen on held-out parts of four treebanks; results are flat around these values.
_AFRESH = Schedule(epochs=7, rate=0.04, dropout=0.25, least_count=1)
_UPDATE = _AFRESH._replace(epochs=3)
# Unchecked words further than this from a checked one say too little of it to be worth their time.
_REACH = 1
# A word's features also get weights for its likeliest candidates, to learn what the word is not.
_RIVALS = 2
# Features are made for this many words at a time, which bounds the working memory.
_BLOCK = 2**17


class Crf:
    def __init__(self, table: Table) -> None:
        self._table = table
        table.fix_moves()

    def believe(self, reading: Reading, narrowed: Ints, options: Options) -> Floats:
        table, forms, bounds = self._table, reading.forms, reading.text.bounds
        scratch = table.scratch(int(np.diff(bounds).max(initial=0)), MOST_CANDIDATES)

        def scored(rows: Ints, spans: Ints, among: Options) -> Floats:
            scores = np.zeros(among.candidates.shape, np.float32)
            kernels.add_scores(
                table.weights, Words(rows, spans, forms.hints, *among), scores, scratch
            )
            return scores

        rows, spans = table.rows(forms.features), forms.hint_spans()
        scores = scored(rows, spans, reading.options)[reading.seen_as]
        others = reading.seen_as[narrowed]
        scores[narrowed] = scored(rows[others], spans[others], options.at(narrowed))

        context = context_features(reading, np.arange(len(scores)))
        words = Words(
            table.rows(context), np.zeros((len(scores), 2), np.int64), forms.hints, *options
        )
        kernels.add_scores(table.weights, words, scores, scratch)
        kernels.decode(table.weights, words, bounds, scores, scratch)
        return scores

    def contents(self, name: str) -> Contents:
        return self._table.contents(name)

    @classmethod
    def restore(cls, stored: Stored, name: str, tagset: Tagset) -> "Crf":
        return cls(Table.restore(stored, name, tagset))

    @classmethod
    def train(
        cls, course: Course, old: "Crf | None", random: np.random.Generator, progress: Progress
    ) -> "Crf":
        schedule, start = (_UPDATE, old._table) if old else (_AFRESH, None)
        table, task = _prepare(course, schedule, start)
        fits = admit(task.options, task.labels, course.allowed)
        progress(0.05)
        table.allocate(chain(sightings(task, fits), [_transitions(task, fits, table.units)]), start)
        descend(table, course, task, schedule, learn, random, within(progress, 0.1, 1))
        return cls(table.shrunk())


def _prepare(course: Course, schedule: Schedule, old: Table | None) -> tuple[Table, Task]:
    reading = course.reading
    places, bounds = stretches(reading.text, course.labels, _REACH)
    seen_as, labels = reading.seen_as[places], course.labels[places]
    checked = labels != UNKNOWN
    blocks = [slice(first, first + _BLOCK) for first in range(0, len(places), _BLOCK)]
    context = [context_features(reading, places[block]) for block in blocks]
    columns = (
        np.concatenate(parts)[checked] for parts in zip(*(x.T for x in context), strict=True)
    )
    of_forms = reading.forms.features[distinct(seen_as[checked])].T
    table = new_table(course, chain(of_forms, columns), schedule, old)
    rows = table.rows(reading.forms.features), np.concatenate(list(map(table.rows, context)))
    return table, Task(rows[0], seen_as, rows[1], reading.options.at(seen_as), bounds, labels)


def sightings(task: Task, fits: Bools) -> Iterator[tuple[Ints, Ints]]:
    """Rows with the tags that they need weights for, given the candidates that fit the labels."""
    rivals = np.arange(MOST_CANDIDATES) < np.minimum(task.options.counts, _RIVALS)[:, None]
    places, ranks = np.nonzero(fits | rivals)
    tags = task.options.candidates[places, ranks]
    for column in task.own_rows.T:
        yield column[places], tags
    forms, tags = np.divmod(distinct(task.seen_as[places] << 32 | tags), 2**32)
    for column in task.form_rows.T:
        yield column[forms], tags


def _transitions(task: Task, fits: Bools, units: Units) -> tuple[Ints, Ints]:
    """The units of each word's likeliest tag, with the next word's, as its label allows them."""
    tags = task.options.candidates[np.arange(len(fits)), fits.argmax(axis=1)].astype(np.int64)
    follows = np.ones(len(tags), bool)
    follows[task.bounds[:-1]] = False
    pairs = distinct((np.roll(tags, 1) * units.tags + tags)[follows])
    following, rows = units.spread(pairs % units.tags, pairs // units.tags)
    return rows, following


def learn(table: Table, words: Words, bounds: Ints, lesson: Lesson) -> None:
    scratch = table.scratch(int(np.diff(bounds).max()), MOST_CANDIDATES)
    scores = np.zeros(words.candidates.shape, np.float32)
    kernels.learn(table.weights, words, bounds, scores, lesson, scratch)
