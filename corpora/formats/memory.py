"""What keeps memory flat, however long a file is."""

import marshal
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from tempfile import SpooledTemporaryFile
from typing import Any, Generic, TypeVar, cast

import numpy as np

Value = TypeVar("Value")
# The words that make up nearly all of a text, in some ten megabytes.
_MOST_REMEMBERED = 50_000
# Of a piece that is passed on: enough that the work on each piece does not count.
_PIECE_CHARACTERS = 2**17
_SPOOLED_IN_MEMORY = 2**20


class _Memo(dict[Any, Any]):
    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function

    def __missing__(self, key: object) -> Any:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        value = self[key] = self._function(key)
        return value


def memo(function: Callable[[Any], Value]) -> Callable[[Any], Value]:
    """Quicker than `functools.lru_cache`, which packs the arguments of each call."""
    return _Memo(function).__getitem__


class Again(Generic[Value]):
    """Items that are made afresh each time that they are gone through."""

    def __init__(self, make: Callable[[], Iterable[Value]]) -> None:
        self._make = make

    def __iter__(self) -> Iterator[Value]:
        return iter(self._make())


def in_pieces(texts: Iterable[str]) -> Iterator[str]:
    """Short texts joined into longer ones."""
    held, size = [], 0
    for text in texts:
        held.append(text)
        if (size := size + len(text)) >= _PIECE_CHARACTERS:
            yield "".join(held)
            held, size = [], 0
    if size:
        yield "".join(held)


def utf8(texts: Iterable[str]) -> Iterator[bytes]:
    return map(str.encode, in_pieces(texts))


@contextmanager
def spooled(items: Iterable[Value]) -> Iterator[Again[Value]]:
    """Takes all items at once, into a temporary file. They must be of Python's plain types."""
    with SpooledTemporaryFile(_SPOOLED_IN_MEMORY) as file:
        offsets = array("q", [0])
        for item in items:
            offsets.append(offsets[-1] + file.write(marshal.dumps(cast(Any, item))))

        def read() -> Iterator[Value]:
            for start, end in pairwise(offsets):
                file.seek(start)
                yield marshal.loads(file.read(end - start))

        yield Again(read)


class Taken:
    """A set of ids, at eight bytes each. Once in millions of files, it takes a free id as taken."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._recent: set[int] = set()
        self._sorted = np.empty(0, np.int64).data
        for name in names:
            self.add(name)

    def add(self, name: str) -> None:
        self._recent.add(hash(name))
        if len(self._recent) >= _MOST_REMEMBERED:
            every = np.concatenate([self._sorted, np.fromiter(self._recent, np.int64)])
            every.sort()
            self._sorted, self._recent = every.data, set()

    def __contains__(self, name: str) -> bool:
        if (key := hash(name)) in self._recent:
            return True
        place = bisect_left(self._sorted, key)
        return place < len(self._sorted) and self._sorted[place] == key
