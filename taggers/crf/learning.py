"""Training the CRF on fully and partly checked sentences."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from taggers.arrays import (
    Bools,
    Hashes,
    Ints,
    bounds_of,
    distinct,
    expand,
    ranks_in_runs,
    run_bounds,
    sum_pairs,
)
from taggers.crf import kernels
from taggers.crf.features import Forms, context_features, describe
from taggers.crf.kernels import Lesson, Words
from taggers.crf.pruning import MOST_CANDIDATES, admit, prune, select, unpruned
from taggers.crf.tagger import Crf, Sightings
from taggers.crf.weights import Table, Units, short_keys
from taggers.lexicon import Lexicon
from taggers.progress import Progress, within
from taggers.tagset import UNKNOWN, Tagset
from taggers.text import Spelling, Text


class Schedule(NamedTuple):
    epochs: int
    rate: float
    dropout: float  # the share of features hidden at each step, so that none is relied on
    least_count: int  # of a feature; rarer ones get no weights


# Chosen on held-out parts of four treebanks; results are flat around these values.
_PRUNER = Schedule(epochs=3, rate=0.04, dropout=0.0, least_count=3)
_CRF = Schedule(epochs=7, rate=0.04, dropout=0.25, least_count=1)
# AdaGrad's sums start here, so that a first, tiny gradient does not take a full step.
_FIRST_SQUARE = 0.1
# Each stretch of the text is seen through a lexicon of the others, so that training meets
# unknown words, and known words with new tags, about as often as tagging will.
_LEXICON_FOLDS = 5
# A form seen n times is also hidden from a fold's lexicon with the chance x / (x + n), for this x.
# Without it, a corpus that repeats itself would teach nothing about unknown words.
_HIDING = 0.6
# Unchecked words further than this from a checked one say too little of it to be worth their time.
_REACH = 1
# A word's features also get weights for its likeliest candidates, to learn what the word is not.
_RIVALS = 2
# All words of a stretch are scored before any is learned from, so a very long one would overshoot.
_LONGEST_STRETCH = 100
# Words in one call of compiled code: some hundredths of a second, between reports of progress.
_BATCH_WORDS = 8192


class _Task(NamedTuple):
    """N words in S stretches, within `bounds` [S + 1], and what is known of them."""

    words: Words
    bounds: Ints
    labels: Ints  # [N]
    allowed: Bools  # [L, T]


def train_crf(text: Text, labels: Ints, tagset: Tagset, seed: int, progress: Progress) -> Crf:
    """Learn from the text's `labels` [N], of which at least one is known."""
    random = np.random.default_rng(seed)
    units, allowed = Units.of(tagset.units()), tagset.allowed_by(tagset.labels)
    forms, seen_as = _describe_in_folds(text, labels, tagset, random, within(progress, 0, 0.05))
    pruner = _train_pruner(
        forms, seen_as, labels, units, allowed, random, within(progress, 0.05, 0.25)
    )
    by_form = prune(pruner, forms)[0]
    progress(0.3)

    places, bounds = _stretches(text, labels)
    context = context_features(text, forms, seen_as, by_form.candidates[:, 0], tagset, places)
    columns = [*(column[seen_as[places]] for column in forms.features.T), *context.T]
    table, rows = _new_table(units, columns, labels[places] != UNKNOWN, _CRF)
    words = select(by_form, seen_as[places])._replace(rows=rows)
    task = _Task(words, bounds, labels[places], allowed)
    fits = admit(words, task.labels, allowed)
    progress(0.35)
    table.allocate(chain(_sightings(task, fits), [_transitions(task, fits, units)]))
    _descend(table, task, _CRF, _learn_sentences, random, within(progress, 0.4, 1))
    return Crf(tagset, _count_labels(text, labels), pruner, table.shrunk())


def _count_labels(text: Text, labels: Ints) -> Sightings:
    checked = labels != UNKNOWN
    used, places = np.unique(text.words[checked], return_inverse=True)
    words, seen, counts = sum_pairs(places, labels[checked], np.ones(len(places)))
    return Sightings([text.spelling.forms[i] for i in used], words, seen, counts.astype(np.int64))


def _describe_in_folds(
    text: Text, labels: Ints, tagset: Tagset, random: np.random.Generator, progress: Progress
) -> tuple[Forms, Ints]:
    """The forms of each fold as the other folds know them, and each word's row [N] among them."""
    checked = labels != UNKNOWN
    folds = np.maximum(np.cumsum(checked) - 1, 0) * _LEXICON_FOLDS // checked.sum()
    frequency = np.bincount(text.words, checked)
    groups: list[Forms] = []
    seen_as = np.empty(len(labels), np.int64)
    for fold in distinct(folds):
        inside = folds == fold
        shown = random.random(len(frequency)) * (_HIDING + frequency) >= _HIDING
        others = checked & ~inside & shown[text.words]
        ones = np.ones(others.sum(), np.int64)
        lexicon = Lexicon(text.spelling, text.words[others], labels[others], ones)
        used, rows = np.unique(text.words[inside], return_inverse=True)
        seen_as[inside] = rows + sum(len(group.features) for group in groups)
        groups.append(describe(Spelling([text.spelling.forms[i] for i in used]), lexicon, tagset))
        progress((fold + 1) / _LEXICON_FOLDS)
    return Forms.joined(groups), seen_as


def _stretches(text: Text, labels: Ints) -> tuple[Ints, Ints]:
    """The places [P] of the words within reach of a checked one, and the bounds of their runs."""
    sentences, checked = text.sentence_numbers(), np.flatnonzero(labels != UNKNOWN)
    starts = np.maximum(checked - _REACH, text.bounds[sentences[checked]])
    ends = np.minimum(checked + _REACH + 1, text.bounds[sentences[checked] + 1])
    places = distinct(expand(starts, ends)[1])
    runs = places - np.arange(len(places)) + sentences[places]
    return places, np.append(np.flatnonzero(ranks_in_runs(runs) % _LONGEST_STRETCH == 0), len(runs))


def _new_table(
    units: Units, columns: list[Hashes], checked: Bools, schedule: Schedule
) -> tuple[Table, Ints]:
    """A table for the features that checked words have often enough, and all rows [N, F]."""
    keys = []
    for column in columns:
        seen = np.sort(short_keys(column[checked]))
        bounds = run_bounds(seen)
        keys.append(seen[bounds[:-1][np.diff(bounds) >= schedule.least_count]])
    table = Table(units, distinct(np.concatenate(keys)).astype(np.uint64))
    return table, np.stack([table.rows(column) for column in columns], axis=1)


def _sightings(task: _Task, fits: Bools) -> Iterator[tuple[Ints, Ints]]:
    """Rows with the tags that they need weights for, given the candidates that fit the labels."""
    rivals = np.arange(MOST_CANDIDATES) < np.minimum(task.words.counts, _RIVALS)[:, None]
    places, ranks = np.nonzero(fits | rivals)
    tags = task.words.candidates[places, ranks]
    for column in task.words.rows.T:
        yield column[places], tags


def _transitions(task: _Task, fits: Bools, units: Units) -> tuple[Ints, Ints]:
    """The units of each word's likeliest tag, with the next word's, as its label allows them."""
    tags = task.words.candidates[np.arange(len(fits)), fits.argmax(axis=1)].astype(np.int64)
    follows = np.ones(len(tags), bool)
    follows[task.bounds[:-1]] = False
    pairs = distinct((np.roll(tags, 1) * units.tags + tags)[follows])
    following, rows = units.spread(pairs % units.tags, pairs // units.tags)
    return rows, following


def _train_pruner(
    forms: Forms,
    seen_as: Ints,
    labels: Ints,
    units: Units,
    allowed: Bools,
    random: np.random.Generator,
    progress: Progress,
) -> Table:
    """Forms count by the root of their frequency: it is the rare ones that are hard to prune."""
    pairs, counts = np.unique(
        (seen_as * len(allowed) + labels)[labels != UNKNOWN], return_counts=True
    )
    pairs = np.repeat(pairs, np.sqrt(counts).astype(np.int64))
    rows, labels = np.divmod(pairs, len(allowed))
    table, _ = _new_table(units, list(forms.features[rows].T), labels != UNKNOWN, _PRUNER)
    words = select(unpruned(table, forms), rows)
    tags = allowed.argmax(axis=1)[labels]
    table.allocate((column, tags) for column in words.rows.T)
    task = _Task(words, np.arange(len(rows) + 1), labels, allowed)
    _descend(table, task, _PRUNER, _learn_forms, random, progress)
    return table.shrunk()


def _learn_forms(table: Table, words: Words, bounds: Ints, lesson: Lesson) -> None:
    kernels.learn_pruning(table.weights, words, lesson, table.units.scratch())


def _learn_sentences(table: Table, words: Words, bounds: Ints, lesson: Lesson) -> None:
    scratch = table.units.scratch(int(np.diff(bounds).max()), MOST_CANDIDATES)
    scores = np.zeros(words.candidates.shape, np.float32)
    kernels.learn(table.weights, words, bounds, scores, lesson, scratch)


def _descend(
    table: Table,
    task: _Task,
    schedule: Schedule,
    learn: Callable[[Table, Words, Ints, Lesson], None],
    random: np.random.Generator,
    progress: Progress,
) -> None:
    """AdaGrad over shuffled stretches. The weights end as the mean of the later epochs'."""
    values, hints = table.weights.values, table.weights.hints
    squares, hint_squares = np.full_like(values, _FIRST_SQUARE), np.full_like(hints, _FIRST_SQUARE)
    total, epochs, first_averaged = np.zeros_like(values), schedule.epochs, schedule.epochs // 2
    stretches = len(task.bounds) - 1
    batches = min(len(task.labels) // _BATCH_WORDS + 1, stretches)
    for epoch in range(epochs):
        for number, batch in enumerate(np.array_split(random.permutation(stretches), batches)):
            starts, ends = task.bounds[batch], task.bounds[batch + 1]
            places = expand(starts, ends)[1]
            words = select(task.words, places)
            hidden = random.integers(256, size=words.rows.shape, dtype=np.uint8)
            np.putmask(words.rows, hidden < 256 * schedule.dropout, table.empty_row)
            lesson = Lesson(task.labels[places], task.allowed, squares, hint_squares, schedule.rate)
            learn(table, words, bounds_of(ends - starts), lesson)
            progress((epoch + (number + 1) / batches) / epochs)
        if epoch >= first_averaged:
            total += values
    values[:] = total / (epochs - first_averaged)
    # Tagging hides no feature, so each must say that much less.
    values[table.weights.bounds[table.empty_row] :] *= 1 - schedule.dropout
