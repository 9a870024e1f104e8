"""A project's tokens as columns of integers, in the order of the text.

After each sentence comes one slot that is no word, so that no match can run into the next.
"""

import copy
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from corpora.search.vocabulary import Vocabulary
from corpora.tally import MEASURES
from taggers.arrays import Bools, Ints, bounds_of

# Zero means none, also in the slot after a sentence. The measures are zero on checked tokens.
COLUMNS = {
    "id": "<i8",
    "form": "<i4",
    "multiword": "<i4",
    "lemma": "<i4",
    "tag": "<i4",
    "person": "<i4",
    **dict.fromkeys(MEASURES, "<u2"),
    "state": "u1",
    "bond": "u1",
}
VOCABULARY_OF = {"form": "forms", "multiword": "forms", "lemma": "lemmas"}
# How a word is bound to the next one. Zero is for the slot after a sentence.
SPACED, TOUCHING, IN_MULTIWORD = 1, 2, 3
# Two positions in a block fit in 32 bits, and its working arrays in the processor's cache.
BLOCK_SLOTS = 2**16 - 1

Columns = Mapping[str, Ints]


class Piece(NamedTuple):
    """Where one chunk lies in some columns."""

    revision: int
    document: int
    columns: Columns
    start: int
    stop: int


class Block:
    """Whole chunks in a row. `block[column]` puts their slots together."""

    def __init__(self, pieces: Mapping[int, Piece]) -> None:
        self.pieces = pieces
        self.documents = np.array([piece.document for piece in pieces.values()])
        self.sizes = np.array([piece.stop - piece.start for piece in pieces.values()])
        self.size = int(self.sizes.sum())
        self._held: dict[str, Ints] | None = None
        self._runs: list[tuple[Columns, int, int]] = []
        for _, _, columns, start, stop in pieces.values():
            if self._runs and self._runs[-1][0] is columns and self._runs[-1][2] == start:
                start = self._runs.pop()[1]
            self._runs.append((columns, start, stop))

    def with_pieces(self, pieces: Mapping[int, Piece]) -> "Block":
        if self.pieces.keys().isdisjoint(pieces.keys()):
            return self
        return Block({key: pieces.get(key, old) for key, old in self.pieces.items()})

    def __getitem__(self, name: str) -> Ints:
        held = {} if self._held is None else self._held
        if name not in held:
            runs = [columns[name][start:stop] for columns, start, stop in self._runs]
            held[name] = runs[0] if len(runs) == 1 else np.concatenate(runs)
        return held[name]

    __call__ = __getitem__  # So it can stand wherever a function gives columns.

    def holding(self) -> "Block":
        """A short-lived twin that puts each column together only once."""
        twin = copy.copy(self)
        twin._held = {}
        return twin

    def words(self) -> Bools:
        return self["bond"].astype(bool)


@dataclass(frozen=True, eq=False)
class Copy:
    """Never changes, so a search keeps the one that it started with."""

    pieces: Mapping[int, Piece] = field(default_factory=dict)  # By chunk id.
    forms: Vocabulary = field(default_factory=Vocabulary)
    lemmas: Vocabulary = field(default_factory=Vocabulary)
    # The id of the newest decision that it has been compared with.
    last_decision: int = 0
    # The chunks that were left stale or missing, for lack of time.
    behind: int = 0
    # Those read from the database since it came from its files.
    reads: int = 0
    in_order: bool = True

    @cached_property
    def blocks(self) -> list[Block]:
        groups: list[dict[int, Piece]] = []
        room = 0
        for key, piece in self.pieces.items():
            if size := piece.stop - piece.start:
                if size > room:
                    groups.append({})
                    room = BLOCK_SLOTS
                groups[-1][key] = piece
                room -= size
        return [Block(group) for group in groups]

    def with_pieces(self, pieces: Mapping[int, Piece], **fields: Any) -> "Copy":
        """With these in place of the chunks that it has, or after them."""
        changed = replace(self, pieces={**self.pieces, **pieces}, **fields)
        if "blocks" in vars(self) and all(
            (old := self.pieces.get(key)) and old.stop - old.start == new.stop - new.start
            for key, new in pieces.items()
        ):
            vars(changed)["blocks"] = [block.with_pieces(pieces) for block in self.blocks]
        return changed

    @cached_property
    def starts(self) -> Ints:
        """Each block's first slot, and then the number of slots."""
        return bounds_of([block.size for block in self.blocks])

    def where(self, test: Callable[[Block], Bools]) -> Bools:
        """For all slots. Block by block is several times as quick as on whole columns."""
        return np.concatenate([np.empty(0, bool), *map(test, self.blocks)])

    def each(self) -> Iterator[tuple[int, Block]]:
        """The blocks with their first slots, for work whose memory must not grow with the text."""
        return zip(self.starts.tolist(), map(Block.holding, self.blocks), strict=False)

    def picked(self, test: Callable[[Block], Bools], *names: str) -> list[Ints]:
        """These columns, of the slots that pass."""
        parts = [[np.empty(0, COLUMNS[name])] for name in names]
        for _, block in self.each():
            if len(slots := np.flatnonzero(test(block))):
                for name, part in zip(names, parts, strict=True):
                    part.append(block[name].take(slots))
        return list(map(np.concatenate, parts))

    def at(self, name: str, slots: Ints) -> Ints:
        """`column(name)[slots]`, without putting the column together."""
        order, values = np.argsort(slots, kind="stable"), np.zeros(len(slots), COLUMNS[name])
        cuts = np.searchsorted(slots[order], self.starts)
        for block, start, first, last in zip(
            self.blocks, self.starts, cuts, cuts[1:], strict=False
        ):
            if first < last:
                values[order[first:last]] = block[name].take(slots[order[first:last]] - start)
        return values

    def column(self, name: str) -> Ints:
        """Of all slots, in the order of the text."""
        return np.concatenate([np.empty(0, COLUMNS[name]), *(block[name] for block in self.blocks)])
