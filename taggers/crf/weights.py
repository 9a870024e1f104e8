"""Tables of weights: how they are laid out, looked up, shrunk and stored."""

from collections.abc import Iterable
from itertools import chain

import numpy as np

from taggers.arrays import Floats, Hashes, Ints, bounds_of, distinct, expand
from taggers.crf.features import FIRST_HINT_WEIGHTS, HINT_KINDS
from taggers.crf.kernels import Scratch, Weights
from taggers.hashing import Index
from taggers.model_file import Contents, Stored, damaged

# Features keep 32 bits of their hash: files shrink, and one lookup in 10,000 or so hits falsely.
_DROPPED_BITS = np.uint64(32)
# A row with this many weights is quicker to index than to scan, so it gets every unit...
_FULL_ROW_FROM = 24
# ...for the longest rows that fit in this many weights, which bounds memory with large tagsets.
_FULL_ROW_BUDGET = 6_000_000
# Trained weights are multiples of this, so that most fit in a byte and the smallest vanish.
_WEIGHT_STEP = 1 / 64
_SMALLEST_WEIGHT = 0.02


class Units:
    """The units of each of T tags, ragged; U in all."""

    def __init__(self, lengths: Ints, units: Ints) -> None:
        self.bounds = bounds_of(lengths).astype(np.uint32)
        self.units = units.astype(np.uint32)
        self.count = int(units.max()) + 1
        self.tags = len(lengths)

    @classmethod
    def of(cls, units: list[list[int]]) -> "Units":
        return cls(np.array(list(map(len, units))), np.array(list(chain(*units))))

    def spread(self, items: Ints, tags: Ints) -> tuple[Ints, Ints]:
        """Replace each pair of an item and a tag by pairs of the item and the tag's units."""
        owners, places = expand(self.bounds[tags], self.bounds[tags + 1])
        return items[owners], self.units[places]

    def scratch(self, longest_sentence: int = 0, width: int = 0) -> Scratch:
        return Scratch(
            all_tags=np.arange(self.tags, dtype=np.uint32),
            all_units=np.arange(self.count, dtype=np.uint32),
            unit_scores=np.zeros(self.count, np.float32),
            unit_gradient=np.zeros(self.count, np.float32),
            active=np.zeros(self.count, np.uint32),
            is_active=np.zeros(self.count, bool),
            tag_scores=np.zeros(self.tags, np.float32),
            tag_gradient=np.zeros(self.tags, np.float32),
            edges=np.empty((longest_sentence, width, width)),
            flow=np.empty((longest_sentence, width, width)),
            forward=np.empty((longest_sentence + 1, width)),
            backward=np.empty((longest_sentence + 1, width)),
            is_open=np.zeros((longest_sentence, width), bool),
        )

    def contents(self) -> Contents:
        return {"units.lengths": np.diff(self.bounds), "units.units": self.units}

    @classmethod
    def restore(cls, stored: Stored, tags: int) -> "Units":
        lengths = stored.integers("units.lengths", 2**31, tags, least=1)
        total = int(lengths.sum())
        return cls(lengths, stored.integers("units.units", total, total))


def short_keys(features: Hashes) -> Hashes:
    return features >> _DROPPED_BITS << _DROPPED_BITS


class Table:
    """Weights, and the row of each feature. Feature rows follow those that `Weights` reserves."""

    def __init__(self, units: Units, keys: Hashes) -> None:
        self.units = units
        self._index = Index(keys)
        self.empty_row = units.count
        self._row_count = units.count + 1 + len(keys)
        self.weights: Weights

    def rows(self, features: Hashes) -> Ints:
        """The row of each feature; the empty row for one that the table lacks."""
        return (self._index.find(short_keys(features)) + (self.empty_row + 1)).astype(np.uint32)

    def allocate(self, sightings: Iterable[tuple[Ints, Ints]]) -> None:
        """Make a zero weight wherever a row was seen with a tag, on each unit of the tag."""
        tags, width, cells = self.units.tags, self.units.count, []
        for seen_rows, seen_tags in sightings:
            pairs = distinct(seen_rows.astype(np.int64) * tags + seen_tags)
            pairs = pairs[pairs // tags != self.empty_row]
            rows, units = self.units.spread(pairs // tags, pairs % tags)
            cells.append(distinct(rows * width + units))
        rows, units = np.divmod(distinct(np.concatenate(cells)), width)
        self._lay_out(rows, units, np.zeros(len(rows)), FIRST_HINT_WEIGHTS)

    def _lay_out(self, rows: Ints, units: Ints, values: Floats, hints: Floats) -> None:
        """Set the weights from cells that are sorted by row."""
        width = self.units.count
        lengths = np.bincount(rows, minlength=self._row_count)
        full = np.flatnonzero(lengths >= min(_FULL_ROW_FROM, width // 2 + 1))
        full = full[np.argsort(-lengths[full], kind="stable")[: _FULL_ROW_BUDGET // width]]
        ranks = np.arange(len(rows)) - bounds_of(lengths)[rows]
        lengths[full] = width
        bounds = bounds_of(lengths)
        places = bounds[rows] + np.where(lengths[rows] == width, units, ranks)
        self.weights = Weights(
            bounds.astype(np.uint32),
            np.zeros(bounds[-1], np.uint32),
            np.zeros(bounds[-1], np.float32),
            hints.astype(np.float32),
            self.units.bounds,
            self.units.units,
        )
        self.weights.units[places] = units
        self.weights.values[places] = values

    def _cells(self, smallest: float) -> tuple[Ints, Ints, Floats]:
        """The row, unit and value of every weight of at least this size."""
        bounds = self.weights.bounds.astype(np.int64)
        places = np.flatnonzero(np.abs(self.weights.values) >= smallest)
        rows = np.searchsorted(bounds, places, side="right") - 1
        is_full = np.diff(bounds)[rows] == self.units.count
        units = np.where(is_full, places - bounds[rows], self.weights.units[places])
        return rows, units, self.weights.values[places]

    def shrunk(self) -> "Table":
        """The table as it is stored: rounded, and without what hardly counts."""
        rows, units, values = self._cells(_SMALLEST_WEIGHT)
        first = self.empty_row + 1
        kept = np.bincount(rows, minlength=self._row_count) > 0
        kept[:first] = True
        table = Table(self.units, self._index.keys[kept[first:]])
        values = np.round(values / _WEIGHT_STEP) * _WEIGHT_STEP
        table._lay_out((np.cumsum(kept) - 1)[rows], units, values, self.weights.hints)
        return table

    def contents(self, name: str) -> Contents:
        rows, units, values = self._cells(_WEIGHT_STEP / 2)
        keys = (self._index.keys >> _DROPPED_BITS).astype(np.int64)
        return {
            f"{name}.key_steps": np.diff(keys, prepend=0),
            f"{name}.lengths": np.bincount(rows, minlength=self._row_count),
            f"{name}.units": units,
            f"{name}.values": np.round(values / _WEIGHT_STEP).astype(np.int64),
            f"{name}.hints": self.weights.hints,
        }

    @classmethod
    def restore(cls, stored: Stored, name: str, units: Units) -> "Table":
        keys = np.cumsum(stored.integers(f"{name}.key_steps", 2**32))
        if len(keys) and keys[-1] >= 2**32:
            raise damaged(f"{name}.key_steps is out of range")
        table = cls(units, keys.astype(np.uint64) << _DROPPED_BITS)
        lengths = stored.integers(f"{name}.lengths", units.count + 1, table._row_count)
        cells = int(lengths.sum())
        cell_units = stored.integers(f"{name}.units", units.count, cells)
        values = stored.integers(f"{name}.values", 2**15, cells, least=-(2**15))
        rows = np.repeat(np.arange(len(lengths)), lengths)
        hints = stored.floats(f"{name}.hints", HINT_KINDS)
        table._lay_out(rows, cell_units, values * _WEIGHT_STEP, hints)
        return table
