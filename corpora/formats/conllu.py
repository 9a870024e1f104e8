"""CoNLL-U. A word's locator is its line number."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from sys import intern

from corpora.formats import decoding
from corpora.formats.base import (
    MAX_SENTENCE_WORDS,
    TAG_COLUMNS,
    Blocks,
    Format,
    FormatError,
    Passage,
    Sheet,
    clean,
    clean_all,
)
from corpora.formats.sheets import (
    COLUMNS,
    FORM,
    ID,
    LEMMA,
    MISC,
    NO_SPACE,
    UPOS,
    annotated,
    render,
)
from taggers.sentence import Multiword, spaced_inside
from taggers.tags import NOTHING, SEPARATOR
from taggers.tokeniser import Tokeniser

# The ID of the word with each index. No line has the last one.
_WORD_IDS = [*map(str, range(1, MAX_SENTENCE_WORDS + 1)), "\t"]
# Lines between sentences are passed on once there are this many, so that they cannot pile up.
_MOST_LOOSE_LINES = 1000

_RANGE = re.compile(r"(\d+)-(\d+)")
_EMPTY_NODE = re.compile(r"\d+\.\d+")
_BOUNDARY = re.compile(r"#\s*new(doc|par)\b(?:\s+id\s*=(.*))?")
_FIRST_WORD = re.compile(r"(?:^|[\r\n])1(?:\t[^\t\r\n]*){9}")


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


def sheets(blocks: Blocks) -> Iterator[Sheet]:
    """Every line of the text, checked."""
    forms, lines, words = Sheet([], [], [])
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
            forms.append(cells[FORM].strip())
            words.append(len(lines))
            lines.append(line)
            continue
        lines.append(line)
        if line.isspace() if words else len(lines) >= _MOST_LOOSE_LINES:
            yield Sheet(clean_all(forms), lines, words)
            forms, lines, words, passed = [], [], [], passed + len(lines)
    yield Sheet(clean_all(forms), lines, words)


def _passage(sheet: Sheet, first_line: int) -> Passage:
    rows = [sheet.lines[index].split("\t") for index in sheet.words]
    lemmas = clean_all([cells[LEMMA].strip() for cells in rows])
    return Passage(  # Equal strings share their memory.
        forms=list(map(intern, sheet.forms)),
        tags=[intern(SEPARATOR.join(cells[UPOS : UPOS + len(TAG_COLUMNS)])) for cells in rows],
        lemmas=[
            intern(lemma) if lemma and (lemma != NOTHING or form == NOTHING) else None
            for form, lemma in zip(sheet.forms, lemmas, strict=True)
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


def _passages(blocks: Blocks) -> Iterator[Passage]:
    first_line, document, paragraph = 1, None, False
    for sheet in sheets(blocks):
        passage = _passage(sheet, first_line) if sheet.words else None
        first_line += len(sheet.lines)
        for index in sorted(set(range(len(sheet.lines))).difference(sheet.words)):
            line = sheet.lines[index]
            if boundary := _BOUNDARY.match(line.strip()):
                paragraph = True
                document = clean(boundary[2] or "") if boundary[1] == "doc" else document
            elif passage and (span := _RANGE.match(line.lstrip())):
                _add_multiword(passage, int(span[1][:9]) - 1, int(span[2][:9]), line.split("\t"))
        if passage:
            passage.starts_document, passage.starts_paragraph = document, paragraph
            document, paragraph = None, False
            yield passage


def _patch(blocks: Blocks, passages: Iterable[Passage]) -> Iterator[str]:
    lines, done = decoding.lines(blocks), 0
    for passage in passages:
        block = list(islice(lines, passage.locators[-1] - done))
        words = [locator - done - 1 for locator in passage.locators]
        yield annotated(Sheet(passage.forms, block, words), passage.tags, passage.lemmas)
        done = passage.locators[-1]
    yield "".join(lines)


class Conllu(decoding.TextFile):
    def read(self, tokeniser: Tokeniser) -> list[Passage]:
        return list(_passages(self.blocks()))

    def patched(self, passages: Iterable[Passage]) -> str:
        return "".join(_patch(self.blocks(), passages))

    def write(self, passages: Iterable[Passage]) -> bytes:
        return self.encode(self.patched(passages))


FORMAT = Format(
    name="conllu",
    label="CoNLL-U",
    suffixes=(".conllu", ".conll"),
    open=Conllu,
    recognises=lambda text: bool(_FIRST_WORD.search(text)),
    render=render,
    sheets=lambda blocks, tokeniser, name: sheets(blocks),
)
