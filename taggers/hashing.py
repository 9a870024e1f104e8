"""Stable 64-bit hashes of strings and their pieces, a whole array at a time.

Model files depend on these values: a change here needs a new format version.
"""

from collections.abc import Callable, Sequence

import numpy as np

from taggers.arrays import Bools, Hashes, Ints, bounds_of
from taggers.compiling import compiled
from taggers.model_file import Stored, damaged

# Both are odd, so multiplying by them modulo 2**64 loses nothing and can be undone.
_BASE = 0x9E3779B97F4A7C15
_MIXER = np.uint64(0xBF58476D1CE4E5B9)
_INVERSE_BASE = pow(_BASE, -1, 2**64)
# Stored keys keep 32 bits of their hash: files shrink, and one lookup in 10,000 or so hits falsely.
_DROPPED_BITS = np.uint64(32)


def short_keys(hashes: Hashes) -> Hashes:
    return hashes >> _DROPPED_BITS << _DROPPED_BITS


def key_steps(keys: Hashes) -> Ints:
    """Sorted short keys as they are stored."""
    return np.diff(keys >> _DROPPED_BITS, prepend=np.uint64(0)).astype(np.int64)


def stored_keys(stored: Stored, name: str, length: int | None = None) -> Hashes:
    keys = np.cumsum(stored.integers(name, 2**32, length))
    if len(keys) and keys[-1] >= 2**32:
        raise damaged(f"{name} is out of range")
    return keys.astype(np.uint64) << _DROPPED_BITS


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


def translate(codes: Ints, change: Callable[[int], int]) -> Ints:
    """Change every code point, with one call for each distinct one."""
    table = np.bincount(codes).astype(np.uint32)
    used = np.flatnonzero(table)
    table[used] = list(map(change, used.tolist()))
    return table[codes]


@compiled
def _accumulate(codes: Ints, sums: Hashes, inverses: Hashes) -> None:
    """The hash of each prefix of the text, and what undoes the power of the base after it."""
    power, sums[0], inverses[0] = np.uint64(_BASE), 0, _INVERSE_BASE
    for i, code in enumerate(codes):
        sums[i + 1] = sums[i] + np.uint64(code + 1) * power
        inverses[i + 1] = inverses[i] * np.uint64(_INVERSE_BASE)
        power *= np.uint64(_BASE)


class Pieces:
    """Polynomial hashes of V strings. Equal pieces hash alike, wherever they stand."""

    def __init__(self, strings: Sequence[str], plain: Callable[[int], int] | None = None) -> None:
        """`plain` replaces each code point, before hashing."""
        bounds = bounds_of(np.fromiter(map(len, strings), np.int64, len(strings)))
        self.codes = np.frombuffer("".join(strings).encode("utf-32-le", "surrogatepass"), "<u4")
        self.codes = translate(self.codes, plain) if plain else self.codes
        self._sums, self._inverses = np.empty((2, len(self.codes) + 1), np.uint64)
        _accumulate(self.codes.copy(), self._sums, self._inverses)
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
        bits = max(len(keys), 1).bit_length() + 1
        self.keys, self._padded = keys, np.append(keys, np.zeros(2, np.uint64))
        self._shift = np.uint64(64 - bits)
        buckets = (keys >> self._shift).astype(np.int64)
        self._directory = bounds_of(np.bincount(buckets, minlength=2**bits)).astype(np.int32)

    def find(self, queries: Hashes) -> Ints:
        """The place of each query among the keys, or -1, in the shape of `queries`."""
        places = np.empty(queries.size, np.int32)
        _find(self._padded, self._directory, self._shift, queries.ravel(), places)
        return places.reshape(queries.shape)


@compiled
def _find(keys: Hashes, directory: Ints, shift: np.uint64, queries: Hashes, places: Ints) -> None:
    for i in range(len(queries)):
        bucket = np.int64(queries[i] >> shift)
        place, end = directory[bucket], directory[bucket + 1]
        # Few buckets hold more than two keys, so this loop's branch is well predicted.
        while end - place > 2 and keys[place + 1] < queries[i]:
            place += 1
        place += keys[place] < queries[i]
        places[i] = place if (keys[place] == queries[i]) & (place < end) else -1
