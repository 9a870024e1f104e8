"""Tables of weights: how they are laid out, looked up, shrunk and stored."""

from collections.abc import Iterable

import numpy as np

from taggers.arrays import Floats, Hashes, Ints, bounds_of, distinct
from taggers.crf.kernels import LARGEST_SCORE, Scratch, Weights, score_units
from taggers.forms import FIRST_HINT_WEIGHTS, HINT_KINDS
from taggers.hashing import Index, key_steps, short_keys, stored_keys
from taggers.matrices import add_rows
from taggers.model_file import Contents, Stored
from taggers.tagset import Tagset

# A row with this many weights is quicker to index than to scan, so it gets every unit...
_FULL_ROW_FROM = 24
# ...for the longest rows that fit in this many weights, which bounds memory with large tagsets.
_FULL_ROW_BUDGET = 6_000_000
# Trained weights are multiples of this, so that most fit in a byte and the smallest vanish.
_WEIGHT_STEP = 1 / 64
_SMALLEST_WEIGHT = 0.02
# With more tags, a table of all their pairs would take too much memory.
_MOST_TAGS_FOR_MOVES = 2000


class Table:
    """Weights, and the row of each feature. Feature rows follow those that `Weights` reserves."""

    def __init__(self, tagset: Tagset, keys: Hashes) -> None:
        self.tagset, self.units = tagset, tagset.units
        self.keys, self._index = keys, Index(keys)
        self.empty_row = self.units.count
        self._row_count = self.units.count + 1 + len(keys)
        self.weights: Weights

    def rows(self, features: Hashes) -> Ints:
        """The row of each feature; the empty row for one that the table lacks."""
        return (self._index.find(short_keys(features)) + (self.empty_row + 1)).view(np.uint32)

    def tag_scores(self, rows: Ints) -> Floats:
        """[T, N] the sum of each word's `rows` [N, F] for every tag."""
        units = self.units
        by_unit = np.zeros((len(rows), units.count), np.float32)
        score_units(self.weights, rows, np.arange(units.count, dtype=np.uint32), by_unit)
        scores = np.zeros((units.tags, len(rows)), np.float32)
        add_rows(by_unit.T.copy(), units.units, scores, units.owners)
        return scores

    def fix_moves(self) -> None:
        """Speed up tagging, once the weights are final."""
        units = self.units
        if units.tags <= _MOST_TAGS_FOR_MOVES and units.count <= 3 * _MOST_TAGS_FOR_MOVES:
            by_unit = self.tag_scores(np.arange(units.count, dtype=np.uint32).reshape(-1, 1))
            moves = np.zeros((units.tags, units.tags), np.float32)
            add_rows(by_unit.T.copy(), units.units, moves, units.owners)
            moves = np.exp(np.clip(moves, -LARGEST_SCORE, LARGEST_SCORE))
            self.weights = self.weights._replace(moves=moves)

    def scratch(self, longest_sentence: int = 0, width: int = 0) -> Scratch:
        tags, units = self.units.tags, self.units.count
        return Scratch(
            all_tags=np.arange(tags, dtype=np.uint32),
            all_units=np.arange(units, dtype=np.uint32),
            unit_scores=np.zeros(units, np.float32),
            unit_gradient=np.zeros(units, np.float32),
            active=np.zeros(units, np.uint32),
            is_active=np.zeros(units, bool),
            tag_scores=np.zeros(tags, np.float32),
            tag_gradient=np.zeros(tags, np.float32),
            edges=np.empty((longest_sentence, width, width)),
            flow=np.empty((longest_sentence, width, width)),
            forward=np.empty((longest_sentence + 1, width)),
            backward=np.empty((longest_sentence + 1, width)),
            is_open=np.zeros((longest_sentence, width), bool),
        )

    def allocate(self, sightings: Iterable[tuple[Ints, Ints]], old: "Table | None" = None) -> None:
        """Make a weight wherever a row was seen with a tag, on each unit of the tag.

        Weights are zero, or those of `old`, whose keys and tags must all be here.
        """
        tags, width, found = self.units.tags, self.units.count, []
        for seen_rows, seen_tags in sightings:
            pairs = distinct(seen_rows.astype(np.int64) * tags + seen_tags)
            pairs = pairs[pairs // tags != self.empty_row]
            rows, units = self.units.spread(pairs // tags, pairs % tags)
            found.append(distinct(rows * width + units))
        kept, kept_values = self._inherited(old) if old else (found[0][:0], np.zeros(0))
        cells = distinct(np.concatenate([*found, kept]))
        del found
        values = np.zeros(len(cells), np.float32)
        values[np.searchsorted(cells, kept)] = kept_values
        hints = old.weights.hints if old else FIRST_HINT_WEIGHTS
        self._lay_out(cells // width, cells % width, values, hints)

    def _inherited(self, old: "Table") -> tuple[Ints, Floats]:
        heirs = self.tagset.heirs(old.tagset)
        new_rows = np.concatenate([heirs, [self.empty_row], self.rows(old.keys)])
        rows, units, values = old._cells(_WEIGHT_STEP / 2)
        return new_rows[rows] * self.units.count + heirs[units], values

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
            np.zeros((0, 0), np.float32),
        )
        self.weights.units[places] = units
        self.weights.values[places] = values

    def _cells(self, smallest: float) -> tuple[Ints, Ints, Floats]:
        """The row, unit and value of every weight of at least this size."""
        bounds = self.weights.bounds.astype(np.int64)
        places = np.flatnonzero(np.abs(self.weights.values) >= smallest)
        rows = np.repeat(np.arange(self._row_count, dtype=np.int32), np.diff(bounds))[places]
        is_full = np.diff(bounds)[rows] == self.units.count
        units = np.where(is_full, places - bounds[rows], self.weights.units[places])
        return rows, units, self.weights.values[places]

    def shrunk(self) -> "Table":
        """The table as it is stored: rounded, and without what hardly counts."""
        rows, units, values = self._cells(_SMALLEST_WEIGHT)
        first = self.empty_row + 1
        kept = np.bincount(rows, minlength=self._row_count) > 0
        kept[:first] = True
        table = Table(self.tagset, self.keys[kept[first:]])
        values = np.round(values / _WEIGHT_STEP) * _WEIGHT_STEP
        table._lay_out((np.cumsum(kept) - 1)[rows], units, values, self.weights.hints)
        return table

    def contents(self, name: str) -> Contents:
        rows, units, values = self._cells(_WEIGHT_STEP / 2)
        return {
            f"{name}.key_steps": key_steps(self.keys),
            f"{name}.lengths": np.bincount(rows, minlength=self._row_count),
            f"{name}.units": units,
            f"{name}.values": np.round(values / _WEIGHT_STEP).astype(np.int64),
            f"{name}.hints": self.weights.hints,
        }

    @classmethod
    def restore(cls, stored: Stored, name: str, tagset: Tagset) -> "Table":
        table, units = cls(tagset, stored_keys(stored, f"{name}.key_steps")), tagset.units
        lengths = stored.integers(f"{name}.lengths", units.count + 1, table._row_count)
        cells = int(lengths.sum())
        cell_units = stored.integers(f"{name}.units", units.count, cells)
        values = stored.integers(f"{name}.values", 2**15, cells, least=-(2**15))
        rows = np.repeat(np.arange(len(lengths)), lengths)
        hints = stored.floats(f"{name}.hints", HINT_KINDS)
        table._lay_out(rows, cell_units, values * _WEIGHT_STEP, hints)
        return table
