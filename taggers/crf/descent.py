"""Fitting a table of weights by AdaGrad, for the pruner and the CRF alike."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Floats, Hashes, Ints, bounds_of, distinct, expand, run_bounds
from taggers.crf.kernels import Lesson, Words
from taggers.crf.weights import Table
from taggers.hashing import short_keys
from taggers.member import Course, Options
from taggers.progress import Progress

# AdaGrad's sums start here, so that a first, tiny gradient does not take a full step.
_FIRST_SQUARE = 0.1
# In an update they start higher by this for each time that the feature occurs in all checked
# text, so that a few decisions do not unsettle what many words have taught.
_SQUARE_A_WORD = 0.001
# Words in one call of compiled code: some hundredths of a second, between reports of progress.
_BATCH_WORDS = 8192


class Schedule(NamedTuple):
    epochs: int
    rate: float
    dropout: float  # the share of features hidden at each step, so that none is relied on
    least_count: int  # of a feature; rarer ones get no weights


class Task(NamedTuple):
    """P words in S stretches, within `bounds` [S + 1], and what is known of them."""

    form_rows: Ints  # [V, F]
    seen_as: Ints  # [P]
    own_rows: Ints  # [P, F'] features of the word in its place
    options: Options  # [P]
    bounds: Ints
    labels: Ints  # [P]


def new_table(
    course: Course, columns: Iterable[Hashes], schedule: Schedule, old: Table | None
) -> Table:
    """A table for the features that occur often enough in these columns, and for those of `old`."""
    keys = [old.keys] if old else []
    for column in columns:
        seen = np.sort(short_keys(column))
        bounds = run_bounds(seen)
        keys.append(seen[bounds[:-1][np.diff(bounds) >= schedule.least_count]])
    return Table(course.reading.tagset, distinct(np.concatenate(keys)).astype(np.uint64))


def descend(
    table: Table,
    course: Course,
    task: Task,
    schedule: Schedule,
    learn: Callable[[Table, Words, Ints, Lesson], None],
    random: np.random.Generator,
    progress: Progress,
) -> None:
    """AdaGrad over shuffled stretches. The weights end as the mean of the later epochs'."""
    values = table.weights.values
    # Tagging hides no feature, so each says that much less there.
    of_features = values[table.weights.bounds[table.empty_row] :]
    of_features /= 1 - schedule.dropout
    squares, hint_squares = _first_squares(table, task, course.earlier)
    total, epochs, first_averaged = np.zeros_like(values), schedule.epochs, schedule.epochs // 2
    stretches, forms = len(task.bounds) - 1, course.reading.forms
    batches, spans = min(len(task.labels) // _BATCH_WORDS + 1, stretches), forms.hint_spans()
    for epoch in range(epochs):
        for number, batch in enumerate(np.array_split(random.permutation(stretches), batches)):
            starts, ends = task.bounds[batch], task.bounds[batch + 1]
            places = expand(starts, ends)[1]
            seen_as = task.seen_as[places]
            rows = np.hstack([task.form_rows[seen_as], task.own_rows[places]])
            hidden: Bools = random.integers(256, size=rows.shape, dtype=np.uint8) < round(
                256 * schedule.dropout
            )
            np.putmask(rows, hidden, table.empty_row)
            words = Words(rows, spans[seen_as], forms.hints, *task.options.at(places))
            known = task.labels[places], course.allowed
            lesson = Lesson(*known, squares, hint_squares, schedule.rate)
            learn(table, words, bounds_of(ends - starts), lesson)
            progress((epoch + (number + 1) / batches) / epochs)
        if epoch >= first_averaged:
            total += values
    values[:] = total / (epochs - first_averaged)
    of_features *= 1 - schedule.dropout


def _first_squares(table: Table, task: Task, earlier: float) -> tuple[Floats, Floats]:
    lengths, hints = np.diff(table.weights.bounds), table.weights.hints
    counts = np.zeros(len(lengths))
    if earlier:
        rows = np.hstack([task.form_rows[task.seen_as], task.own_rows])[task.labels >= 0]
        counts = np.maximum(np.bincount(rows.ravel(), minlength=len(lengths)) - 1.0, 0)
        counts[: table.empty_row] = len(rows) / 20
    by_row = (_FIRST_SQUARE + _SQUARE_A_WORD * earlier * counts).astype(np.float32)
    return np.repeat(by_row, lengths), np.full_like(hints, _FIRST_SQUARE + earlier)
