"""Writing CoNLL-U: making the lines of new sentences, and filling annotation into lines."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import count
from typing import Any

from corpora.formats.base import Passage, Remark, Sheet, one_line
from corpora.formats.memory import memo, utf8
from corpora.formats.runs import namer
from corpora.formats.tag_fields import same_field
from taggers.tags import NOTHING, fields

COLUMNS = 10
ID, FORM, LEMMA, UPOS, HEAD, DEPREL, DEPS, MISC = 0, 1, 2, 3, 6, 7, 8, 9
NO_SPACE = "SpaceAfter=No"
# The starts of the items to take out of MISC, and what to add for each word.
Remarks = tuple[tuple[str, ...], Iterable[str]]

_NO_ANNOTATION = "\t".join([NOTHING] * (MISC - LEMMA))
_REMARK_KEYS = ("State=", "Doubt=")


def _document_lines(passage: Passage, name: str) -> list[str]:
    metadata = [(one_line(k).replace("=", "_"), one_line(v)) for k, v in passage.metadata.items()]
    return [f"# newdoc id = {name}\n", *(f"# meta::{k} = {v}\n" for k, v in metadata if v)]


def _new_tag_cells(tag: str | None) -> str:
    spelled = {column: spelling for column, _, spelling in _known_cells(tag)}
    return "\t".join(spelled.get(column, NOTHING) for column in range(UPOS, MISC))


_new_cells = memo(_new_tag_cells)
_new_lemma = memo(lambda lemma: " ".join((lemma or "").split()) or NOTHING)
_number = memo(str)


def _word_lines(passage: Passage) -> list[str]:
    spaces = passage.spaces.copy()
    for start, end, _ in passage.multiwords:
        spaces[start:end] = [True] * (end - start)
    miscs = [NOTHING if space else NO_SPACE for space in spaces]
    if passage.remarks:
        items = zip(spaces, map(_remark_items, passage.remarks), strict=True)
        miscs = [item if space else f"{NO_SPACE}|{item}" for space, item in items]
    lemmas, cells = map(_new_lemma, passage.lemmas), map(_new_cells, passage.tags)
    rows = zip(map(_number, count(1)), passage.forms, lemmas, cells, miscs, strict=False)
    return [
        f"{number}\t{form}\t{lemma}\t{rest}\t{misc}\n" for number, form, lemma, rest, misc in rows
    ]


def new_sheets(passages: Iterable[Passage], name: str) -> Iterator[Sheet]:
    """The lines of passages that came from another format. `name` makes the ids."""
    name_document = namer(name)
    for number, passage in enumerate(passages, 1):
        lines = []
        if number == 1 or passage.starts_document is not None:
            lines = _document_lines(passage, name_document(passage))
        lines += ["# newpar\n"] if passage.starts_paragraph else []
        lines += [f"# sent_id = {name}-{number}\n", f"# text = {passage.text()}\n"]
        words = list(range(len(lines), len(lines) + len(passage.forms)))
        lines += _word_lines(passage)
        for start, end, form in passage.multiwords:
            misc = NOTHING if passage.spaces[end - 1] else NO_SPACE
            lines.insert(words[start], f"{start + 1}-{end}\t{form}\t{_NO_ANNOTATION}\t{misc}\n")
            words[start:] = [index + 1 for index in words[start:]]
        lines.append("\n")
        yield Sheet(passage.forms, lines, words)


def _changed_tag_cells(change: tuple[Any, ...]) -> str:
    tag, *cells = change
    for column, value, spelling in _known_cells(tag):
        if value != (old := cells[column - UPOS]) and (
            old == NOTHING or not same_field(old, value)
        ):
            cells[column - UPOS] = spelling
    return "\t".join(cells)


_changed_cells, _one_line = memo(_changed_tag_cells), memo(one_line)


def _with_values(
    sheet: Sheet, tags: Iterable[str | None], lemmas: Iterable[str | None]
) -> tuple[list[str], list[str]]:
    """The new lines, and the forms as they spell them."""
    lines, forms = sheet.lines.copy(), []
    for index, tag, lemma in zip(sheet.words, tags, lemmas, strict=True):
        number, form, cell, rest = lines[index].split("\t", UPOS)
        forms.append(form)
        if lemma and lemma != cell and (cell == NOTHING or _one_line(cell) != _one_line(lemma)):
            cell = _new_lemma(lemma)
        elif not tag or rest.startswith(tag + "\t"):
            continue
        upos, xpos, feats, rest = rest.split("\t", HEAD - UPOS)
        cells = _changed_cells((tag, upos, xpos, feats))
        lines[index] = f"{number}\t{form}\t{cell}\t{cells}\t{rest}"
    return lines, forms


def _with_remarks(lines: list[str], words: list[int], remarks: Remarks | None) -> str:
    keys, items = remarks or ((), ())
    for index, item in zip(words, items, strict=True) if remarks else ():
        row = lines[index].split("\t")
        if item or any(key in row[MISC] for key in keys):
            kept, ending = _without(row[MISC], keys)
            row[MISC] = (f"{kept}|{item}" if kept and item else kept or item or NOTHING) + ending
            lines[index] = "\t".join(row)
    return "".join(lines)


def annotated(
    sheet: Sheet,
    tags: Iterable[str | None],
    lemmas: Iterable[str | None],
    remarks: Remarks | None = None,
) -> str:
    """The lines with every known value in its cell, unless the cell only spells it differently."""
    return _with_remarks(_with_values(sheet, tags, lemmas)[0], sheet.words, remarks)


@lru_cache(maxsize=10_000)
def _known_cells(tag: str | None) -> list[tuple[int, str, str]]:
    """Each field with its column and with its spelling there, where no space is allowed."""
    known = [(column, value) for column, value in enumerate(fields(tag or ""), UPOS) if value]
    return [(column, value, "_".join(value.split())) for column, value in known]


def misc_items(cell: str) -> list[str]:
    return [item for item in cell.split("|") if item.strip() not in ("", NOTHING)]


@lru_cache(maxsize=1000)
def _without(cell: str, keys: tuple[str, ...]) -> tuple[str, str]:
    misc = cell.rstrip("\r\n")
    return "|".join(i for i in misc_items(misc) if not i.startswith(keys)), cell[len(misc) :]


@lru_cache(maxsize=2**15)
def _remark_items(remark: Remark) -> str:
    pairs = zip(_REMARK_KEYS, remark.cells(), strict=True)
    return "|".join(key + value for key, value in pairs if value)


def _remarks(passage: Passage) -> Remarks | None:
    return (_REMARK_KEYS, map(_remark_items, passage.remarks)) if passage.remarks else None


def filled(sheet: Sheet, passage: Passage) -> str:
    return annotated(sheet, passage.tags, passage.lemmas, _remarks(passage))


def filled_if_same(sheet: Sheet, passage: Passage) -> str | None:
    """None unless the lines have exactly the passage's forms."""
    lines, forms = _with_values(sheet, passage.tags, passage.lemmas)
    return _with_remarks(lines, sheet.words, _remarks(passage)) if forms == passage.forms else None


def new_text(passages: Iterable[Passage], name: str) -> Iterator[str]:
    kept = (passage for passage in passages if not passage.deleted)
    return ("".join(sheet.lines) for sheet in new_sheets(kept, name))


def render(passages: Iterable[Passage], name: str) -> Iterator[bytes]:
    return utf8(new_text(passages, name))
