"""The lines of CoNLL-U, checked and by sentence."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from corpora.formats import decoding
from corpora.formats.base import (
    MAX_SENTENCE_WORDS,
    Blocks,
    FormatError,
    Passage,
    Sheet,
    clean_all,
)
from corpora.formats.sheets import (
    COLUMNS,
    FORM,
    ID,
    filled_if_same,
)

Rows = list[list[str]]
# The ID of the word with each index. No line has the last one.
_WORD_IDS = [*map(str, range(1, MAX_SENTENCE_WORDS + 1)), "\t"]
# Lines between sentences are passed on once there are this many, so that they cannot pile up.
_MOST_LOOSE_LINES = 1000

RANGE = re.compile(r"(\d+)-(\d+)")
_EMPTY_NODE = re.compile(r"\d+\.\d+")


def _is_word(cells: list[str], index: int, number: int) -> bool:
    """Check a line that has the word with this index, a range or an empty node."""
    if len(cells) < COLUMNS or "".join(cells[COLUMNS:]).strip():
        hint = " (columns are separated by tabs)" if len(cells) == 1 else ""
        raise FormatError(f"expected {COLUMNS} columns, found {len(cells)}{hint}", number)
    word_id = cells[ID].strip()
    if word_id == str(index + 1):
        if not cells[FORM].strip():
            raise FormatError("the FORM column is empty", number)
        if index == MAX_SENTENCE_WORDS:
            raise FormatError(f"a sentence may have at most {MAX_SENTENCE_WORDS:,} words", number)
        return True
    if RANGE.fullmatch(word_id) or _EMPTY_NODE.fullmatch(word_id):
        return False
    hint = " (is a blank line missing before this sentence?)" if word_id == "1" else ""
    raise FormatError(f"expected word ID {index + 1}, found {word_id[:20]!r}{hint}", number)


def column(rows: Rows, place: int) -> list[str]:
    return clean_all([cells[place].strip() for cells in rows])


def split(blocks: Blocks) -> Iterator[tuple[Sheet, Rows]]:
    """Every line of the text, checked, and the cells of the words."""
    _, lines, words = Sheet([], [], [])
    rows: Rows = []
    passed = 0
    for line in decoding.lines(blocks):
        cells = line.split("\t")
        # Nearly every line is a word as this test expects it, and needs no closer look.
        is_word = (
            len(cells) == COLUMNS and cells[ID] == _WORD_IDS[len(words)] and cells[FORM].strip()
        )
        if is_word or (
            line.lstrip()[:1] not in ("", "#")
            and _is_word(cells, len(words), passed + len(lines) + 1)
        ):
            rows.append(cells)
            words.append(len(lines))
            lines.append(line)
            continue
        lines.append(line)
        if line.isspace() if words else len(lines) >= _MOST_LOOSE_LINES:
            yield Sheet(column(rows, FORM), lines, words), rows
            rows, lines, words, passed = [], [], [], passed + len(lines)
    yield Sheet(column(rows, FORM), lines, words), rows


def sentences(blocks: Blocks) -> Iterator[tuple[Sheet, int, Rows]]:
    """Each sentence with all that precedes it, and its first line. The last has no words."""
    loose: list[str] = []
    first_line = 1
    for sheet, rows in split(blocks):
        if not sheet.words:
            loose += sheet.lines
            continue
        if loose:
            sheet = Sheet(sheet.forms, loose + sheet.lines, [len(loose) + i for i in sheet.words])
        yield sheet, first_line, rows
        loose, first_line = [], first_line + len(sheet.lines)
    yield Sheet([], loose, []), first_line, []


class Unread(NamedTuple):
    """The lines of a sentence and of all that precedes it, not yet taken apart."""

    lines: list[str]
    first_line: int
    locator: int

    def filled(self, passage: Passage) -> str | None:
        """If it is quick to see that it has just these words, as nearly every sentence does."""
        lines, first_line, _ = self
        words = [locator - first_line for locator in passage.locators]
        is_same = (
            words[-1] == len(lines) - 2
            and lines[-1].isspace()
            and lines[-2].startswith(f"{len(words)}\t")
            and len(set(words)) == len(words)
        )
        return filled_if_same(Sheet(passage.forms, lines, words), passage) if is_same else None


def unread(blocks: Blocks, rest: list[str]) -> Iterator[Unread]:
    """What follows the last sentence ends up in `rest`."""
    first_line, start = 1, None
    for line in decoding.lines(blocks):
        rest.append(line)
        if start is None:
            if line[0] != "#" and line.partition("\t")[0].strip() == "1":
                start = len(rest) - 1
        elif line.isspace():
            yield Unread(rest.copy(), first_line, first_line + start)
            first_line, start, rest[:] = first_line + len(rest), None, []
    if start is not None:
        yield Unread(rest.copy(), first_line, first_line + start)
        rest.clear()
