"""A table of any length, some hundreds of rows at a time."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from corpora.formats import sentences
from corpora.formats.base import TAG_COLUMNS
from corpora.formats.columns.analyses import Style, style_of
from corpora.formats.columns.layout import Layout
from corpora.formats.columns.reading import Place, Words
from corpora.formats.columns.roles import HEADER_ROWS, TAG_ROLES
from corpora.formats.tables import SAMPLE_ROWS, Cells, Table
from corpora.formats.tag_fields import filled_among

# Few enough to stay in the processor's cache from reading to writing. The rows of a part's last,
# unfinished sentence are read again with the next part.
PART_ROWS = 500


class Part(NamedTuple):
    """Whole sentences, each with the rows before it. `words` and `rows` may go on beyond them."""

    words: Words
    rows: list[Cells]
    bounds: list[int]  # The word at which each sentence starts, and the next part.
    is_last: bool

    @property
    def size(self) -> int:
        """How many of the rows are its own."""
        return len(self.rows) if self.is_last else self.words.rows[self.bounds[-1] - 1] + 1


def merged(parts: Sequence[Part]) -> Part:
    """One of several that follow each other."""
    first, *others = parts
    if not others:
        return first
    rows = [row for part in parts[:-1] for row in part.rows[: part.size]] + parts[-1].rows
    bounds = first.bounds.copy()
    for part in others:
        bounds += [bounds[-1] + bound for bound in part.bounds[1:]]
    words = Words(first.words.table, first.words.layout, rows, first.words.place)
    return Part(words, rows, bounds, parts[-1].is_last)


class Parts:
    def __init__(self, table: Table, layout: Layout) -> None:
        self.table, self.layout = table, layout

    def batches(self, style: Style | None = None) -> Iterator[Words]:
        """Cut anywhere, for questions that the first of them nearly always settles."""
        rows, first = self.table.rows(), 0
        while batch := list(islice(rows, max(PART_ROWS, HEADER_ROWS))):
            yield Words(self.table, self.layout, batch, Place(first, style=style))
            first += len(batch)

    @cached_property
    def style(self) -> Style:
        tails: list[str] = []
        for words in self.batches() if "analyses" in self.layout.places else ():
            if len(tails := tails + words.first_tails()) >= SAMPLE_ROWS:
                break
        return style_of(tails[:SAMPLE_ROWS])

    @cached_property
    def has_ids(self) -> bool:
        may_have = not {"sentence", "number"}.isdisjoint(self.layout.places)
        return may_have and any(words.has_ids() for words in self.batches())

    @cached_property
    def _has_capitals(self) -> bool:
        return any(sentences.has_capitals(words.forms) for words in self.batches())

    def filled(self, wanted: Collection[str]) -> set[str]:
        roles = dict(zip(TAG_COLUMNS, TAG_ROLES, strict=True))
        if "analyses" not in self.layout.places:
            possible = [column for column in wanted if roles[column] in self.layout.places]
            return filled_among(possible, (set(words.tags) for words in self.batches()))
        offered = (words.offered_tags() for words in self.batches(self.style))
        return filled_among({self.style.column}.intersection(wanted), offered)

    def each(self, rule: str) -> Iterator[Part]:
        source, place = self.table.rows(), Place(style=self.style)
        splitter = sentences.Splitter(rule, lambda: self._has_capitals)
        blanks = rule != sentences.PUNCTUATION and not self.has_ids
        rows: list[Cells] = []
        while True:
            wanted = max(PART_ROWS, len(rows), 0 if place.row else HEADER_ROWS)
            rows = rows + (more := list(islice(source, wanted)))
            words, is_last = Words(self.table, self.layout, rows, place), len(more) < wanted
            marked = words.marked(blanks=blanks)
            bounds = splitter.bounds(words.forms, words.tags, marked, is_last)
            if is_last or bounds[-1]:
                yield (part := Part(words, rows, bounds, is_last))
                if is_last:
                    return
                rows, place = rows[part.size :], words.place_of(bounds[-1])
