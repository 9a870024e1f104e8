"""Counts and doubt histograms over tokens, so that no page has to count tokens."""

import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.int64]

# Probabilities are stored as whole numbers up to this, which keeps running sums exact.
CERTAIN = 10_000
# The thresholds that can be set: steps of 0.001 up to 0.1, then of 0.01.
# Bin i holds the values above EDGES[i - 1] up to EDGES[i]; bin 0 holds zero.
EDGES: Counts = np.concatenate([np.arange(0, 1000, 10), np.arange(1000, CERTAIN + 1, 100)])

DOUBTS = ("doubt", "tag_doubt", "lemma_doubt")
MEASURES = (*DOUBTS, "rival")
# The token columns that a tally is made from.
COLUMNS = ("state", *MEASURES)

_STATES = 3
_SHAPE = (len(MEASURES), len(EDGES), 1 + len(DOUBTS))


class Tally:
    """Tokens by state, and a histogram [measure, bin, (tokens, *summed doubts)].

    The histogram covers the tokens that are tagged and unchecked.
    """

    def __init__(self, numbers: Counts | None = None) -> None:
        self.numbers = np.zeros(_STATES + np.prod(_SHAPE), np.int64) if numbers is None else numbers
        self.states = self.numbers[:_STATES]
        self.histogram = self.numbers[_STATES:].reshape(_SHAPE)

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]] | NDArray[np.integer]) -> "Tally":
        """Count tokens given as rows of COLUMNS."""
        tally, table = cls(), np.array(rows, np.int64).reshape(-1, len(COLUMNS))
        tally.states += np.bincount(table[:, 0], minlength=_STATES)
        measures = table[(table[:, 0] == 0) & (table[:, 1] > 0), 1:]
        amounts = np.column_stack([np.ones(len(measures), np.int64), measures[:, : len(DOUBTS)]])
        for histogram, values in zip(tally.histogram, measures.T, strict=True):
            np.add.at(histogram, np.searchsorted(EDGES, values), amounts)
        return tally

    @classmethod
    def of_unchecked(cls, measures: Sequence[Sequence[int]] | NDArray[np.integer]) -> "Tally":
        """The same from rows of MEASURES."""
        table = np.array(measures, np.int64).reshape(-1, len(MEASURES))
        return cls.of(np.insert(table, 0, 0, axis=1))

    @classmethod
    def unpack(cls, packed: bytes) -> "Tally":
        return cls(np.frombuffer(zlib.decompress(packed), "<i8")) if packed else cls()

    def pack(self) -> bytes:
        return zlib.compress(self.numbers.astype("<i8").tobytes(), 1)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.numbers + other.numbers)

    def __sub__(self, other: "Tally") -> "Tally":
        return Tally(self.numbers - other.numbers)

    def tokens_by_bin(self, measure: str) -> Counts:
        return self.histogram[MEASURES.index(measure), :, 0]

    def errors_by_bin(self, measure: str, doubt: str) -> NDArray[np.float64]:
        """The errors that `doubt` predicts among the tokens in each bin of `measure`."""
        return self.histogram[MEASURES.index(measure), :, 1 + DOUBTS.index(doubt)] / CERTAIN

    def above(self, measure: str, threshold: int) -> int:
        return int(self.tokens_by_bin(measure)[threshold < EDGES].sum())

    @property
    def words(self) -> int:
        return int(self.states.sum())

    @property
    def gold(self) -> int:
        return int(self.states[1])

    @property
    def decided(self) -> int:
        return int(self.states[2])

    @property
    def unchecked(self) -> int:
        """Tokens that carry the machine's analysis."""
        return int(self.tokens_by_bin("doubt").sum())

    @property
    def untagged(self) -> int:
        return int(self.states[0]) - self.unchecked
