"""A token's candidate analyses, as they are stored: one a line, best first."""

import re
from collections.abc import Iterable
from typing import NamedTuple


class Analysis(NamedTuple):
    tag_id: int
    lemma: str
    percent: int | None  # None if another tagger gave no score.


def pack(analyses: Iterable[tuple[int, str, int | None]]) -> str:
    # No format lets a lemma hold a tab or a line feed.
    return "\n".join([f"{tag}\t{lemma}\t{'' if p is None else p}" for tag, lemma, p in analyses])


def unpack(packed: str) -> list[Analysis]:
    rows = (line.split("\t") for line in packed.split("\n") if line)
    return [Analysis(int(tag), lemma, int(p) if p else None) for tag, lemma, p in rows]


def tags_in(packed: Iterable[str]) -> set[int]:
    return set(map(int, set(re.findall(r"^\d+", "\n".join(packed), re.MULTILINE))))
