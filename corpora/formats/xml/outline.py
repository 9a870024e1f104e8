"""Passages by document and by paragraph, for writing a new file."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby
from operator import itemgetter
from typing import NamedTuple

from corpora.formats.base import Passage

Group = tuple[Passage, Iterator[Passage]]  # The first, and all. Go through them before the next.


def _grouped(passages: Iterable[Passage], starts: Callable[[Passage], bool]) -> Iterator[Group]:
    number = 0
    for _, group in groupby((((number := number + starts(p)), p) for p in passages), itemgetter(0)):
        own = map(itemgetter(1), group)
        yield (first := next(own)), chain([first], own)


def documents(passages: Iterable[Passage]) -> Iterator[Group]:
    return _grouped(passages, lambda passage: passage.starts_document is not None)


def paragraphs(passages: Iterable[Passage]) -> Iterator[Group]:
    return _grouped(passages, lambda passage: passage.starts_paragraph)


class Survey(NamedTuple):
    documents: int
    tags: set[str | None]


def survey(passages: Iterable[Passage]) -> Survey:
    count, tags = 0, set[str | None]()
    for passage in passages:
        count += not count or passage.starts_document is not None
        tags.update(passage.tags)
    return Survey(count, tags)
