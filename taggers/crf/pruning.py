"""Choosing the few tags that a form may have, from its spelling and the lexicon alone."""

import math
from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Floats, Ints
from taggers.compiling import compiled
from taggers.crf import kernels
from taggers.crf.descent import Schedule, Task, descend, new_table
from taggers.crf.kernels import Lesson, Words
from taggers.crf.weights import Table
from taggers.forms import KINDS_A_SOURCE, Forms
from taggers.member import Course, Options
from taggers.progress import Progress
from taggers.tagset import UNKNOWN

# Only unknown words fill this many places.
MOST_CANDIDATES = 20
# A tag is a candidate from this share of the best tag's probability.
_LEAST_CHANCE = 2e-3
# That share rises to this with the root of a form's frequency: common words rarely take new tags.
_LEAST_CHANCE_IF_COMMON = 0.02
# An encoder can tell what spelling cannot, so with one both shares are multiplied by this.
_GENEROUS = 0.02
# Tags whose score lies this far below that bound count as impossible.
_NEGLIGIBLE_SCORE = 2.0
# Taken off the score of a blocked tag. It is finite, so that a form has a tag if all are blocked.
_BLOCKED_SCORE = 1000.0
# The scores of this many forms stay in the processor's cache.
_BLOCK = 128
_AFRESH = Schedule(epochs=3, rate=0.04, dropout=0.0, least_count=3)
_UPDATE = _AFRESH._replace(epochs=1)


class Pruned(NamedTuple):
    options: Options  # [V] starting with the tags that each form was seen with
    attested: Ints  # [V] how many those are
    lost: Floats  # [V] the probability of the tags that were left out


def no_options(count: int) -> Options:
    return Options(np.zeros((count, MOST_CANDIDATES), np.uint32), np.zeros(count, np.int64))


def prune(pruner: Table, forms: Forms, *, generously: bool, blocked: Bools | None = None) -> Pruned:
    """`blocked` [V, T] has the tags that a form must not get."""
    rows, spans, count = pruner.rows(forms.features), forms.hint_spans(), len(forms.features)
    options, chances = no_options(count), np.zeros((count, MOST_CANDIDATES), np.float32)
    least = np.minimum(_LEAST_CHANCE * np.sqrt(1 + forms.frequency), _LEAST_CHANCE_IF_COMMON)
    least *= _GENEROUS if generously else 1
    owners = np.repeat(np.arange(count), forms.hint_counts)
    own = forms.hints[:, 1] < KINDS_A_SOURCE
    if blocked is not None:
        own &= ~blocked[owners, forms.hints[:, 0]]
    for first in range(0, count, _BLOCK):
        block = slice(first, first + _BLOCK)
        hints = slice(spans[first, 0], spans[block][-1, 1])
        (tags, kinds), places = forms.hints[hints].T, owners[hints] - first
        scores = pruner.tag_scores(rows[block])
        np.add.at(scores, (tags, places), pruner.weights.hints[kinds])
        if blocked is not None:
            scores[blocked[block].T] -= _BLOCKED_SCORE
        scores -= scores.max(axis=0)
        seen = np.zeros(scores.shape[::-1], bool)
        seen[places[own[hints]], tags[own[hints]]] = True
        kept = options.candidates[block], options.counts[block], chances[block]
        keep_best(scores.T.copy(), seen, least[block], *kept)
    attested = np.minimum(np.bincount(owners[own], minlength=count), MOST_CANDIDATES)
    return Pruned(options, attested, np.maximum(1 + attested - chances.sum(axis=1), 0))


@compiled
def keep_best(
    scores: Floats, seen: Bools, least: Floats, candidates: Ints, counts: Ints, chances: Floats
) -> None:
    """From `scores` [V, T], whose highest is 0, fill in the candidates and their chances [V, C].

    Tags that were `seen` come first, and have 1 added to their chance. Others need `least` [V].
    """
    for i in range(len(scores)):
        best, chance, count, total = candidates[i], chances[i], 0, 0.0
        floor = math.log(least[i]) - _NEGLIGIBLE_SCORE
        for tag in range(scores.shape[1]):
            if (scores[i, tag] > floor) | seen[i, tag]:
                odds = math.exp(scores[i, tag])
                total += odds
                odds += 2 * seen[i, tag]
                if odds >= least[i] and odds > chance[-1]:
                    count = min(count + 1, len(best))
                    place = count - 1
                    while place > 0 and chance[place - 1] < odds:
                        best[place], chance[place] = best[place - 1], chance[place - 1]
                        place -= 1
                    best[place], chance[place] = tag, odds
        for place in range(count):
            chance[place] = (chance[place] - 2 * seen[i, best[place]]) / total + seen[
                i, best[place]
            ]
        counts[i] = count


def admit(options: Options, labels: Ints, allowed: Bools) -> Bools:
    """See to it that each word with a label has a candidate that `allowed` [L, T] lets it have.

    `labels` [N] is negative where there is none. Gives the candidates [N, C] that a label allows.
    """
    candidates, counts = options
    in_use = np.arange(MOST_CANDIDATES) < counts[:, None]
    fits: Bools = allowed[labels[:, None], candidates] & in_use & (labels >= 0)[:, None]
    missed = np.flatnonzero((labels >= 0) & ~fits.any(axis=1))
    places = np.minimum(counts[missed], MOST_CANDIDATES - 1)
    candidates[missed, places] = allowed[labels[missed]].argmax(axis=1)
    counts[missed] = places + 1
    fits[missed, places] = True
    return fits


def train_pruner(
    course: Course, old: Table | None, random: np.random.Generator, progress: Progress
) -> Table:
    """Forms count by the root of their frequency: it is the rare ones that are hard to prune."""
    forms, width, schedule = course.reading.forms, len(course.allowed), _UPDATE if old else _AFRESH
    pairs = (course.reading.seen_as * width + course.labels)[course.labels != UNKNOWN]
    pairs, counts = np.unique(pairs, return_counts=True)
    seen_as, labels = np.divmod(np.repeat(pairs, np.sqrt(counts).astype(np.int64)), width)
    table = new_table(course, (column[seen_as] for column in forms.features.T), schedule, old)
    rows, tags = table.rows(forms.features), course.allowed.argmax(axis=1)[labels]
    table.allocate(((column[seen_as], tags) for column in rows.T), old)
    nothing = np.zeros((len(labels), 0), np.uint32)
    options, bounds = Options(nothing, labels), np.arange(len(labels) + 1)
    task = Task(rows, seen_as, nothing, options, bounds, labels)
    descend(table, course, task, schedule, _learn, random, progress)
    return table.shrunk()


def _learn(table: Table, words: Words, bounds: Ints, lesson: Lesson) -> None:
    kernels.learn_pruning(table.weights, words, lesson, table.scratch())
