"""Putting an element around text that may start and end inside other elements."""

from collections.abc import Callable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from corpora.formats.xml.tree import Tree


class Span(NamedTuple):
    """Bytes of the file that start and end directly inside `owner`."""

    start: int
    end: int
    owner: int


def _merged(spans: Sequence[Span]) -> list[Span]:
    groups = ((owner, list(group)) for owner, group in groupby(spans, attrgetter("owner")))
    return [Span(group[0].start, group[-1].end, owner) for owner, group in groups]


def cover(
    tree: Tree, spans: Sequence[Span], floor: int, ceiling: int, may_hold: Callable[[int], bool]
) -> list[Span]:
    """As few spans as hold these, by taking in whole elements between `floor` and `ceiling`.

    An element is put around each, and `@part` tells that they belong together.
    """
    merged = _merged(spans)
    while len(merged) > 1:
        owners = [span.owner for span in merged]
        # Inner elements come later in the file, and must be taken in first.
        for owner in sorted(set(owners), reverse=True):
            is_whole = sum(tree.holds(owner, other) for other in owners) == 1
            is_free = floor <= tree.start[owner] and tree.end[owner] <= ceiling
            if is_whole and is_free and may_hold(owner):
                whole = Span(tree.start[owner], tree.end[owner], tree.parent[owner])
                merged[owners.index(owner)] = whole
                merged = _merged(merged)
                break
        else:
            break
    return merged


def parts(count: int) -> list[str | None]:
    return [None] if count == 1 else ["I", *["M"] * (count - 2), "F"]
