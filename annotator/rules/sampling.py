"""The part of a large project on which rules and classes are tried."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from django.db.models import Q

from annotator.checks.standing import Standing
from corpora import search
from corpora.storing import CHUNK_WORDS
from taggers.arrays import Ints, bounds_of, evenly, slices

# Of each of a sample's two parts: for a page, and for a job.
PAGE_WORDS, JOB_WORDS = 150_000, 500_000
# SQLite refuses a condition with a thousand parts.
_RANGES_A_QUERY = 200
_MOST_RANGES = 1000


class Sample(NamedTuple):
    copy: search.Copy
    # The chunks that were taken evenly, which stand for the unchecked text. None if it has all.
    even: set[int] | None = None
    scale: float = 1  # How many unchecked words each of theirs stands for.


def sample(copy: search.Copy, words: int) -> Sample:
    """So many words taken evenly, and as many from where the checked ones are, by their number."""
    if (slots := copy.starts[-1]) <= 2 * words:
        return Sample(copy)
    ids = np.array([pk for block in copy.blocks for pk in block.pieces])
    counts: list[list[Ints]] = [[], []]
    for _, block in copy.each():
        for found, marked in zip(counts, (Standing.checked(block), block.words()), strict=True):
            found.append(np.add.reduceat(marked, bounds_of(block.sizes)[:-1], dtype=np.int32))
    checked, sizes = map(np.concatenate, counts)
    wanted, unchecked = max(1, len(ids) * words // slots), sizes - checked
    even = evenly(plain := np.flatnonzero(unchecked).tolist(), min(wanted, len(plain)))
    rich = np.flatnonzero(checked)
    if len(rich) > wanted:
        rich = np.searchsorted(checked.cumsum(), np.linspace(1, checked.sum(), wanted))
    taken = ids[sorted({*even, *rich.tolist()})].tolist()
    part = replace(copy, pieces={pk: copy.pieces[pk] for pk in taken})
    return Sample(part, set(ids[even].tolist()), unchecked.sum() / max(1, unchecked[even].sum()))


def covering(token_ids: Ints) -> Iterator[Q]:
    """Conditions for a few queries that find the rows about these tokens, and some others."""
    if not len(ids := np.sort(token_ids)):
        return
    gaps = np.diff(ids)
    cuts = np.flatnonzero(gaps > CHUNK_WORDS)
    cuts = np.sort(cuts[np.argsort(gaps[cuts])[-_MOST_RANGES:]])
    firsts, lasts = ids[np.append(0, cuts + 1)].tolist(), ids[np.append(cuts, -1)].tolist()
    ranges = [
        Q(token__gte=first, token__lte=last) for first, last in zip(firsts, lasts, strict=True)
    ]
    yield from (Q(*some, _connector=Q.OR) for some in slices(ranges, _RANGES_A_QUERY))
