"""Writing CoNLL-U: making the lines of new sentences, and filling annotation into lines."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import repeat

from corpora.formats.base import Passage, Sheet, clean
from taggers.tags import NOTHING, fields

COLUMNS = 10
ID, FORM, LEMMA, UPOS, MISC = 0, 1, 2, 3, 9
NO_SPACE = "SpaceAfter=No"

_NO_ANNOTATION = "\t".join([NOTHING] * (MISC - LEMMA))


def _line(word_id: int | str, form: str, space: bool) -> str:
    return f"{word_id}\t{form}\t{_NO_ANNOTATION}\t{NOTHING if space else NO_SPACE}\n"


def new_sheets(passages: Iterable[Passage], name: str) -> Iterator[tuple[Passage, Sheet]]:
    """Each passage of another format with its lines, not yet annotated. `name` makes the ids."""
    for number, passage in enumerate(passages, 1):
        forms, spaces = passage.forms, passage.spaces
        tokens = zip(*passage.writing().tokens(forms), strict=True)
        text = "".join([form + " " if space else form for form, space in tokens]).rstrip()
        lines = [f"# newdoc id = {name}\n"] if number == 1 else []
        lines += ["# newpar\n"] if passage.starts_paragraph else []
        lines += [f"# sent_id = {name}-{number}\n", f"# text = {text}\n"]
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
    remarks: tuple[str, Iterable[str]] | None = None,
) -> str:
    """The lines with every known value in its cell, unless the cell only spells it differently.

    `remarks` are a key for MISC and its value for each word, which replaces an older one.
    An empty value only removes the older one.
    """
    lines = sheet.lines.copy()
    key, values = remarks or ("", repeat("", len(sheet.words)))
    for index, tag, lemma, remark in zip(sheet.words, tags, lemmas, values, strict=True):
        cells = lines[index].split("\t")
        if lemma and lemma != (old := cells[LEMMA]) and (old == NOTHING or _differs(old, lemma)):
            cells[LEMMA] = lemma
        for column, value in _known_cells(tag):
            if value != (old := cells[column]) and (old == NOTHING or _differs(old, value)):
                cells[column] = value
        if remark:
            cells[MISC] = remark.join(_around_remark(cells[MISC], key))
        elif key and f"{key}=" in cells[MISC]:
            before, ending = _around_remark(cells[MISC], key)
            cells[MISC] = (before.rpartition("|")[0] or NOTHING) + ending
        lines[index] = "\t".join(cells)
    return "".join(lines)


@lru_cache(maxsize=10_000)
def _known_cells(tag: str | None) -> list[tuple[int, str]]:
    return [(column, value) for column, value in enumerate(fields(tag or ""), UPOS) if value]


def _differs(cell: str, value: str) -> bool:
    return value != (clean(cell) or NOTHING)


@lru_cache(maxsize=1000)
def _around_remark(cell: str, key: str) -> tuple[str, str]:
    misc = cell.rstrip("\r\n")
    items = [item for item in misc.split("|") if item.strip() not in ("", NOTHING)]
    kept = [item for item in items if not item.startswith(f"{key}=")]
    return "|".join([*kept, f"{key}="]), cell[len(misc) :]


def render(passages: Iterable[Passage], name: str) -> bytes:
    """Passages that came from another format, with their annotation."""
    kept = new_sheets((passage for passage in passages if not passage.deleted), name)
    return "".join([annotated(sheet, p.tags, p.lemmas) for p, sheet in kept]).encode()
