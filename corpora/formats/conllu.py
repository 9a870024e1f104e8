"""CoNLL-U. A word's locator is its line number."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from operator import attrgetter, itemgetter
from sys import intern
from typing import NamedTuple

from corpora.formats import decoding
from corpora.formats.base import (
    TAG_COLUMNS,
    Blocks,
    Format,
    Passage,
    Passages,
    Sheet,
    clean,
)
from corpora.formats.conllu_edits import SENT_ID, rebuilt
from corpora.formats.conllu_lines import RANGE, Rows, Unread, column, sentences, split, unread
from corpora.formats.memory import Taken
from corpora.formats.runs import stretches
from corpora.formats.sheets import (
    COLUMNS,
    DEPREL,
    FORM,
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

_TAG_CELLS = itemgetter(*range(UPOS, UPOS + len(TAG_COLUMNS)))
_BOUNDARY = re.compile(r"#\s*new(doc|par)\b(?:\s+id\s*=(.*))?")
_SENT_IDS = re.compile(r"#[^\S\n]*sent_id[^\S\n]*=(.*)")
_USUAL_COMMENTS = ("# sent_id", "# text")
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


def sheets(blocks: Blocks) -> Iterator[Sheet]:
    return (sheet for sheet, _ in split(blocks))


def _passage(sheet: Sheet, first_line: int, rows: Rows) -> Passage:
    return Passage(  # Equal strings share their memory.
        forms=list(map(intern, sheet.forms)),
        tags=list(map(intern, map(SEPARATOR.join, map(_TAG_CELLS, rows)))),
        lemmas=[
            intern(lemma) if lemma and (lemma != NOTHING or form == NOTHING) else None
            for form, lemma in zip(sheet.forms, column(rows, LEMMA), strict=True)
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
    for sheet, first_line, rows in sentences(blocks):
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
        for line in (line.strip() for line in others if not line.startswith(_USUAL_COMMENTS)):
            if boundary := _BOUNDARY.match(line):
                passage.starts_paragraph = True
                if boundary[1] == "doc":
                    passage.starts_document = clean(boundary[2] or "")
                    passage.metadata = (passage.metadata if is_first else {}) | next(metadata)
            elif span := RANGE.match(line):
                cells = (line + "\t" * COLUMNS).split("\t")
                _add_multiword(passage, int(span[1][:9]) - 1, int(span[2][:9]), cells)
        is_first = False
        yield passage


def _sentence_ids(blocks: Blocks) -> Taken:
    texts = decoding.whole_lines(blocks)
    return Taken(name.strip() for text in texts for name in _SENT_IDS.findall(text))


def _patched(olds: list[Unread], new: list[Passage], ids: Callable[[], Taken]) -> Iterable[str]:
    read = [next(sentences(["".join(old.lines)]))[0] for old in olds]
    pairs = zip(olds, read, strict=True)
    locators = [old.first_line + index for old, sheet in pairs for index in sheet.words]
    if len(read) == len(new) == 1 and (locators, read[0].forms) == (new[0].locators, new[0].forms):
        return [filled(read[0], new[0])]
    return map(filled, rebuilt(read, locators, new, ids), new)


class Parsed(NamedTuple):
    """A sentence as a parser leaves it."""

    sent_id: str
    first_line: int
    sheet: Sheet
    relations: list[str]  # Each word's DEPREL.


class Conllu(decoding.TextFile):
    def parsed(self) -> Iterator[Parsed]:
        for sheet, first_line, rows in sentences(self.blocks()):
            if sheet.words:
                ids = filter(None, map(SENT_ID.match, sheet.lines[: sheet.words[0]]))
                sent_id = next((clean(match[1]) for match in ids), "")
                yield Parsed(sent_id, first_line, sheet, column(rows, DEPREL))

    def read(self, tokeniser: Tokeniser) -> Iterator[Passage]:
        return _passages(self.blocks(), _metadata(self.blocks(aside=True)))

    def filled(self, wanted: Collection[str]) -> set[str]:
        texts = decoding.whole_lines(self.blocks())
        return filled_among(wanted, (set(_TAG_OF_WORD.findall(text)) for text in texts))

    def patched(self, passages: Iterable[Passage]) -> Iterator[str]:
        ids = cache(lambda: _sentence_ids(self.blocks(aside=True)))
        rest: list[str] = []
        for olds, new in stretches(unread(self.blocks(), rest), attrgetter("locator"), passages):
            if new[0].deleted:
                yield from (
                    line for old in olds for line in old.lines if line.startswith("# global.")
                )
            elif len(olds) == len(new) == 1 and (text := olds[0].filled(new[0])):
                yield text
            else:
                yield from _patched(olds, new, ids)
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
