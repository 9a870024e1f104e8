"""The compiled loops of the CRF: scoring, forward-backward and AdaGrad.

Sizes: N words, F features a word, C candidates a word, T tags, U units, M words in the longest
sentence. A tag's score is the sum of its units' scores, and a unit's score is the sum of its
weights in the rows of a word's features.
"""

import math
from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Floats, Ints
from taggers.compiling import compiled, inlined

# Paths through a candidate this unlikely, given the words before it, are not followed,
# unless a table of moves makes that cheap.
BEAM = 5e-4
# Most words are soon learned; skipping their tiny gradients saves most of the training time.
SMALLEST_GRADIENT = 2e-3
# Scores are clipped to this before `exp`, so that no sum of paths is zero or infinite.
LARGEST_SCORE = 40.0


class Weights(NamedTuple):
    """Ragged rows of weights on units. A row of length U has every unit, in order.

    Row u < U scores a word when the word before it has unit u. Row U is empty.
    """

    bounds: Ints  # [rows + 1]
    units: Ints
    values: Floats
    hints: Floats  # one weight for each kind of hint, shared by all tags
    tag_bounds: Ints  # [T + 1] into `tag_units`
    tag_units: Ints
    # [T, T] `exp` of what the rows below U say of each pair of tags; [0, 0] while they change.
    moves: Floats


class Words(NamedTuple):
    rows: Ints  # [N, F]
    hint_spans: Ints  # [N, 2] into `hints`
    hints: Ints  # [H, 2] a tag, and the kind of evidence that the lexicon has for it
    candidates: Ints  # [N, C]
    counts: Ints  # [N] how many of the candidates are in use


class Lesson(NamedTuple):
    labels: Ints  # [N] negative where unknown
    allowed: Bools  # [labels, T]
    squares: Floats  # AdaGrad's sums, like `Weights.values`
    hint_squares: Floats
    rate: float


class Scratch(NamedTuple):
    all_tags: Ints  # [T]
    all_units: Ints  # [U]
    unit_scores: Floats  # [U]
    unit_gradient: Floats  # [U] zero between calls
    active: Ints  # [U]
    is_active: Bools  # [U] false between calls
    tag_scores: Floats  # [T]
    tag_gradient: Floats  # [T] zero between calls
    edges: Floats  # [M, C, C] the potential of moving from a candidate to one of the next word
    flow: Floats  # [M, C, C] the probability of that move, or its gradient
    forward: Floats  # [M + 1, C]
    backward: Floats  # [M + 1, C]
    is_open: Bools  # [M, C]


@inlined
def _units_of(weights: Weights, tag: int) -> Ints:
    return weights.tag_units[weights.tag_bounds[tag] : weights.tag_bounds[tag + 1]]


@inlined
def _activate(weights: Weights, tags: Ints, scratch: Scratch) -> Ints:
    """The distinct units of these tags."""
    count = 0
    for tag in tags:
        for unit in _units_of(weights, tag):
            if not scratch.is_active[unit]:
                scratch.is_active[unit] = True
                scratch.active[count] = unit
                count += 1
    for unit in scratch.active[:count]:
        scratch.is_active[unit] = False
    return scratch.active[:count]


@compiled
def _score_units(weights: Weights, rows: Ints, active: Ints, scores: Floats) -> None:
    """Add the rows to `scores` [U], at least for the `active` units."""
    for row in rows:
        start, end = weights.bounds[row], weights.bounds[row + 1]
        values, units = weights.values[start:end], weights.units[start:end]
        if len(values) < len(scores):
            for k in range(len(values)):
                scores[units[k]] += values[k]
        elif len(active) == len(scores):  # this loop is vectorised
            for k in range(len(values)):
                scores[k] += values[k]
        else:
            for unit in active:
                scores[unit] += values[unit]


@compiled
def score_units(weights: Weights, rows: Ints, all_units: Ints, scores: Floats) -> None:
    """Add each word's `rows` [N, F] to its `scores` [N, U]."""
    for i in range(len(rows)):
        _score_units(weights, rows[i], all_units, scores[i])


@compiled
def _score(weights: Weights, rows: Ints, tags: Ints, active: Ints, scratch: Scratch) -> None:
    """Set `tag_scores` for these tags, whose units are `active`."""
    scores = scratch.unit_scores
    for unit in active:
        scores[unit] = 0
    _score_units(weights, rows, active, scores)
    for tag in tags:
        total = np.float32(0)
        for unit in _units_of(weights, tag):
            total += scores[unit]
        scratch.tag_scores[tag] = total


@compiled
def _score_word(
    weights: Weights, words: Words, i: int, tags: Ints, active: Ints, scratch: Scratch
) -> None:
    _score(weights, words.rows[i], tags, active, scratch)
    for k in range(words.hint_spans[i, 0], words.hint_spans[i, 1]):
        scratch.tag_scores[words.hints[k, 0]] += weights.hints[words.hints[k, 1]]


@compiled
def _step(values: Floats, squares: Floats, k: int, gradient: float, rate: float) -> None:
    squares[k] += gradient * gradient
    values[k] += np.float32(rate) * gradient / math.sqrt(squares[k])


@compiled
def _update(weights: Weights, rows: Ints, tags: Ints, lesson: Lesson, scratch: Scratch) -> None:
    """Move these rows along `tag_gradient`, and clear it."""
    gradient = scratch.unit_gradient
    for tag in tags:
        if abs(scratch.tag_gradient[tag]) > SMALLEST_GRADIENT / 4:
            for unit in _units_of(weights, tag):
                gradient[unit] += scratch.tag_gradient[tag]
    count = 0
    for tag in tags:
        if abs(scratch.tag_gradient[tag]) > SMALLEST_GRADIENT / 4:
            for unit in _units_of(weights, tag):
                if abs(gradient[unit]) <= SMALLEST_GRADIENT:
                    gradient[unit] = 0
                elif not scratch.is_active[unit]:
                    scratch.is_active[unit] = True
                    scratch.active[count] = unit
                    count += 1
        scratch.tag_gradient[tag] = 0
    for row in rows[: len(rows) if count else 0]:
        start, end = weights.bounds[row], weights.bounds[row + 1]
        if end - start == len(gradient):
            for unit in scratch.active[:count]:
                _step(weights.values, lesson.squares, start + unit, gradient[unit], lesson.rate)
        else:
            for k in range(start, end):
                if gradient[weights.units[k]]:
                    _step(
                        weights.values, lesson.squares, k, gradient[weights.units[k]], lesson.rate
                    )
    for unit in scratch.active[:count]:
        scratch.is_active[unit] = False
        gradient[unit] = 0


@compiled
def _update_word(
    weights: Weights, words: Words, i: int, tags: Ints, lesson: Lesson, scratch: Scratch
) -> None:
    for k in range(words.hint_spans[i, 0], words.hint_spans[i, 1]):
        gradient = scratch.tag_gradient[words.hints[k, 0]]
        _step(weights.hints, lesson.hint_squares, words.hints[k, 1], gradient, lesson.rate)
    _update(weights, words.rows[i], tags, lesson, scratch)


@compiled
def _softmax(scores: Floats) -> None:
    highest, total = scores[0], 0.0
    for score in scores:
        highest = max(highest, score)
    for tag in range(len(scores)):
        scores[tag] = math.exp(max(scores[tag] - highest, np.float32(-LARGEST_SCORE)))
        total += scores[tag]
    for tag in range(len(scores)):
        scores[tag] *= 1 / total


@compiled
def learn_pruning(weights: Weights, words: Words, lesson: Lesson, scratch: Scratch) -> None:
    """One pass of a softmax over all tags, for words that all have a label."""
    tags = scratch.all_tags
    for i in range(len(words.rows)):
        _score_word(weights, words, i, tags, scratch.all_units, scratch)
        _softmax(scratch.tag_scores)
        allowed, right = lesson.allowed[lesson.labels[i]], 0.0
        for tag in tags:
            right += scratch.tag_scores[tag] * allowed[tag]
        for tag in tags:
            scratch.tag_gradient[tag] = scratch.tag_scores[tag] * (allowed[tag] / right - 1)
        _update_word(weights, words, i, tags, lesson, scratch)


@compiled
def add_scores(weights: Weights, words: Words, scores: Floats, scratch: Scratch) -> None:
    """Add to `scores` [N, C] what each word's own rows and hints say of its candidates."""
    for i in range(len(words.rows)):
        tags = words.candidates[i, : words.counts[i]]
        if len(tags) > 1:
            _score_word(weights, words, i, tags, _activate(weights, tags, scratch), scratch)
            for b in range(len(tags)):
                scores[i, b] += scratch.tag_scores[tags[b]]


@compiled
def _build_edges(weights: Weights, words: Words, scores: Floats, scratch: Scratch) -> None:
    """Fill `edges` for one sentence, using up `scores`. Open candidates survive the beam."""
    scratch.forward[0, 0], beam = 1, 0.0 if len(weights.moves) else BEAM
    for i in range(len(words.counts)):
        tags = words.candidates[i, : words.counts[i]]
        active = _activate(weights, tags[: 0 if len(weights.moves) else len(tags)], scratch)
        own, reached = scores[i, : len(tags)], scratch.forward[i + 1, : len(tags)]
        _softmax(own)
        reached[:] = 0
        for a in range(words.counts[i - 1] if i else 1):
            edges, source = scratch.edges[i, a, : len(tags)], words.candidates[i - 1, a]
            if scratch.forward[i, a] < beam and not scratch.is_open[i - 1, a]:
                edges[:] = 0
                continue
            if i and not len(weights.moves):
                _score(weights, _units_of(weights, source), tags, active, scratch)
            for b, tag in enumerate(tags):
                edges[b] = own[b]
                if i and len(weights.moves):
                    edges[b] *= weights.moves[source, tag]
                elif i:
                    score = scratch.tag_scores[tag]
                    edges[b] *= math.exp(min(max(score, -LARGEST_SCORE), LARGEST_SCORE))
                reached[b] += scratch.forward[i, a] * edges[b]
        _normalise(reached)


@compiled
def _normalise(values: Floats) -> None:
    total = 0.0
    for value in values:
        total += value
    for k in range(len(values)):
        values[k] /= total


@compiled
def _add_flow(counts: Ints, sign: float, scratch: Scratch) -> None:
    """The backward pass: add `sign` times each edge's probability to `flow`."""
    forward, backward, edges = scratch.forward, scratch.backward, scratch.edges
    backward[len(counts), :] = 1
    for i in range(len(counts) - 1, -1, -1):
        sources, total = counts[i - 1] if i else 1, 0.0
        for a in range(sources):
            onward = 0.0
            for b in range(counts[i]):
                onward += edges[i, a, b] * backward[i + 1, b]
            backward[i, a] = onward
            total += forward[i, a] * onward
        for a in range(sources):
            backward[i, a] /= total
            share = sign * forward[i, a] / total
            for b in range(counts[i]):
                scratch.flow[i, a, b] += share * edges[i, a, b] * backward[i + 1, b]


@compiled
def _sentence(words: Words, start: int, end: int, scratch: Scratch) -> Words:
    """The words of one sentence, with `flow` cleared for them."""
    counts = words.counts[start:end]
    for i in range(len(counts)):
        scratch.flow[i, : counts[i - 1] if i else 1, : counts[i]] = 0
    spans, candidates = words.hint_spans[start:end], words.candidates[start:end]
    return Words(words.rows[start:end], spans, words.hints, candidates, counts)


@compiled
def decode(weights: Weights, words: Words, bounds: Ints, scores: Floats, scratch: Scratch) -> None:
    """Replace `scores` [N, C] by marginal probabilities, for sentences within `bounds`."""
    for s in range(len(bounds) - 1):
        sentence = _sentence(words, bounds[s], bounds[s + 1], scratch)
        own, counts = scores[bounds[s] : bounds[s + 1]], sentence.counts
        _build_edges(weights, sentence, own, scratch)
        _add_flow(counts, 1.0, scratch)
        for i in range(len(counts)):
            own[i, : counts[i]] = 0
            for a in range(counts[i - 1] if i else 1):
                for b in range(counts[i]):
                    own[i, b] += scratch.flow[i, a, b]


@compiled
def _close_edges(counts: Ints, labels: Ints, scratch: Scratch) -> None:
    """Remove the edges into candidates that a label rules out, and redo the forward pass."""
    for i in range(len(counts)):
        reached = scratch.forward[i + 1, : counts[i]]
        reached[:] = 0
        for a in range(counts[i - 1] if i else 1):
            for b in range(counts[i]):
                scratch.edges[i, a, b] *= labels[i] < 0 or scratch.is_open[i, b]
                reached[b] += scratch.forward[i, a] * scratch.edges[i, a, b]
        _normalise(reached)


@compiled
def _follow_flow(weights: Weights, words: Words, lesson: Lesson, scratch: Scratch) -> None:
    for i in range(len(words.counts)):
        tags, sources = words.candidates[i, : words.counts[i]], words.counts[i - 1] if i else 1
        for a in range(sources):
            for b in range(len(tags)):
                scratch.tag_gradient[tags[b]] += scratch.flow[i, a, b]
        _update_word(weights, words, i, tags, lesson, scratch)
        for a in range(sources if i else 0):
            for b in range(len(tags)):
                scratch.tag_gradient[tags[b]] = scratch.flow[i, a, b]
            _update(weights, _units_of(weights, words.candidates[i - 1, a]), tags, lesson, scratch)


@compiled
def learn(
    weights: Weights, words: Words, bounds: Ints, scores: Floats, lesson: Lesson, scratch: Scratch
) -> None:
    """One step a sentence up the likelihood of all paths that agree with its labels.

    Every labelled word needs an allowed candidate. `scores` [N, C] starts as zeros.
    """
    for s in range(len(bounds) - 1):
        start, end = bounds[s], bounds[s + 1]
        sentence, labels = _sentence(words, start, end, scratch), lesson.labels[start:end]
        for i in range(len(labels)):
            for b in range(sentence.counts[i]):
                tag = sentence.candidates[i, b]
                scratch.is_open[i, b] = labels[i] >= 0 and lesson.allowed[labels[i], tag]
        add_scores(weights, sentence, scores[start:end], scratch)
        _build_edges(weights, sentence, scores[start:end], scratch)
        _add_flow(sentence.counts, -1.0, scratch)
        _close_edges(sentence.counts, labels, scratch)
        _add_flow(sentence.counts, 1.0, scratch)
        _follow_flow(weights, sentence, lesson, scratch)
