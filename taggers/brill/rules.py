"""What a rule is, and which words of a text it changes."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from taggers.arrays import Ints
from taggers.member import Options
from taggers.tags import parts
from taggers.tagset import Tagset

# The values of a place that is no word: just outside the sentence, and further off. Every array
# that such a place can index ends in these two, so that each finds itself.
EDGE, NOTHING = -1, -2
_OUTSIDE = (NOTHING, EDGE)


class Condition(NamedTuple):
    """Looks at a column of the words `first` to `last` places away. One of them must fit."""

    column: str
    first: int
    last: int


Template = tuple[Condition, ...]


def templates(text: str) -> list[Template]:
    """From the likes of `class:1, word tag:-3:-1`, where a bare column is the word's own."""

    def condition(name: str, *at: str) -> Condition:
        return Condition(name, int(at[0]), int(at[-1])) if at else Condition(name, 0, 0)

    return [tuple(condition(*x.split(":")) for x in each.split()) for each in text.split(",")]


class Move(NamedTuple):
    """From one tag to another. A `swap` exchanges the parts in which they differ, in any tag."""

    source: int
    target: int
    swap: bool


class Rule(NamedTuple):
    move: Move
    template: Template
    values: tuple[int, ...]  # one for each condition


class Moves:
    """Where moves take the T tags of a tagset."""

    def __init__(self, tagset: Tagset) -> None:
        self.tagset, self._parts = tagset, [frozenset(parts(tag)) for tag in tagset.tags]
        self._by_parts = {has: tag for tag, has in enumerate(self._parts)}
        self._targets: dict[Move, Ints] = {}
        self._swaps: dict[object, Move] = {}

    def difference(self, move: Move) -> tuple[frozenset[str], frozenset[str]]:
        """The parts that it takes, and those that it gives."""
        before, after = self._parts[move.source], self._parts[move.target]
        return before - after, after - before

    def swap(self, move: Move) -> Move:
        """The swap that does the same to its source. Equal swaps are the same move."""
        return self._swaps.setdefault(self.difference(move), move._replace(swap=True))

    def targets(self, move: Move) -> Ints:
        """[T + 2] negative for a tag that it leaves alone."""
        if move not in self._targets:
            targets = np.full(len(self._parts) + len(_OUTSIDE), -1, np.int32)
            taken, given = self.difference(move)
            for tag, has in enumerate(self._parts if move.swap else ()):
                if taken <= has and not given & has:
                    targets[tag] = self._by_parts.get(has - taken | given, -1)
            targets[move.source] = move.target
            self._targets[move] = targets
        return self._targets[move]

    @cached_property
    def part_names(self) -> list[str]:
        """Of parts that belong to the very same tags, only the first."""
        owners: dict[str, list[int]] = {}
        for number, tag in enumerate(self.tagset.tags):
            for part in dict.fromkeys(parts(tag)):
                owners.setdefault(part, []).append(number)
        return list({tuple(tags): part for part, tags in reversed(owners.items())}.values())

    @cached_property
    def columns(self) -> dict[str, Ints]:
        """[T + 2, W] the values of the columns that follow a word's tag."""
        count, numbers = len(self._parts), {part: n for n, part in enumerate(self.part_names)}
        owned = [sorted(numbers[part] for part in has if part in numbers) for has in self._parts]
        table = np.full((count + len(_OUTSIDE), max(1, *map(len, owned))), NOTHING)
        for row, own in zip(table, owned, strict=False):
            row[: len(own)] = own
        return {
            "tag": np.append(np.arange(count), _OUTSIDE)[:, None],
            "class": np.append(self.tagset.classes[:count], _OUTSIDE)[:, None],
            "part": table,
        }


class Scene:
    """N words with their present `tags`, in sentences that start at `bounds` [S + 1].

    `columns` [N] hold numbers, or NOTHING. With `options`, a word gets no other tag than those.
    """

    def __init__(
        self,
        moves: Moves,
        bounds: Ints,
        tags: Ints,
        columns: Mapping[str, Ints],
        options: Options | None = None,
    ) -> None:
        self.moves, self.tags = moves, np.append(tags.astype(np.int64), _OUTSIDE)
        self._columns = {name: np.append(column, _OUTSIDE) for name, column in columns.items()}
        self._starts, self._ends = (
            np.repeat(x, np.diff(bounds)) for x in (bounds[:-1], bounds[1:])
        )
        self._near: dict[tuple[int, int], Ints] = {}
        self._options = None
        if options:
            self._options = np.where(options.in_use(), options.candidates.astype(np.int32), -1)

    def _neighbours(self, first: int, last: int) -> Ints:
        """[N, last - first + 1]"""
        if (first, last) not in self._near:
            places = np.arange(len(self._starts))[:, None] + np.arange(first, last + 1)
            inside = (places >= self._starts[:, None]) & (places < self._ends[:, None])
            outside = EDGE if abs(first) == abs(last) == 1 else NOTHING
            self._near[first, last] = np.where(inside, places, outside)
        return self._near[first, last]

    def values(self, condition: Condition, places: Ints) -> Ints:
        """[P, W] all that the condition can find for the words at `places` [P]."""
        near = self._neighbours(condition.first, condition.last).take(places, axis=0)
        if condition.column in self._columns:
            return self._columns[condition.column][near]
        table = self.moves.columns[condition.column]
        found = table.take(self.tags[near], axis=0)
        return found.reshape(len(places), near.shape[1] * table.shape[1])

    def open_to(self, places: Ints, tags: Ints) -> tuple[Ints, Ints]:
        """Those of the places [P] whose words may have these tags [P], with the tags."""
        if self._options is None:
            return places, tags
        may = (self._options[places] == tags[:, None]).any(axis=1)
        return places[may], tags[may]

    def movable(self, move: Move) -> Ints:
        if move.swap:
            return np.flatnonzero((self.moves.targets(move) >= 0)[self.tags])
        return np.flatnonzero(self.tags == move.source)

    def changes(self, rule: Rule) -> tuple[Ints, Ints]:
        """The places of the words that the rule changes, and their new tags."""
        places = self.movable(rule.move)
        for condition, value in zip(rule.template, rule.values, strict=True):
            if not len(places):
                return places, places
            places = places[(self.values(condition, places) == value).any(axis=1)]
        return self.open_to(places, self.moves.targets(rule.move)[self.tags[places]])
