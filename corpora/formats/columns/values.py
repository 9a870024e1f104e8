"""From cells to what they mean."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import groupby

from corpora.formats.base import one_line
from corpora.formats.columns import markup
from corpora.formats.columns.layout import VERTICAL, Layout
from corpora.formats.memory import memo
from taggers.tags import NOTHING, SEPARATOR

_unescaped = memo(lambda cell: one_line(markup.unescaped(cell)))
_one_line = memo(one_line)


def cleaner(layout: Layout) -> Callable[[str], str]:
    """From a cell to its value. Equal values share their memory."""
    return _unescaped if layout.preset == VERTICAL else _one_line


@cache
def joiner(clean: Callable[[str], str]) -> Callable[[tuple[str, ...]], str | None]:
    """From the cells of the tag columns to a tag."""

    def tag_of(cells: tuple[str, ...]) -> str | None:
        values = list(map(clean, cells))
        return SEPARATOR.join(values) if any(values) else None

    return memo(tag_of)


def changes_in(values: Sequence[str], last: str) -> list[int]:
    """Where a value differs from the last one. Empty cells continue what stands above them."""
    changes, place = [], 0
    for value, run in groupby(values):
        if value not in ("", last):
            changes.append(place)
            last = value
        place += len(list(run))
    return changes


def score_of(cell: str) -> float | None:
    if cell in ("", NOTHING):
        return None
    if not 0 <= (score := float(cell.replace(",", "."))) <= 1:
        raise ValueError
    return score
