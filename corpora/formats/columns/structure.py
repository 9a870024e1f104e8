"""The rows between words, when sentences are split and joined and documents are deleted."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile

from corpora.formats.base import Cut
from corpora.formats.columns.markup import BLANK, COMMENT, SENTENCE, Mark
from corpora.formats.columns.reading import Words
from corpora.formats.tables import Row

_BOUNDARY = [("close", SENTENCE), ("open", SENTENCE)]


class Structure:
    def __init__(self, words: Words) -> None:
        self._words, self._marks = words, words.marks
        self.has_glue = any(mark.is_glue() for mark in words.marks.values())
        self.elements: list[tuple[int, int]] = []  # The rows on which each opens and closes.
        opened: list[tuple[str, int]] = []
        for row, mark in words.marks.items():
            if mark.kind == "open":
                opened.append((mark.name, row))
            elif mark.kind == "close":
                # CWB lets elements overlap, and never nests two of one name.
                recent = range(len(opened) - 1, max(len(opened) - 50, -1), -1)
                if (i := next((i for i in recent if opened[i][0] == mark.name), None)) is not None:
                    self.elements.append((opened.pop(i)[1], row))

    @cached_property
    def _innermost(self) -> list[str]:
        """For each word, the smallest element that holds both it and the word before it."""
        names, index_at = [""] * len(self._words.rows), self._words.index_at
        for start, end in sorted(self.elements):
            inside = range(index_at(start) + 1, index_at(end))
            names[inside.start : inside.stop] = [self._marks[start].name] * len(inside)
        return names

    @cached_property
    def _uses_blanks(self) -> bool:
        between = (w for w, mark in self._words.placed_marks() if mark is BLANK)
        return not self._words.has_ids() or any(0 < w < len(self._words.rows) for w in between)

    @cached_property
    def _sentence_rows(self) -> tuple[list[int], list[int]]:
        spans = sorted(span for span in self.elements if self._marks[span[0]].name == SENTENCE)
        return [start for start, _ in spans], [end for _, end in spans]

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
        if cut.kind == "split_word":
            return None
        tags = self._tags(cut.right) if cut.left != cut.right else []
        if cut.kind == "split_sentence":
            row = self._words.rows[cut.right]
            if not self._in_sentence(row) or [tag[:2] for tag in tags] == _BOUNDARY:
                return None
            around = self._around(row) if cut.left == cut.right else self._innermost[cut.right]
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

    def _around(self, row: int) -> str:
        return self._marks[max(start for start, end in self.elements if start < row < end)].name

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

    def dropped(self, deleted: Sequence[bool], first_row: int) -> set[int]:
        """The rows without words that go with deleted words. Elements stay whole."""
        rows, index_at = set[int](), self._words.index_at
        for word in (word for word, gone in enumerate(deleted) if gone):
            after = self.gap(word + 1) if word + 1 < len(deleted) else ()
            rows.update(
                row for row in after if self._marks[row] is BLANK or self._marks[row].is_glue()
            )
            rows.update(
                row
                for row in self.gap(word)
                if row >= first_row and self._marks[row].kind in ("comment", "empty")
            )
        for start, end in self.elements:
            inside = deleted[index_at(start) : index_at(end)]
            if inside and all(inside):
                rows.update(row for row in range(start, end + 1) if row in self._marks)
        return rows
