"""A token's candidate analyses, as they are stored: one a line, best first."""

from collections.abc import Iterable
from typing import NamedTuple


class Analysis(NamedTuple):
    tag_id: int
    lemma: str
    percent: int


def pack(analyses: Iterable[tuple[int, str, int]]) -> str:
    # No format lets a lemma hold a tab or a line feed.
    return "\n".join([f"{tag_id}\t{lemma}\t{percent}" for tag_id, lemma, percent in analyses])


def unpack(packed: str) -> list[Analysis]:
    rows = (line.split("\t") for line in packed.split("\n") if line)
    return [Analysis(int(tag_id), lemma, int(percent)) for tag_id, lemma, percent in rows]
