"""A token's candidate analyses, as they are stored: one a line, best first."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from taggers.arrays import Ints

# A percentage with the end of a line, and then with the end of a word's lines. No text has a NUL.
_ENDINGS = np.array([f"\t{p}{end}" for end in "\n\0" for p in range(101)], object)


class Analysis(NamedTuple):
    tag_id: int
    lemma: str
    percent: int | None  # None if another tagger gave no score.


def pack(analyses: Iterable[tuple[int, str, int | None]]) -> str:
    # No format lets a lemma hold a tab or a line feed.
    return "\n".join([f"{tag}\t{lemma}\t{'' if p is None else p}" for tag, lemma, p in analyses])


def pack_all(counts: Ints, tag_ids: Sequence[int], lemmas: list[str], percents: Ints) -> list[str]:
    """`pack` for N words at once, with `counts` [N] of the R analyses each, and none without."""
    endings = percents.copy()
    endings[np.cumsum(counts) - 1] += len(_ENDINGS) // 2
    starts = {tag_id: f"{tag_id}\t" for tag_id in set(tag_ids)}
    parts = [""] * (3 * len(lemmas))
    parts[0::3], parts[1::3] = map(starts.__getitem__, tag_ids), lemmas
    parts[2::3] = _ENDINGS[endings].tolist()
    return "".join(parts).split("\0")[:-1]


def unpack(packed: str) -> list[Analysis]:
    rows = (line.split("\t") for line in packed.split("\n") if line)
    return [Analysis(int(tag), lemma, int(p) if p else None) for tag, lemma, p in rows]


def tags_in(packed: Iterable[str]) -> set[int]:
    return set(map(int, set(re.findall(r"^\d+", "\n".join(packed), re.MULTILINE))))
