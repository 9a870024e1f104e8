"""Passages by document and by paragraph, for writing a new file."""

from collections.abc import Callable, Iterable

from corpora.formats.base import Passage


def _grouped(passages: Iterable[Passage], starts: Callable[[Passage], bool]) -> list[list[Passage]]:
    groups: list[list[Passage]] = []
    for passage in passages:
        if starts(passage) or not groups:
            groups.append([])
        groups[-1].append(passage)
    return groups


def documents(passages: Iterable[Passage]) -> list[list[Passage]]:
    return _grouped(passages, lambda passage: passage.starts_document is not None)


def paragraphs(passages: Iterable[Passage]) -> list[list[Passage]]:
    return _grouped(passages, lambda passage: passage.starts_paragraph)
