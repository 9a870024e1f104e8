"""The compiled loops of the network.

Sizes: N words, C candidates a word, D numbers an embedding, H a direction's state, and
G = 3 H gates (reset, update, new).
"""

import math
from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Floats, Ints
from taggers.compiling import compiled, inlined, vectorised
from taggers.matrices import multiply
from taggers.member import Options

# Sentences that advance together, so that the recurrent weights are read once for all of them.
LANES = 16
_SMALLEST_GRADIENT = 1e-4
Real = np.float32
_ONE, _HALF = np.float32(1), np.float32(0.5)


class Hints(NamedTuple):
    spans: Ints  # [N, 2] into `hints`
    hints: Ints  # a tag and the kind of evidence that the lexicon has for it, in each row


class Walk(NamedTuple):
    """Sentences, longest first, with room for one step of LANES of them."""

    starts: Ints
    lengths: Ints
    state: Floats  # [LANES, H]
    gates: Floats  # [LANES, G]


@inlined
def _add(target: Floats, amount: Real, source: Floats) -> None:
    for k in range(len(target)):
        target[k] += amount * source[k]


@vectorised
def _dot(a: Floats, b: Floats) -> Real:
    total = np.float32(0)
    for k in range(len(a)):
        total += a[k] * b[k]
    return total


@inlined
def _tanh(x: Real) -> Real:
    """A rational function close to tanh, which unlike tanh is vectorised."""
    x = min(max(x, np.float32(-3)), np.float32(3))
    return x * (np.float32(27) + x * x) / (np.float32(27) + np.float32(9) * x * x)


@compiled
def embed(table: Floats | Ints, rows: Ints, sums: Floats) -> None:
    """Add to `sums` [N, D] each word's `rows` [N, F] of the table. Row 0 stands for none."""
    for i in range(len(rows)):
        for row in rows[i]:
            if row:
                for k in range(sums.shape[1]):
                    sums[i, k] += np.float32(table[row, k])


@compiled
def learn_embeddings(
    table: Floats, squares: Floats, rows: Ints, gradient: Floats, rate: float
) -> None:
    """AdaGrad with one sum of squares a row."""
    for i in range(len(rows)):
        size = _dot(gradient[i], gradient[i]) / gradient.shape[1]
        for row in rows[i]:
            if row:
                squares[row] += size
                _add(table[row], np.float32(rate / math.sqrt(squares[row])), gradient[i])


@inlined
def _lanes(walk: Walk, first: int, step: int) -> int:
    """How many of the sentences from `first` have a word at this step."""
    count = min(LANES, len(walk.lengths) - first)
    while walk.lengths[first + count - 1] <= step:
        count -= 1
    return count


@inlined
def _word(walk: Walk, sentence: int, step: int, leftwards: bool) -> int:
    return walk.starts[sentence] + (walk.lengths[sentence] - 1 - step if leftwards else step)  # type: ignore[no-any-return]


@inlined
def _copy(target: Floats, source: Floats) -> None:
    for k in range(len(target)):
        target[k] = source[k]


@vectorised
def _open_gates(gates: Floats, given: Floats) -> None:
    for k in range(len(gates)):
        gates[k] = _HALF + _HALF * _tanh(_HALF * (gates[k] + given[k]))


@vectorised
def _advance(state: Floats, reset: Floats, update: Floats, new: Floats, given: Floats) -> None:
    """`new` comes with what the old state says, and leaves as the state proposed."""
    for k in range(len(state)):
        new[k] = _tanh(given[k] + reset[k] * new[k])
    for k in range(len(state)):
        state[k] = new[k] + update[k] * (state[k] - new[k])


@compiled
def recur(
    weights: Floats, inputs: Floats, rows: Ints, walk: Walk, leftwards: bool, tape: Floats
) -> None:
    """One direction of a GRU with `weights` [H, G]. Word i has the gate `inputs[rows[i]]` [G].

    `tape` [N, 1, H] gets the states. As [N, 6, H] it also gets what `unroll` needs.
    """
    size, walk.gates[:] = len(weights), 0
    for first in range(0, len(walk.lengths), LANES):
        walk.state[:] = 0
        for step in range(walk.lengths[first]):
            count = _lanes(walk, first, step)
            multiply(walk.state[:count], weights, walk.gates)
            for lane in range(count):
                i = _word(walk, first + lane, step, leftwards)
                given, gates, state = inputs[rows[i]], walk.gates[lane], walk.state[lane]
                reset, update, new = gates[:size], gates[size : 2 * size], gates[2 * size :]
                _open_gates(gates[: 2 * size], given)
                if tape.shape[1] > 1:
                    _copy(tape[i, 1], state)
                    _copy(tape[i, 2], reset)
                    _copy(tape[i, 3], update)
                    _copy(tape[i, 4], new)
                _advance(state, reset, update, new, given[2 * size :])
                _copy(tape[i, 0], state)
                if tape.shape[1] > 1:
                    _copy(tape[i, 5], new)
                for k in range(len(gates)):
                    gates[k] = 0


@compiled
def unroll(
    transposed: Floats,
    tape: Floats,
    gradient: Floats,
    walk: Walk,
    leftwards: bool,
    of_inputs: Floats,
    of_gates: Floats,
) -> None:
    """From the states' `gradient` [N, H], those [N, G] of the inputs and of `state @ weights`."""
    size = tape.shape[2]
    for first in range(0, len(walk.lengths), LANES):
        walk.state[:] = 0
        for step in range(walk.lengths[first] - 1, -1, -1):
            count = _lanes(walk, first, step)
            for lane in range(count):
                i = _word(walk, first + lane, step, leftwards)
                carry, given, gates = walk.state[lane], of_inputs[i], walk.gates[lane]
                before, reset, update = tape[i, 1], tape[i, 2], tape[i, 3]
                echo, new = tape[i, 4], tape[i, 5]
                of_update, of_new, of_echo = given[size:], given[2 * size :], gates[2 * size :]
                _add(carry, _ONE, gradient[i])
                for k in range(size):
                    of_new[k] = carry[k] * (_ONE - update[k]) * (_ONE - new[k] * new[k])
                for k in range(size):
                    carry[k] *= update[k]
                    of_update[k] = carry[k] * (before[k] - new[k]) * (_ONE - update[k])
                for k in range(size):
                    of_echo[k] = of_new[k] * reset[k]
                    given[k] = of_echo[k] * echo[k] * (_ONE - reset[k])
                for k in range(2 * size):
                    gates[k] = given[k]
                for k in range(3 * size):
                    of_gates[i, k] = gates[k]
            multiply(walk.gates[:count], transposed, walk.state)


@compiled
def add_scores(vectors: Floats, tags: Floats, options: Options, scores: Floats) -> None:
    """Add to `scores` [N, C] the product of each word's vector and its candidates' `tags`."""
    for i, count in enumerate(options.counts):
        for c in range(count if count > 1 else 0):
            scores[i, c] += _dot(vectors[i], tags[options.candidates[i, c]])


@compiled
def add_hints(weights: Floats, hints: Hints, options: Options, scores: Floats) -> None:
    for i, count in enumerate(options.counts):
        for k in range(hints.spans[i, 0], hints.spans[i, 1]):
            for c in range(count):
                if options.candidates[i, c] == hints.hints[k, 0]:
                    scores[i, c] += weights[hints.hints[k, 1]]


@compiled
def softmax(scores: Floats, counts: Ints) -> None:
    for i, count in enumerate(counts):
        highest, total = scores[i, 0], 0.0
        for c in range(count):
            highest = max(highest, scores[i, c])
        for c in range(count):
            scores[i, c] = math.exp(max(scores[i, c] - highest, np.float32(-30)))
            total += scores[i, c]
        for c in range(count):
            scores[i, c] /= total


@compiled
def blame(chances: Floats, fits: Bools, counts: Ints) -> None:
    """Turn probabilities [N, C] into the gradient of the log of the sum of those that fit."""
    for i, count in enumerate(counts):
        right = 0.0
        for c in range(count):
            right += chances[i, c] * fits[i, c]
        for c in range(count):
            chances[i, c] *= fits[i, c] / right - 1 if right else 0


@compiled
def unscore(
    gradient: Floats,
    options: Options,
    vectors: Floats,
    tags: Floats,
    of_vectors: Floats,
    of_tags: Floats,
) -> None:
    """Pass the `gradient` [N, C] of `add_scores` on to its vectors and tags."""
    for i, count in enumerate(options.counts):
        for c in range(count):
            if abs(gradient[i, c]) > _SMALLEST_GRADIENT:
                _add(of_vectors[i], gradient[i, c], tags[options.candidates[i, c]])
                _add(of_tags[options.candidates[i, c]], gradient[i, c], vectors[i])


@compiled
def unhint(gradient: Floats, hints: Hints, options: Options, of_weights: Floats) -> None:
    for i, count in enumerate(options.counts):
        for k in range(hints.spans[i, 0], hints.spans[i, 1]):
            for c in range(count):
                if options.candidates[i, c] == hints.hints[k, 0]:
                    of_weights[hints.hints[k, 1]] += gradient[i, c]


@compiled
def adam(values: Floats, gradient: Floats, means: Floats, squares: Floats, rate: float) -> None:
    """One step up the gradient, which is then cleared."""
    step, tiny = np.float32(rate), np.float32(1e-10)
    for k in range(len(values)):
        g = gradient[k] + tiny  # Keeps the means from becoming subnormal, which is very slow.
        means[k] += np.float32(0.1) * (g - means[k])
        squares[k] += np.float32(0.01) * (g * g - squares[k])
        values[k] += step * means[k] / np.sqrt(squares[k] + np.float32(1e-4))
        gradient[k] = 0
