"""Forward-backward over pairs of tags, which gives each candidate its probability in context."""

from typing import NamedTuple

import numpy as np

from taggers.arrays import Floats, Ints
from taggers.compiling import compiled

# A pair of tags that is less likely than this, given the words so far, is not followed up.
BEAM = 1e-4


class Sparse(NamedTuple):
    """Rows of E values in all. `values` ends in a 0, which is what a missing one reads as."""

    bounds: Ints  # [rows + 2] the last row is empty
    columns: Ints  # [E] rising in each row
    values: Floats  # [E + 1]


class Moves(NamedTuple):
    """P(c | a, b) = backoff[ab] * (singles[c] + pairs[b, c]) + triples[ab, c], for S states.

    `ab` is the place of (a, b) in `pairs`, or the one after the last if they never met.
    """

    singles: Floats  # [S]
    pairs: Sparse  # [S, S]
    backoff: Floats  # [E + 1]
    triples: Sparse  # [E, S]
    # [W, E] what a known form adds to its emission if it is the second of a pair.
    emissions: Sparse


class Lattice(NamedTuple):
    """R candidates of N words. One more word, with one candidate, is the edge of any sentence."""

    firsts: Ints  # [N + 2] the bounds of the words' candidates
    states: Ints  # [R + 1]
    emissions: Floats  # [R + 1]
    forms: Ints  # [N + 1] rows of `Moves.emissions`


class _Cells(NamedTuple):
    """Room for each pair of neighbouring candidates in a sentence."""

    pairs: Ints
    emissions: Floats
    forward: Floats
    backward: Floats


def posteriors(moves: Moves, lattice: Lattice, bounds: Ints, beam: float) -> Floats:
    """[R] for sentences with these `bounds` [S + 1]."""
    sizes = np.diff(lattice.firsts)
    # Neighbours with x and y candidates have at most (x² + y²) / 2 pairs.
    room = int(np.diff(np.append(0, np.cumsum(sizes**2))[bounds]).max(initial=0)) + 2
    cells = _Cells(np.empty(room, np.int64), *np.empty((3, room)))
    found = np.zeros(len(lattice.states))
    _walk(moves, lattice, bounds, beam, cells, found)
    return found[:-1]


@compiled
def _find(bounds: Ints, columns: Ints, row: int, column: int) -> int:
    low, size = bounds[row], bounds[row + 1] - bounds[row]
    while size > 1:
        half = size >> 1
        low += half * (columns[low + half] <= column)
        size -= half
    return low if size and columns[low] == column else len(columns)  # type: ignore[no-any-return]


@compiled
def _move(moves: Moves, ab: int, bc: int, state: int) -> float:
    chance: float = moves.backoff[ab] * (moves.singles[state] + moves.pairs.values[bc])
    if bc < len(moves.pairs.columns):
        chance += moves.triples.values[
            _find(moves.triples.bounds, moves.triples.columns, ab, state)
        ]
    return chance


@compiled
def _candidates(firsts: Ints, word: int, start: int, end: int) -> tuple[int, int]:
    """The first candidate of a word of the sentence `start:end`, and how many there are."""
    word = word if start <= word < end else len(firsts) - 2
    return firsts[word], firsts[word + 1] - firsts[word]


@compiled
def _walk(
    moves: Moves, lattice: Lattice, bounds: Ints, beam: float, cells: _Cells, found: Floats
) -> None:
    """At each word, `a`, `b` and `c` count the candidates of the two before it and its own."""
    (firsts, states, emissions, forms), (pairs, emitted, forward, backward) = lattice, cells
    own = moves.emissions
    for sentence in range(len(bounds) - 1):
        start, end, old, new = bounds[sentence], bounds[sentence + 1], 0, 1
        pairs[0] = _find(moves.pairs.bounds, moves.pairs.columns, states[-1], states[-1])
        forward[0] = 1
        for i in range(start, end + 1):
            first_b, size_b = _candidates(firsts, i - 1, start, end)
            first_c, size_c = _candidates(firsts, i, start, end)
            form, total = forms[i if i < end else -1], 0.0
            for b in range(size_b):
                row = new + b * size_c
                for c in range(size_c):
                    state = states[first_c + c]
                    pair = _find(
                        moves.pairs.bounds, moves.pairs.columns, states[first_b + b], state
                    )
                    bonus = own.values[_find(own.bounds, own.columns, form, pair)]
                    pairs[row + c], emitted[row + c] = pair, emissions[first_c + c] + bonus
                    forward[row + c], backward[row + c] = 0, 1
                for ab in range(old + b, new, size_b):
                    for c in range(size_c if forward[ab] > beam else 0):
                        move = _move(moves, pairs[ab], pairs[row + c], states[first_c + c])
                        chance = forward[ab] * move * emitted[row + c]
                        forward[row + c] += chance
                        total += chance
            old, new = new, new + size_b * size_c
            for bc in range(old, new):
                forward[bc] /= total
        for i in range(end, start, -1):
            first_b, size_b = _candidates(firsts, i - 1, start, end)
            first_c, size_c = _candidates(firsts, i, start, end)
            old, new, total = old - _candidates(firsts, i - 2, start, end)[1] * size_b, old, 0.0
            for b in range(size_b):
                row = new + b * size_c
                for ab in range(old + b, new, size_b):
                    chance = 0.0
                    for c in range(size_c if forward[ab] > beam else 0):
                        move = _move(moves, pairs[ab], pairs[row + c], states[first_c + c])
                        chance += move * emitted[row + c] * backward[row + c]
                    backward[ab] = chance
                    found[first_b + b] += forward[ab] * chance
                total += found[first_b + b]
            for ab in range(old, new):
                backward[ab] /= total
            for b in range(size_b):
                found[first_b + b] /= total
