"""Running a query, and putting its hits in order."""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from corpora.formats.base import clean
from corpora.models import Project
from corpora.search import keeping, language, matching, plain
from corpora.search.attributes import Attributes
from corpora.search.columns import Block, Copy
from corpora.search.matching import Matches
from corpora.search.patterns import Query, QueryError
from taggers.arrays import Ints, bounds_of, distinct

Order = Literal["text", "left", "right", "doubt"]

MAX_CHARACTERS = 10_000
CONTEXT_WORDS = 3
# Up to here it is quicker to pick the first hits than to sort them all.
EARLY_HITS = 5000


class Hit(NamedTuple):
    """Token ids."""

    tokens: list[int]
    target: int


def _context_keys(block: Block, nearest: Ints, step: int, ranks: Ints) -> Ints:
    """The ranks of the words from `nearest` on in one number. A sentence's edge ranks first."""
    forms, bits = block["form"], len(ranks).bit_length()
    keys, inside = np.zeros(len(nearest), np.int64), np.ones(len(nearest), bool)
    for distance in range(min(CONTEXT_WORDS, 63 // bits)):
        # The slot before the first is the last, and so the end of a sentence.
        rank = ranks.take(forms.take(nearest + step * distance, mode="wrap")) * inside
        keys, inside = keys << bits | rank, rank > 0
    return keys


class Results:
    """The hits as they were at the search, whatever changes afterwards."""

    def __init__(self, copy: Copy, matches: list[Matches], order: Order, measure: str) -> None:
        self._copy, self._matches, self._order, self._measure = copy, matches, order, measure
        self._firsts = bounds_of([len(found.starts) for found in matches])
        self.total, self.is_behind = int(self._firsts[-1]), copy.behind > 0

    def _block_keys(self, block: Block, found: Matches) -> Ints:
        if self._order == "doubt":
            return -block[self._measure].take(found.targets).astype(np.int16)
        if self._order == "left":
            return _context_keys(block, found.starts.astype(int) - 1, -1, self._copy.forms.ranks)
        return _context_keys(block, found.stops.astype(int), 1, self._copy.forms.ranks)

    @cached_property
    def _keys(self) -> Ints:
        return np.concatenate(list(map(self._block_keys, self._copy.blocks, self._matches)))

    @cached_property
    def _sorted(self) -> Ints:
        return np.argsort(self._keys, kind="stable")

    def _first(self, count: int) -> Ints:
        """At least so many hits' numbers, in order. Equal ones keep the order of the text."""
        if count > EARLY_HITS:
            return self._sorted
        last = np.partition(self._keys, count - 1)[count - 1]
        before = np.flatnonzero(self._keys < last)
        before = before[np.argsort(self._keys[before], kind="stable")]
        return np.concatenate([before, np.flatnonzero(self._keys == last)[:count]])

    def targets(self, column: str) -> Ints:
        """One of `columns.COLUMNS` for each hit's target, in the order of the text."""
        pairs = zip(self._copy.blocks, self._matches, strict=True)
        values = [block[column].take(found.targets) for block, found in pairs]
        return np.concatenate([np.empty(0, int), *values])

    def targets_by_block(self) -> Iterator[tuple[Block, Ints]]:
        """The blocks that have hits, with the distinct slots of their targets."""
        pairs = zip(self._copy.blocks, self._matches, strict=True)
        return ((block, distinct(found.targets)) for block, found in pairs if len(found.targets))

    def target_slots(self) -> Ints:
        pairs = zip(self._copy.starts, self._matches, strict=False)
        slots = (start + found.targets.astype(int) for start, found in pairs)
        return np.concatenate([np.empty(0, int), *slots])

    def commonest_forms(self, count: int) -> list[tuple[str, int]]:
        """The forms of the targets, each with its number of hits."""
        hits = np.bincount(self.targets("form"))
        first = np.argsort(-hits, kind="stable")[: min(count, np.count_nonzero(hits))]
        return [(self._copy.forms.words[form], int(hits[form])) for form in first.tolist()]

    def hits(self, start: int, stop: int) -> list[Hit]:
        start, stop = max(start, 0), min(stop, self.total)
        if start >= stop:
            return []
        numbers = np.arange(start, stop) if self._order == "text" else self._first(stop)[start:stop]
        owners = np.searchsorted(self._firsts, numbers, "right") - 1
        hits = {}
        for owner in set(owners.tolist()):
            ids, own = self._copy.blocks[owner]["id"], numbers[owners == owner]
            slots = (column[own - self._firsts[owner]].tolist() for column in self._matches[owner])
            for number, first, end, target in zip(own.tolist(), *slots, strict=True):
                hits[number] = Hit(ids[first:end].tolist(), int(ids[target]))
        return [hits[number] for number in numbers.tolist()]


def _parse(query: str) -> Query:
    parsed = language.parse(query)
    if not matching.conditions(parsed.pattern):
        raise QueryError("The query has no word. Use <s> [] for the first word of each sentence.")
    return parsed


def search(
    project: Project,
    query: str,
    *,
    doubtful: tuple[str, int],
    order: Order = "text",
    copy: Copy | None = None,
) -> Results:
    """An unchecked token is doubtful if its column `doubtful[0]` is above `doubtful[1]`.

    It searches the project's tokens as they are now, or else those of `copy`.
    """
    if len(query) > MAX_CHARACTERS:
        raise QueryError(f"A query can have at most {MAX_CHARACTERS:,} characters.")
    if not (query := clean(query)):
        raise QueryError('Type a word, or a pattern such as [lemma="house"].')
    parsed = None if plain.is_plain(query) else _parse(query)
    copy = copy or keeping.current(project)
    parsed = parsed or plain.parse(query, copy.forms)
    attributes = Attributes(project.pk, copy, doubtful)
    tests = {each: attributes.test(each) for each in matching.conditions(parsed.pattern)}
    within = attributes.test(parsed.within)
    matches = [matching.find(parsed.pattern, block, tests, within) for block in copy.blocks]
    return Results(copy, matches, order, doubtful[0])
