"""Array types, and operations on ragged arrays."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import count
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Hashes = NDArray[np.uint64]
Objects = NDArray[np.object_]
_Item = TypeVar("_Item")

_Key = TypeVar("_Key", bound=Hashable)


def intern(items: Iterable[_Key]) -> tuple[list[_Key], Ints]:
    """The distinct items in order of appearance, and each item's place among them."""
    places: defaultdict[_Key, int] = defaultdict(count().__next__)
    ids = np.fromiter(map(places.__getitem__, items), np.int64)
    return list(places), ids


def bounds_of(lengths: Ints | list[int]) -> Ints:
    """Where consecutive runs of these lengths [R] start, and where the last one ends: [R + 1]."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    bounds[1:] = np.cumsum(lengths)
    return bounds


def expand(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Every index in the ranges [R], in order: the range that it is in, and the index."""
    lengths = ends.astype(np.int64) - starts
    owners = np.repeat(np.arange(len(starts)), lengths)
    return owners, np.arange(len(owners)) + (starts - bounds_of(lengths)[:-1])[owners]


def run_bounds(values: Ints) -> Ints:
    """The bounds [R + 1] of the runs of equal values."""
    is_bound = np.ones(len(values) + 1, bool)
    is_bound[1:-1] = values[1:] != values[:-1]
    return np.flatnonzero(is_bound)


def ranks_in_runs(values: Ints) -> Ints:
    """For each value, how many equal ones come directly before it."""
    bounds = run_bounds(values)
    return np.arange(len(values)) - np.repeat(bounds[:-1], np.diff(bounds))


def sum_pairs(first: Ints, second: Ints, amounts: Ints | Floats) -> tuple[Ints, Ints, Floats]:
    """The distinct pairs of ids with their summed amounts, by `first` and then largest first."""
    width = int(second.max(initial=0)) + 1
    pairs, places = unique(first.astype(np.int64) * width + second)
    sums = np.bincount(places, amounts).astype(np.float64)
    order = np.lexsort((-sums, pairs // width))
    return pairs[order] // width, pairs[order] % width, sums[order]


def distinct(values: Ints) -> Ints:
    """The distinct values, sorted. Several times quicker than `np.unique`, which hashes."""
    values = np.sort(values, axis=None)
    return values[run_bounds(values)[:-1]]


def unique(values: Ints) -> tuple[Ints, Ints]:
    """The distinct values, and each value's place among them. None may be negative.

    Sorting them with their places packed in is several times quicker than `np.unique` is.
    """
    bits = len(values).bit_length()
    if int(values.max(initial=0)).bit_length() + bits > 62:
        return np.unique(values, return_inverse=True)
    packed = np.sort(values << bits | np.arange(len(values)))
    values, is_first = packed >> bits, np.ones(len(values), bool)
    is_first[1:] = values[1:] != values[:-1]
    places = np.empty(len(values), np.int64)
    places[packed & (2**bits - 1)] = np.cumsum(is_first) - 1
    return values[is_first], places


def evenly(items: Sequence[_Item], count: int) -> list[_Item]:
    """So many of them, spread from the first on."""
    return [items[i * len(items) // count] for i in range(count)]


def batches(
    items: Iterable[_Item], size: Callable[[_Item], int], full: int
) -> Iterator[list[_Item]]:
    """Each ends once its sizes add up to `full`. There is at least one, even of nothing."""
    batch: list[_Item] = []
    held = 0
    for item in items:
        if held >= full:
            yield batch
            batch, held = [], 0
        batch.append(item)
        held += size(item)
    yield batch


def slices(items: Sequence[_Item], size: int) -> list[Sequence[_Item]]:
    """Runs of this many items, and a shorter last one. None of nothing."""
    return [items[first : first + size] for first in range(0, len(items), size)]
