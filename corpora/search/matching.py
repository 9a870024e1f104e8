"""Finding a pattern in a block, at all positions at once.

The pattern is walked from its end to its start. The state is a `Reach`: for each slot, the best
outcome of matching the rest of the pattern from there, or zero if it does not match. An outcome
is the slot after the match in the high bits and the target's slot plus one in the low bits, so
the maximum of two is the longer match. Nothing backtracks.
"""

from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple, TypeVar

import numpy as np

from corpora.search.attributes import Test
from corpora.search.columns import Block
from corpora.search.patterns import (
    Condition,
    Edge,
    Either,
    Paths,
    Pattern,
    QueryError,
    Repeat,
    Series,
    Word,
)
from taggers.arrays import Bools, Ints

Reach = Ints
Array = TypeVar("Array", Reach, Bools)

# Passes over one block. A usual query takes under 50, and a group repeated along a sentence of
# 2,000 words some thousands.
MAX_STEPS = 10_000


class Matches(NamedTuple):
    """Slots of a block, in the order of the text. A match ends before its stop."""

    starts: Ints
    stops: Ints
    targets: Ints


def conditions(pattern: Pattern) -> list[Condition]:
    match pattern:
        case Word(condition):
            return [condition]
        case Edge():
            return []
        case Repeat(inner):
            return conditions(inner)
        case Series(parts) | Either(parts):
            return [condition for part in parts for condition in conditions(part)]
        case Paths(steps):
            return conditions(Series([step for _, _, step in steps]))


def _ahead(values: Array, passable: Bools, distance: int) -> Array:
    """At each passable slot the value that lies `distance` further on, and elsewhere zero."""
    moved = np.empty_like(values)
    np.multiply(values[distance:], passable[:-distance], out=moved[:-distance])
    moved[-distance:] = 0
    return moved


class _Walk:
    def __init__(self, block: Block, tests: Mapping[Condition, Test], allowed: Bools) -> None:
        self._block, self._tests, self._allowed = block, tests, allowed
        self._masks: dict[Condition, Bools] = {}
        self._steps = 0
        self.bits = block.size.bit_length()
        self.slots: Ints = np.arange(block.size, dtype="u4" if self.bits <= 16 else "u8")

    def _mask(self, condition: Condition) -> Bools:
        if condition not in self._masks:
            self._masks[condition] = self._tests[condition](self._block) & self._allowed
        return self._masks[condition]

    def _count_step(self) -> None:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise QueryError(
                "The query repeats too much. Use smaller counts, "
                "and do not repeat a group that has repetition inside it."
            )

    def back(self, pattern: Pattern, rest: Reach) -> Reach:
        """The reach of `pattern` followed by whatever has the reach `rest`."""
        self._count_step()
        if not rest.max():
            return rest
        match pattern:
            case Word(condition, is_target):
                if is_target:  # Of several marked words the last one counts.
                    unmarked = (rest > 0) & (rest & (1 << self.bits) - 1 == 0)
                    rest = rest + self.slots * unmarked
                return _ahead(rest, self._mask(condition), 1)
            case Edge(side):
                ends = ~self._block.words()
                return rest * (ends if side == "end" else np.roll(ends, 1))
            case Series([Word(first), *_]) if not self._mask(first).any():
                return np.zeros_like(rest)
            case Series(parts):
                return reduce(lambda reach, part: self.back(part, reach), reversed(parts), rest)
            case Either(options):
                return reduce(np.maximum, (self.back(option, rest) for option in options))
            case Repeat():
                return self._repeat(pattern, rest)
            case Paths():
                return self._paths(pattern, rest)

    def _paths(self, paths: Paths, rest: Reach) -> Reach:
        possible, reached = [], {0}
        for start, stop, word in paths.steps:
            if start in reached and self._mask(word.condition).any():
                possible.append((start, stop, word))
                reached.add(stop)
        reach = {paths.goal: rest}
        for start, stop, word in reversed(possible):
            if stop in reach:
                found = self.back(word, reach[stop])
                reach[start] = np.maximum(reach[start], found) if start in reach else found
        return reach[0] if 0 in reach else np.zeros_like(rest)

    def _repeat(self, repeat: Repeat, rest: Reach) -> Reach:
        inner = repeat.pattern
        for _ in range(repeat.least):
            rest = self.back(inner, rest)
        optional = self._block.size if repeat.most is None else repeat.most - repeat.least
        if isinstance(inner, Word) and optional > 1:
            # The last word is a step of its own, as it may be the target.
            last = self.back(inner, rest)
            return np.maximum(rest, self._skip(self._mask(inner.condition), optional - 1, last))
        for _ in range(optional):
            longer = np.maximum(rest, self.back(inner, rest))
            if np.array_equal(longer, rest):
                break
            rest = longer
        return rest

    def _skip(self, mask: Bools, most: int, rest: Reach) -> Reach:
        """Up to `most` words of the mask, by optional jumps of 1, 2, 4 and so on."""
        run, length = mask, 1  # `run` marks where `length` such words in a row start.
        while most and run.any():
            self._count_step()
            if most < length:  # Start again for the remainder.
                run, length = mask, 1
            rest = np.maximum(rest, _ahead(rest, run, length))
            most -= length
            run, length = _ahead(run, run, length), 2 * length
        return rest


def find(pattern: Pattern, block: Block, tests: Mapping[Condition, Test], within: Test) -> Matches:
    """The longest match from each word, unless it lies inside one that starts earlier."""
    block = block.holding()
    walk = _Walk(block, tests, block.words() & within(block))
    reach = walk.back(pattern, walk.slots << walk.bits)
    stops = reach >> walk.bits
    starts = np.flatnonzero(stops > walk.slots)
    stops = stops[starts]
    if (stops[1:] <= stops[:-1]).any():
        outermost = np.append(True, stops[1:] > np.maximum.accumulate(stops)[:-1])
        starts, stops = starts[outermost], stops[outermost]
    starts = starts.astype(stops.dtype)
    marked = reach[starts] & (1 << walk.bits) - 1
    return Matches(starts, stops, np.where(marked, marked - 1, starts))
