"""CoNLL-U. A word's locator is its line number."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from operator import itemgetter
from sys import intern
from typing import NamedTuple

from corpora.formats import decoding
from corpora.formats.base import (
    MAX_SENTENCE_WORDS,
    TAG_COLUMNS,
    Blocks,
    Format,
    FormatError,
    Passage,
    Passages,
    Sheet,
    clean,
    clean_all,
)
from corpora.formats.conllu_edits import SENT_ID, rebuilt
from corpora.formats.memory import Taken
from corpora.formats.runs import stretches
from corpora.formats.sheets import (
    COLUMNS,
    DEPREL,
    FORM,
    ID,
    LEMMA,
    MISC,
    NO_SPACE,
    UPOS,
    filled,
    render,
)
from corpora.formats.tag_fields import filled_among
from taggers.sentence import Multiword, spaced_inside
from taggers.tags import NOTHING, SEPARATOR
from taggers.tokeniser import Tokeniser

Rows = list[list[str]]
_TAG_CELLS = itemgetter(*range(UPOS, UPOS + len(TAG_COLUMNS)))
# The ID of the word with each index. No line has the last one.
_WORD_IDS = [*map(str, range(1, MAX_SENTENCE_WORDS + 1)), "\t"]
# Lines between sentences are passed on once there are this many, so that they cannot pile up.
_MOST_LOOSE_LINES = 1000

_RANGE = re.compile(r"(\d+)-(\d+)")
_EMPTY_NODE = re.compile(r"\d+\.\d+")
_BOUNDARY = re.compile(r"#\s*new(doc|par)\b(?:\s+id\s*=(.*))?")
_SENT_IDS = re.compile(r"#[^\S\n]*sent_id[^\S\n]*=(.*)")
_METADATA = re.compile(r"#\s*meta::([^=]+)=(.*)")
_FIRST_LINE = re.compile(r"(?:1|1-\d+|0\.1)(?:\t[^\t]*){9}")
# Frog too writes ten columns, with a confidence where CoNLL-U has features.
_FROG_TAG = re.compile(r"\)\t\d[.,]\d")
_CELL = r"\t[^\t\n]*"
_TAG_OF_WORD = re.compile(rf"\n[^\S\t\n]*\d+[^\S\t\n]*{_CELL}{_CELL}\t([^\t\n]*{_CELL}{_CELL})")
_PLAIN_MISC = rf"(?:_|{NO_SPACE})?[ \t]*(?:\n|$)"
_EXTRAS = {
    "the dependency trees": rf"\n\d+(?:{_CELL}){{5}}\t\d",
    "the enhanced dependencies": rf"\n\d+(?:{_CELL}){{7}}\t\d",
    "empty nodes": r"\n\d+\.\d+\t",
    "what MISC holds besides spacing": rf"\n[\d-]+(?:{_CELL}){{8}}\t(?!{_PLAIN_MISC})",
    "sentence ids": r"\n#\s*sent_id\b",
    "comments": r"\n#(?!\s*(?:sent_id\b|text\s*=|newdoc\b|newpar\b|meta::))",
}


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
    if _RANGE.fullmatch(word_id) or _EMPTY_NODE.fullmatch(word_id):
        return False
    hint = " (is a blank line missing before this sentence?)" if word_id == "1" else ""
    raise FormatError(f"expected word ID {index + 1}, found {word_id[:20]!r}{hint}", number)


def _column(rows: Rows, place: int) -> list[str]:
    return clean_all([cells[place].strip() for cells in rows])


def _split(blocks: Blocks) -> Iterator[tuple[Sheet, Rows]]:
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
            yield Sheet(_column(rows, FORM), lines, words), rows
            rows, lines, words, passed = [], [], [], passed + len(lines)
    yield Sheet(_column(rows, FORM), lines, words), rows


def sheets(blocks: Blocks) -> Iterator[Sheet]:
    return (sheet for sheet, _ in _split(blocks))


def _sentences(blocks: Blocks) -> Iterator[tuple[Sheet, int, Rows]]:
    """Each sentence with all that precedes it, and its first line. The last has no words."""
    loose: list[str] = []
    first_line = 1
    for sheet, rows in _split(blocks):
        if not sheet.words:
            loose += sheet.lines
            continue
        if loose:
            sheet = Sheet(sheet.forms, loose + sheet.lines, [len(loose) + i for i in sheet.words])
        yield sheet, first_line, rows
        loose, first_line = [], first_line + len(sheet.lines)
    yield Sheet([], loose, []), first_line, []


def _passage(sheet: Sheet, first_line: int, rows: Rows) -> Passage:
    return Passage(  # Equal strings share their memory.
        forms=list(map(intern, sheet.forms)),
        tags=list(map(intern, map(SEPARATOR.join, map(_TAG_CELLS, rows)))),
        lemmas=[
            intern(lemma) if lemma and (lemma != NOTHING or form == NOTHING) else None
            for form, lemma in zip(sheet.forms, _column(rows, LEMMA), strict=True)
        ],
        spaces=[NO_SPACE not in cells[MISC] for cells in rows],
        locators=[first_line + index for index in sheet.words],
    )


def _add_multiword(passage: Passage, start: int, end: int, cells: list[str]) -> None:
    """A range that does not fit its sentence is kept in the file, and otherwise ignored."""
    taken = passage.multiwords[-1].end if passage.multiwords else 0
    if taken <= start < end - 1 < len(passage.forms) and (form := clean(cells[FORM])):
        passage.multiwords.append(Multiword(start, end, form))
        passage.spaces[start : end - 1] = spaced_inside(form, passage.forms[start:end])
        passage.spaces[end - 1] &= NO_SPACE not in cells[MISC]


def _metadata(blocks: Blocks) -> Iterator[dict[str, str]]:
    """What stands before the first `# newdoc`, and after each. Any sentence may add to it."""
    metadata: dict[str, str] = {}
    for text in decoding.whole_lines(blocks):
        for line in text.split("\n") if "meta::" in text or "newdoc" in text else ():
            if "#" not in line:
                continue
            if (boundary := _BOUNDARY.match(line.strip())) and boundary[1] == "doc":
                yield metadata
                metadata = {}
            elif item := _METADATA.match(line.strip()):
                metadata[clean(item[1])] = clean(item[2])
    yield metadata


def _passages(blocks: Blocks, metadata: Iterator[dict[str, str]]) -> Iterator[Passage]:
    is_first = True
    for sheet, first_line, rows in _sentences(blocks):
        if not sheet.words:
            return
        passage = _passage(sheet, first_line, rows)
        if is_first:
            passage.metadata = next(metadata)
        start = sheet.words[0]
        others = sheet.lines[:start]
        if len(sheet.lines) - start > len(sheet.words) + 1 or not sheet.lines[-1].isspace():
            words = set(sheet.words)
            others = [line for index, line in enumerate(sheet.lines) if index not in words]
        for line in map(str.strip, others):
            if boundary := _BOUNDARY.match(line):
                passage.starts_paragraph = True
                if boundary[1] == "doc":
                    passage.starts_document = clean(boundary[2] or "")
                    passage.metadata = (passage.metadata if is_first else {}) | next(metadata)
            elif span := _RANGE.match(line):
                cells = (line + "\t" * COLUMNS).split("\t")
                _add_multiword(passage, int(span[1][:9]) - 1, int(span[2][:9]), cells)
        is_first = False
        yield passage


def _sentence_ids(blocks: Blocks) -> Taken:
    texts = decoding.whole_lines(blocks)
    return Taken(name.strip() for text in texts for name in _SENT_IDS.findall(text))


class Parsed(NamedTuple):
    """A sentence as a parser leaves it."""

    sent_id: str
    first_line: int
    sheet: Sheet
    relations: list[str]  # Each word's DEPREL.


class Conllu(decoding.TextFile):
    def parsed(self) -> Iterator[Parsed]:
        for sheet, first_line, rows in _sentences(self.blocks()):
            if sheet.words:
                ids = filter(None, map(SENT_ID.match, sheet.lines[: sheet.words[0]]))
                sent_id = next((clean(match[1]) for match in ids), "")
                yield Parsed(sent_id, first_line, sheet, _column(rows, DEPREL))

    def read(self, tokeniser: Tokeniser) -> Iterator[Passage]:
        return _passages(self.blocks(), _metadata(self.blocks(aside=True)))

    def filled(self, wanted: Collection[str]) -> set[str]:
        texts = decoding.whole_lines(self.blocks())
        return filled_among(wanted, (set(_TAG_OF_WORD.findall(text)) for text in texts))

    def patched(self, passages: Iterable[Passage]) -> Iterator[str]:
        ids, rest = cache(lambda: _sentence_ids(self.blocks(aside=True))), list[str]()

        def sentences() -> Iterator[tuple[Sheet, list[int]]]:
            for sheet, first_line, _ in _sentences(self.blocks()):
                if sheet.words:
                    yield sheet, [first_line + index for index in sheet.words]
                else:
                    rest.extend(sheet.lines)

        for found, new in stretches(sentences(), lambda sentence: sentence[1][0], passages):
            old = [sheet for sheet, _ in found]
            if new[0].deleted:
                yield from (line for s in old for line in s.lines if line.startswith("# global."))
            elif len(old) == len(new) == 1 and (found[0][1], old[0].forms) == (
                new[0].locators,
                new[0].forms,
            ):
                yield filled(old[0], new[0])
            else:
                locators = [locator for _, some in found for locator in some]
                yield from map(filled, rebuilt(old, locators, new, ids), new)
        yield from rest

    def write(self, passages: Passages) -> Iterator[bytes]:
        return self.encode(self.patched(passages))

    def extras(self) -> list[str]:
        found: set[str] = set()
        for text in decoding.whole_lines(self.blocks()):
            found.update([x for x in _EXTRAS.keys() - found if re.search(_EXTRAS[x], text)])
        return [what for what in _EXTRAS if what in found]


def _recognises(text: str) -> bool:
    lines = (line for line in decoding.lines([text]) if line.lstrip()[:1] not in ("", "#"))
    first = next(lines, "")
    return bool(_FIRST_LINE.match(first)) and not _FROG_TAG.search(first)


FORMAT = Format(
    name="conllu",
    label="CoNLL-U",
    suffixes=(".conllu", ".conll"),
    open=Conllu,
    recognises=_recognises,
    streams=True,
    renderer=render,
    sheets=lambda blocks, tokeniser, name: sheets(blocks),
)
