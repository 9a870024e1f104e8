"""What a check is. `known.CHECKS` lists them, and one contract suite tests them all."""

import sys
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache, partial
from typing import ClassVar, NamedTuple

import numpy as np

from annotator.review.outlook import outlook
from corpora import search
from corpora.models import Project
from corpora.search.columns import Block
from taggers.arrays import Bools, Ints

# Gives one of `search.columns.COLUMNS` for some slots.
Column = Callable[[str], Ints]
# About a million words, whose tokens are then found at once.
_INDEXED_BLOCKS = 16


class Objection(NamedTuple):
    token_id: int
    # The same on every run for the same complaint, so that a dismissed one stays dismissed.
    key: str
    message: str  # For the corrector.
    # A tag id and a lemma to offer instead.
    offer: tuple[int, str] | None = None


def _index(block: Block) -> tuple[Ints, Ints]:
    return (ids := block["id"]), np.argsort(ids, kind="stable")


class Scan:
    """A project's tokens at one moment, for all checks of a run. It takes no lock.

    A check goes through them by `copy.each`, and keeps only what it needs.
    """

    def __init__(self, project: Project, most: int = sys.maxsize) -> None:
        """No check will be asked for more objections than `most`."""
        self.project, self.copy, self.most = project, search.current(project), most
        # Of all slots, which is too much for a check.
        self.column = cache(self.copy.column)
        self._index = lru_cache(_INDEXED_BLOCKS)(_index)

    @cached_property
    def doubtful(self) -> tuple[str, int]:
        view = outlook(self.project)
        return view.measure, view.threshold

    @cached_property
    def _id_ranges(self) -> Ints:
        """[2, blocks] the lowest id in each, and one more than the highest."""
        ids = (block["id"] for block in self.copy.blocks)
        return np.array([(x[x > 0].min(), x.max() + 1) for x in ids], np.int64).reshape(-1, 2).T

    def slots(self, token_ids: Ints | Sequence[int]) -> Ints:
        """Where these tokens lie in the columns, or -1 for one that was not there."""
        wanted = np.asarray(token_ids, np.int64)
        order, slots = np.argsort(wanted), np.full(len(wanted), -1)
        firsts, ends = np.searchsorted(wanted, self._id_ranges, sorter=order)
        for number in np.flatnonzero(firsts < ends).tolist():
            ids, by_id = self._index(self.copy.blocks[number])
            near = order[firsts[number] : ends[number]]
            own = by_id[np.searchsorted(ids, wanted[near], sorter=by_id)]
            found = ids[own] == wanted[near]
            slots[near[found]] = self.copy.starts[number] + own[found]
        return slots

    def at(self, slots: Ints) -> Column:
        """The columns for these slots. Slot -1 is the empty one at the end."""
        return cache(partial(self.copy.at, slots=slots % max(1, self.copy.starts[-1])))

    def counted(self, test: Callable[[Block], Bools], *names: str) -> Counter[tuple[int, ...]]:
        """How often each row of these columns occurs in the slots that pass."""
        counts = Counter[tuple[int, ...]]()
        for _, block in self.copy.each():
            if len(slots := np.flatnonzero(test(block))):
                counts.update(zip(*(block[name][slots].tolist() for name in names), strict=True))
        return counts

    def search(self, query: str) -> search.Results:
        return search.search(self.project, query, doubtful=self.doubtful, copy=self.copy)


class Check(ABC):
    id: ClassVar[str]  # Stored with its findings.
    label: ClassVar[str]
    about: ClassVar[str]  # One sentence, for managers.
    page: ClassVar[str | None] = None  # The URL name of where it is set up.

    @abstractmethod
    def objections(self, scan: Scan) -> Iterable[Objection]:
        """All that it has against the scanned analyses. It changes no token.

        The likeliest errors come first, as only so many findings are open at a time.
        """

    def with_pauses(self, scan: Scan) -> Iterable[Objection | None]:
        """The objections, and None wherever other jobs may have a turn."""
        return self.objections(scan)


class LongCheck(Check):
    """One that can take many seconds in a large project."""

    @abstractmethod
    def with_pauses(self, scan: Scan) -> Iterable[Objection | None]: ...

    def objections(self, scan: Scan) -> Iterator[Objection]:
        return filter(None, self.with_pauses(scan))
