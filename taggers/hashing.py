"""Stable 64-bit hashes of strings and their pieces, a whole array at a time.

Model files depend on these values: a change here needs a new format version.
"""

from collections.abc import Sequence

import numpy as np

from taggers.arrays import Bools, Hashes, Ints, bounds_of
from taggers.compiling import compiled

# Both are odd, so multiplying by them modulo 2**64 loses nothing and can be undone.
_BASE = 0x9E3779B97F4A7C15
_MIXER = np.uint64(0xBF58476D1CE4E5B9)
_INVERSE_BASE = pow(_BASE, -1, 2**64)


def combine(salt: int, *columns: Ints | Bools) -> Hashes:
    """One well-mixed hash of the salt and the columns, which broadcast together."""
    mixed = np.array([(salt + 1) * _BASE % 2**64], np.uint64)
    for column in columns:
        mixed = (mixed + column.astype(np.uint64, copy=False)) * _MIXER
        mixed ^= mixed >> np.uint64(29)
    return mixed


def _powers(base: int, count: int) -> Hashes:
    return np.full(count, base, np.uint64).cumprod(dtype=np.uint64)


def join(first: Hashes, first_lengths: Ints, second: Hashes) -> Hashes:
    """From the hashes that `Pieces` gives two strings, the one that it gives them joined."""
    powers = _powers(_BASE, int(first_lengths.max(initial=0)) + 1) * np.uint64(_INVERSE_BASE)
    return first + powers[first_lengths] * second


class Pieces:
    """Polynomial hashes of V strings. Equal pieces hash alike, wherever they stand."""

    def __init__(self, strings: Sequence[str]) -> None:
        bounds = bounds_of(list(map(len, strings)))
        text = "".join(strings).encode("utf-32-le", "surrogatepass")
        codes = np.frombuffer(text, "<u4").astype(np.uint64) + np.uint64(1)
        self._sums = np.zeros(len(codes) + 1, np.uint64)
        self._sums[1:] = np.cumsum(codes * _powers(_BASE, len(codes)))
        self._inverses = _powers(_INVERSE_BASE, len(codes) + 1)
        self._starts, self._ends = bounds[:-1, None], bounds[1:, None]
        self.lengths = np.diff(bounds)
        self.whole = self._between(bounds[:-1], bounds[1:])

    def prefixes(self, lengths: Ints) -> Hashes:
        """[V, K] for lengths [K] or [V, K], which are clipped to each string's own."""
        return self._between(self._starts, self._starts + self._clip(lengths))

    def suffixes(self, lengths: Ints) -> Hashes:
        """[V, K] for lengths [K] or [V, K], which are clipped to each string's own."""
        return self._between(self._ends - self._clip(lengths), self._ends)

    def cut(self, strings: Ints, starts: Ints, ends: Ints) -> Hashes:
        """[R] for the pieces `starts:ends` of these `strings`, which they must lie within."""
        offsets = self._starts[strings, 0]
        return self._between(offsets + starts, offsets + ends)

    def _clip(self, lengths: Ints) -> Ints:
        return np.clip(lengths, 0, self.lengths[:, None])

    def _between(self, starts: Ints, ends: Ints) -> Hashes:
        return (self._sums[ends] - self._sums[starts]) * self._inverses[starts]


class Index:
    """Finds hashes in a sorted array in constant time, through a directory of their top bits."""

    def __init__(self, keys: Hashes) -> None:
        bits = max(len(keys), 1).bit_length()
        self.keys = keys
        self._shift = np.uint64(64 - bits)
        buckets = (keys >> self._shift).astype(np.int64)
        self._directory = bounds_of(np.bincount(buckets, minlength=2**bits)).astype(np.int32)

    def find(self, queries: Hashes) -> Ints:
        """The place of each query among the keys, or -1, in the shape of `queries`."""
        places = np.empty(queries.size, np.int32)
        _find(self.keys, self._directory, self._shift, queries.ravel(), places)
        return places.reshape(queries.shape)


@compiled
def _find(keys: Hashes, directory: Ints, shift: np.uint64, queries: Hashes, places: Ints) -> None:
    for i in range(len(queries)):
        bucket = np.int64(queries[i] >> shift)
        places[i] = -1
        for place in range(directory[bucket], directory[bucket + 1]):
            if keys[place] == queries[i]:
                places[i] = place
