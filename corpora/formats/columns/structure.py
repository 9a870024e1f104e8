"""The rows between words, when sentences are split and joined and documents are deleted."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from corpora.formats.base import Cut
from corpora.formats.columns.markup import BLANK, COMMENT, SENTENCE, Mark
from corpora.formats.columns.reading import Words
from corpora.formats.tables import Row

_BOUNDARY = [("close", SENTENCE), ("open", SENTENCE)]


# CWB lets elements overlap, and never nests two of one name. So few are open at a time.
_MOST_OPEN = 50


class Element(NamedTuple):
    """The rows on which it opens and closes, and the words between them."""

    start: int
    end: int
    name: str
    first_word: int
    end_word: int

    def moved(self, rows: int, words: int) -> "Element":
        start, end, name, first, last = self
        return Element(start + rows, end + rows, name, first + words, last + words)


def elements(words: Words, size: int, opened: list[Element]) -> Iterator[Element]:
    """Those that close in the first `size` rows, placed in the whole table. Keeps `opened` true."""
    for row, (word, mark) in zip(words.marks, words.placed_marks(), strict=True):
        if row >= size:
            return
        row, word = row + words.place.row, word + words.place.word
        if mark.kind == "open":
            opened.append(Element(row, row, mark.name, word, word))
            del opened[: -(_MOST_OPEN**2)]
        elif mark.kind == "close":
            recent = range(len(opened) - 1, max(len(opened) - _MOST_OPEN, -1), -1)
            if (i := next((i for i in recent if opened[i].name == mark.name), None)) is not None:
                start, _, name, first, _ = opened.pop(i)
                yield Element(start, row, name, first, word)


class Structure:
    def __init__(
        self,
        words: Words,
        long: Iterable[Element] = (),
        has_glue: bool = False,
        blanks: bool = True,
    ) -> None:
        """The table has these `long` elements, and may mark glue, and sentences by empty rows."""
        self._words, self._marks, self._long = words, words.marks, long
        self.has_glue, self._uses_blanks = has_glue, blanks

    @cached_property
    def _elements(self) -> list[Element]:
        place, size = self._words.place, self._words.size
        long = (e for e in self._long if e.end >= place.row and e.start < place.row + size)
        return sorted(
            e.moved(-place.row, -place.word) for e in {*long, *elements(self._words, size, [])}
        )

    @cached_property
    def _sentence_rows(self) -> tuple[list[int], list[int]]:
        spans = [element for element in self._elements if element.name == SENTENCE]
        return [span.start for span in spans], [span.end for span in spans]

    def _in_sentence(self, row: int) -> bool:
        starts, ends = self._sentence_rows
        before = bisect_left(starts, row)
        return before > 0 and row < ends[before - 1]

    def gap(self, word: int) -> range:
        """The rows between this word and the one before it."""
        return range(self._words.rows[word - 1] + 1 if word else 0, self._words.rows[word])

    def _tags(self, word: int) -> list[Mark]:
        marks = (self._marks[row] for row in self.gap(word))
        return [mark for mark in marks if mark.name and not mark.is_glue()]

    def objection(self, cut: Cut) -> str | None:
        tags = self._tags(cut.right) if cut.left != cut.right else []
        if cut.kind == "split_sentence":
            row = self._words.rows[cut.right]
            if not self._in_sentence(row) or [tag[:2] for tag in tags] == _BOUNDARY:
                return None
            around = self._around(cut.right - (cut.left != cut.right), cut.right)
            return None if around == SENTENCE else f"The file has <{around}> around this place."
        if cut.kind == "join_sentences" and not any(tag.name == SENTENCE for tag in tags):
            tags = [tag for tag in tags if tag.name in ("p", "text", "doc")]
        if tags and [tag[:2] for tag in tags] != _BOUNDARY:
            name = next((tag.name for tag in tags if tag.name != SENTENCE), SENTENCE)
            return f"In the file, <{name}> starts or ends between these words."
        if cut.left != cut.right and cut.right in self._paragraphs:
            return "In the file, a paragraph starts between these words."
        return None

    @cached_property
    def _paragraphs(self) -> set[int]:
        return self._words.paragraphs()

    def _around(self, left: int, right: int) -> str:
        """The smallest element that holds both words."""
        holding = (
            e for e in reversed(self._elements) if e.first_word <= left <= right < e.end_word
        )
        return next((element.name for element in holding), "")

    def boundary(self, word: int) -> list[Row]:
        """New rows that end a sentence at this word."""
        if self._in_sentence(self._words.rows[word]):
            return [Row(None, [f"</{SENTENCE}>"]), Row(None, [f"<{SENTENCE}>"])]
        return [Row(None, [""])] if self._uses_blanks else []

    def glue(self, space: bool) -> list[Row]:
        return [Row(None, ["<g/>"])] if self.has_glue and not space else []

    def split(self, gap: list[Row], word: int) -> list[Row]:
        def closes(row: Row) -> bool:
            return row.source is None or self._marks[row.source].kind in ("close", "empty")

        ended = len(list(takewhile(closes, gap)))
        return [*gap[:ended], *self.boundary(word), *gap[ended:]]

    def joined(self, gap: list[Row]) -> list[Row]:
        marks = [COMMENT if row.source is None else self._marks[row.source] for row in gap]
        return [r for r, m in zip(gap, marks, strict=True) if m is not BLANK and m.name != SENTENCE]

    def spaced(self, gap: list[Row], space: bool) -> list[Row]:
        """With `<g/>` if and only if no space stands here."""
        glued = [row for row in gap if row.source is not None and self._marks[row.source].is_glue()]
        if bool(glued) != space:
            return gap
        return [*self.glue(space), *(row for row in gap if row not in glued)]

    def dropped(self, is_deleted: Callable[[int, int], bool], first_row: int) -> set[int]:
        """The rows without words that go with deleted words. Elements stay whole."""
        rows = set()
        for row, (word, mark) in zip(self._marks, self._words.placed_marks(), strict=True):
            if word == len(self._words.forms) or row < first_row:
                continue
            if (mark is BLANK or mark.is_glue()) and is_deleted(word - 1, word - 1):
                rows.add(row)
            if mark.kind in ("comment", "empty") and is_deleted(word, word):
                rows.add(row)
        for start, end, _, first, stop in self._elements:
            if first < stop and is_deleted(first, stop - 1):
                inside = range(max(start, 0), min(end + 1, self._words.size))
                rows.update(filter(self._marks.__contains__, inside))
        return rows
