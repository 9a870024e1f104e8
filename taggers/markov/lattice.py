"""Forward-backward over pairs of tags, which gives each candidate its probability in context."""

from typing import NamedTuple

import numpy as np

from taggers.arrays import Floats, Ints, distinct, expand
from taggers.compiling import compiled

# A pair of tags that is less likely than this, given the words so far, is not followed up.
BEAM = 1e-3
# A longer sentence is read in pieces, which bounds the working memory.
_LONGEST = 2000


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
    """Pairs of neighbouring candidates, and the cells in between through which paths back off."""

    candidates: Ints  # the second of the pair, or -1 for a cell in between
    pairs: Ints  # in `Moves.pairs`
    forward: Floats  # the sum of the arcs into it
    flow: Floats  # the probability that the path goes through it


class _Arcs(NamedTuple):
    sources: Ints
    targets: Ints
    chances: Floats


def posteriors(moves: Moves, lattice: Lattice, bounds: Ints, beam: float) -> Floats:
    """[R] for sentences with these `bounds` [S + 1]."""
    long, pieces = expand(0 * bounds[1:], np.diff(bounds) // _LONGEST + 1)
    bounds = distinct(np.append(bounds, bounds[long] + pieces * _LONGEST))
    # Three words with x, y and z candidates have at most (x³ + y³ + z³) / 3 paths, and so on.
    sizes = np.diff(lattice.firsts) + 1
    cells, arcs = (
        int(np.diff(np.append(0, np.cumsum(x))[bounds]).max(initial=0)) + 16
        for x in (sizes * sizes, sizes * sizes * sizes)
    )
    found = np.zeros(len(lattice.states))
    room = _Cells(*np.empty((2, cells), np.int64), *np.empty((2, cells)))
    sources, targets = np.empty((2, arcs), np.uint32)
    _walk(moves, lattice, bounds, beam, room, _Arcs(sources, targets, np.empty(arcs)), found)
    return found[:-1]


@compiled
def _find(bounds: Ints, columns: Ints, row: int, column: int) -> int:
    low, size = bounds[row], bounds[row + 1] - bounds[row]
    while size > 1:
        half = size >> 1
        low += half * (columns[low + half] <= column)
        size -= half
    return int(low) if size and columns[low] == column else len(columns)


@compiled
def _link(cells: _Cells, arcs: _Arcs, count: int, source: int, target: int, chance: float) -> int:
    arcs.sources[count], arcs.targets[count], arcs.chances[count] = source, target, chance
    cells.forward[target] += chance
    return count + 1


@compiled
def _open_row(
    moves: Moves, lattice: Lattice, word: int, before: int, cells: _Cells, row: int
) -> None:
    """Lay out a cell in between, and one for each of the word's candidates after `before`."""
    doubles, own, first = moves.pairs, moves.emissions, lattice.firsts[word]
    cells.candidates[row], cells.forward[row] = -1, 0
    for c in range(first, lattice.firsts[word + 1]):
        bc = row + 1 + c - first
        pair = _find(doubles.bounds, doubles.columns, before, lattice.states[c])
        bonus = own.values[_find(own.bounds, own.columns, lattice.forms[word], pair)]
        cells.candidates[bc], cells.pairs[bc], cells.forward[bc] = c, pair, 0
        # Until the way back, this holds the emission.
        cells.flow[bc] = lattice.emissions[c] + bonus


@compiled
def _walk(
    moves: Moves,
    lattice: Lattice,
    bounds: Ints,
    beam: float,
    cells: _Cells,
    arcs: _Arcs,
    found: Floats,
) -> None:
    """The way forward notes its arcs, so that the way back only shares out what flows along them.

    The cells `old:new` of the word before come in rows of `width`. `ab` goes down one of their
    columns, which all end in the same candidate, and `bc` along the new row for that candidate.
    """
    (firsts, states, _, forms), (candidates, pairs, forward, flow) = lattice, cells
    doubles, triples, edge = moves.pairs, moves.triples, len(forms) - 1
    for sentence in range(len(bounds) - 1):
        # This is 0. From a literal, numba would compile the functions below several times.
        old = count = int(firsts[0])
        new = top = width = old + 2
        candidates[0], candidates[1], forward[0], forward[1] = -1, firsts[edge], 0, 1
        pairs[1] = _find(doubles.bounds, doubles.columns, states[-1], states[-1])
        for place in range(bounds[sentence], bounds[sentence + 1] + 1):
            word = place if place < bounds[sentence + 1] else edge
            size, scale = firsts[word + 1] - firsts[word], 1 / _total(cells, old, new)
            for column in range(old + 1, old + width):
                row = top
                for ab in range(column, new, width):
                    share = forward[ab] * scale
                    if share > beam:
                        if row == top:
                            _open_row(moves, lattice, word, states[candidates[ab]], cells, row)
                        top = row + 1 + size
                        count = _link(cells, arcs, count, ab, row, share * moves.backoff[pairs[ab]])
                        for bc in range(row + 1, top if pairs[ab] < len(doubles.columns) else 0):
                            state = states[candidates[bc]]
                            move = triples.values[
                                _find(triples.bounds, triples.columns, pairs[ab], state)
                            ]
                            _link(cells, arcs, count, ab, bc, share * move * flow[bc])
                            count += move > 0
                for bc in range(row + 1, top):
                    move = moves.singles[states[candidates[bc]]] + doubles.values[pairs[bc]]
                    count = _link(cells, arcs, count, row, bc, forward[row] * move * flow[bc])
            old, new, width = new, top, size + 1
        _flow_back(cells, arcs, count, old, new)
        for cell in range(2, old):
            found[candidates[cell]] += flow[cell]


@compiled
def _total(cells: _Cells, start: int, end: int) -> float:
    total = 0.0
    for cell in range(start, end):
        total += cells.forward[cell] * (cells.candidates[cell] >= 0)
    return total


@compiled
def _flow_back(cells: _Cells, arcs: _Arcs, count: int, last: int, end: int) -> None:
    """From the cells `last:end` at the end of the sentence, along the first `count` arcs."""
    scale = 1 / _total(cells, last, end)
    for cell in range(end):
        cells.flow[cell] = (
            cells.forward[cell] * scale * (cell >= last) * (cells.candidates[cell] >= 0)
        )
    for arc in range(count - 1, -1, -1):
        target = arcs.targets[arc]
        cells.flow[arcs.sources[arc]] += (
            cells.flow[target] * arcs.chances[arc] / cells.forward[target]
        )
