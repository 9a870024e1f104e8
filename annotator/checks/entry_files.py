"""The blacklist as a table, read and written."""

import re
from collections.abc import Iterator
from itertools import islice

from annotator.checks import entries
from annotator.checks.forms import EntryForm
from annotator.checks.models import Entry
from annotator.checks.overview import COUNT_COLUMNS
from corpora.formats.base import FormatError, clean, one_line
from corpora.formats.source import naming
from corpora.formats.tables import Tabbed, Table, open_table
from corpora.models import Project

MOST_BYTES = 2_000_000
TITLE_ROWS = 20
# What a header may call each field. The first is written.
HEADINGS = {
    "form": ("word", "words", "form", "word form", "token"),
    "tag": ("tag", "upos", "xpos", "pos", "pos tag", "part of speech"),
    "lemma": ("lemma",),
    "pattern": ("pattern", "query", "cql"),
    "level": ("level",),
    "note": ("note", "notes", "comment", "remarks", "message"),
}
_FIELDS = {heading: field for field, headings in HEADINGS.items() for heading in headings}
_NAMING = ("form", "tag", "lemma", "pattern")
_IGNORED = ("", *(column.title.casefold() for column in COUNT_COLUMNS))
_COLUMNS = "there can be Word, Tag, Lemma, Pattern, Level and Note"
_QUOTED = re.compile(r'"((?:[^"]|"")+)"')

Line = tuple[int, list[str]]


def cells(project: Project) -> Iterator[list[str]]:
    yield [headings[0].capitalize() for headings in HEADINGS.values()]
    yield from map(list, project.blacklist.order_by("pk").values_list(*HEADINGS))


def _heading(cell: str) -> str:
    return one_line(re.sub('[-_"]', " ", cell)).casefold()


def _fields(line: int, header: list[str]) -> list[str]:
    fields = [_FIELDS.get(_heading(cell), "") for cell in header]
    if twice := [field for field in HEADINGS if fields.count(field) > 1]:
        raise FormatError(f"two columns are for the {HEADINGS[twice[0]][0]}", line)
    # Passing over a column that narrows the entries would make them object to far more.
    if unknown := [cell for cell in header if _heading(cell) not in (*_FIELDS, *_IGNORED)]:
        raise FormatError(f"rename or remove the column “{unknown[0][:50]}”; {_COLUMNS}", line)
    return fields


def _body(table: Table) -> tuple[list[str], list[Line]]:
    """The field of each column, and the rows under the header."""
    cleaned = ((line, [clean(cell) for cell in cells]) for line, cells in table.numbered())
    filled = (row for row in cleaned if any(row[1]) and not row[1][0].startswith("```"))
    rows = list(islice(filled, entries.MOST_ENTRIES + TITLE_ROWS + 1))
    for place, (line, cells) in enumerate(rows[:TITLE_ROWS]):
        if any(_FIELDS.get(_heading(cell)) in _NAMING for cell in cells):
            body = [row for row in rows[place + 1 :] if len(cells) == 1 or row[1] != cells]
            return _fields(line, cells), body
    raise FormatError(f"it needs a header; {_COLUMNS}")


def _unquoted(field: str, cell: str) -> str:
    """Spreadsheets put quotes around some cells between tabs, and people type patterns bare."""
    match = _QUOTED.fullmatch(cell)
    return match[1].replace('""', '"') if match and (field != "pattern" or '""' in cell) else cell


def _entry(project: Project, values: dict[str, str], line: int) -> Entry:
    level = values.get("level", "").lower() or Entry.Level.SUSPECT
    if level not in Entry.Level.values:
        raise FormatError(f"the level is “{values['level'][:50]}”, not forbidden or suspect", line)
    # The apostrophe that kept it from being a formula stays when a spreadsheet saves it again.
    pattern = re.sub(r"^'@", "@", re.sub(r"\s*[\r\n\t]\s*", " ", values.get("pattern", "")))
    spelt = {"level": level, "pattern": pattern, "note": one_line(values.get("note", ""))}
    form = EntryForm(values | spelt, instance=Entry(project=project))
    for field, errors in form.errors.items():
        where = f"{HEADINGS[field][0]}: " if field in HEADINGS else ""
        raise FormatError(f"{where}{errors[0]}", line)
    return form.instance


def _entries(project: Project, table: Table) -> dict[int, Entry]:
    fields, body = _body(table)
    if not 0 < len(body) <= entries.MOST_ENTRIES:
        raise FormatError(f"it has {f'over {entries.MOST_ENTRIES:,}' if body else 'no'} entries")
    found = {}
    for column, field in enumerate(fields):
        if field in _NAMING:
            table.check_text(column, {line - 1 for line, _ in body})
    for line, cells in body:
        if any(cells[len(fields) :]):
            raise FormatError("it has more cells than the header; quote text with commas", line)
        values = dict(zip(fields, cells, strict=False))
        if type(table) is Tabbed:
            values = {field: _unquoted(field, cell) for field, cell in values.items()}
        found[line] = _entry(project, values, line)
    return found


def read(project: Project, name: str, data: bytes) -> list[Entry]:
    """Entries that the project has already are not held to its present tagset."""
    with naming(name):
        if len(data) > MOST_BYTES:
            raise FormatError(f"a blacklist may take up at most {MOST_BYTES // 1_000_000} MB")
        found = _entries(project, open_table(name, data))
        new = entries.unlisted(project, list(found.values()))
        if fault := entries.fault(project, new):
            raise FormatError(fault[1], next(n for n, e in found.items() if e is new[fault[0]]))
    return list(found.values())
