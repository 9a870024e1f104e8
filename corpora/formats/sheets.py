"""Writing CoNLL-U: making the lines of new sentences, and filling annotation into lines."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import repeat

from corpora.formats.base import Passage, Remark, Sheet, one_line
from corpora.formats.runs import fresh
from corpora.formats.tag_fields import same_field
from taggers.tags import NOTHING, fields

COLUMNS = 10
ID, FORM, LEMMA, UPOS, HEAD, DEPREL, DEPS, MISC = 0, 1, 2, 3, 6, 7, 8, 9
NO_SPACE = "SpaceAfter=No"

_NO_ANNOTATION = "\t".join([NOTHING] * (MISC - LEMMA))
_REMARK_KEYS = ("State=", "Doubt=")


def _line(word_id: int | str, form: str, space: bool) -> str:
    return f"{word_id}\t{form}\t{_NO_ANNOTATION}\t{NOTHING if space else NO_SPACE}\n"


def _document_lines(passage: Passage, name: str) -> list[str]:
    metadata = [(one_line(k).replace("=", "_"), one_line(v)) for k, v in passage.metadata.items()]
    return [f"# newdoc id = {name}\n", *(f"# meta::{k} = {v}\n" for k, v in metadata if v)]


def new_sheets(passages: Iterable[Passage], name: str) -> Iterator[tuple[Passage, Sheet]]:
    """Each passage of another format with its lines, not yet annotated. `name` makes the ids."""
    documents: set[str] = set()
    for number, passage in enumerate(passages, 1):
        forms, spaces, lines = passage.forms, passage.spaces, []
        if number == 1 or passage.starts_document is not None:
            document = fresh(one_line(passage.starts_document or name), documents)
            lines = _document_lines(passage, document)
        lines += ["# newpar\n"] if passage.starts_paragraph else []
        lines += [f"# sent_id = {name}-{number}\n", f"# text = {passage.text()}\n"]
        words: list[int] = []
        for start, end, form in passage.multiwords:
            _add_words(lines, words, forms[len(words) : start], spaces[len(words) : start])
            lines.append(_line(f"{start + 1}-{end}", form, spaces[end - 1]))
            _add_words(lines, words, forms[start:end], repeat(True))
        _add_words(lines, words, forms[len(words) :], spaces[len(words) :])
        yield passage, Sheet(forms, [*lines, "\n"], words)


def _add_words(
    lines: list[str], words: list[int], forms: list[str], spaces: Iterable[bool]
) -> None:
    ids = range(len(words) + 1, len(words) + len(forms) + 1)
    words += range(len(lines), len(lines) + len(forms))
    lines += map(_line, ids, forms, spaces)


def annotated(
    sheet: Sheet,
    tags: Iterable[str | None],
    lemmas: Iterable[str | None],
    remarks: tuple[tuple[str, ...], Iterable[str]] | None = None,
) -> str:
    """The lines with every known value in its cell, unless the cell only spells it differently.

    `remarks` are the starts of the items to take out of MISC, and what to add for each word.
    """
    lines = sheet.lines.copy()
    keys, items = remarks or ((), repeat("", len(sheet.words)))
    for index, tag, lemma, item in zip(sheet.words, tags, lemmas, items, strict=True):
        cells = lines[index].split("\t")
        if (
            lemma
            and lemma != (old := cells[LEMMA])
            and (old == NOTHING or one_line(old) != one_line(lemma))
        ):
            cells[LEMMA] = " ".join(lemma.split())
        for column, value, spelling in _known_cells(tag):
            if value != (old := cells[column]) and (old == NOTHING or not same_field(old, value)):
                cells[column] = spelling
        if item or (keys and any(key in cells[MISC] for key in keys)):
            kept, ending = _without(cells[MISC], keys)
            cells[MISC] = (f"{kept}|{item}" if kept and item else kept or item or NOTHING) + ending
        lines[index] = "\t".join(cells)
    return "".join(lines)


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


def _remark_items(remark: Remark) -> str:
    pairs = zip(_REMARK_KEYS, remark.cells(), strict=True)
    return "|".join(key + value for key, value in pairs if value)


def filled(sheet: Sheet, passage: Passage) -> str:
    remarks = (_REMARK_KEYS, map(_remark_items, passage.remarks)) if passage.remarks else None
    return annotated(sheet, passage.tags, passage.lemmas, remarks)


def render(passages: Iterable[Passage], name: str) -> bytes:
    """Passages that came from another format, with their annotation."""
    kept = new_sheets((passage for passage in passages if not passage.deleted), name)
    return "".join([filled(sheet, passage) for passage, sheet in kept]).encode()
