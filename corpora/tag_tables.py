"""A tagset as a list or a table, read and written."""

import re
from collections.abc import Sequence
from itertools import dropwhile, islice, product
from typing import NamedTuple

from corpora.formats.archive import is_zip
from corpora.formats.base import TAG_COLUMNS, FormatError, clean, filled_columns
from corpora.formats.source import naming
from corpora.formats.tables import DELIMITERS, Quoted, Tabbed, Table, csv_pieces, open_workbook
from corpora.formats.tag_fields import as_tag, column_for
from corpora.glossary import PARTS_OF_SPEECH
from corpora.models import Project
from corpora.tagset import Names, Shape, columns_in_use, from_columns, label, shape
from taggers import tags

MOST_BYTES = 2_000_000
MOST_TAGS = 10_000
LONGEST_FIELD = 300
LONGEST_DESCRIPTION = 300
LONGEST_GUIDELINE = 5000
# What a header may call each column.
HEADINGS = {
    "tag": ("tag", "tags", "pos", "pos tag", "postag", "part of speech", "code", "label"),
    "UPOS": ("upos", "upostag"),
    "XPOS": ("xpos", "xpostag"),
    "FEATS": ("feats", "features"),
    "description": ("description", "meaning", "definition", "name", "gloss"),
    "guideline": ("guideline", "guidelines", "note", "notes", "example", "examples"),
    "count": ("words", "tokens", "count", "frequency"),
}
_TAG_ROLES = ("tag", *TAG_COLUMNS)
_LONGEST = dict.fromkeys(_TAG_ROLES, LONGEST_FIELD) | {
    "description": LONGEST_DESCRIPTION,
    "guideline": LONGEST_GUIDELINE,
}
_ROLES = {heading: role for role, headings in HEADINGS.items() for heading in headings}
_TITLE_LINES = 20
_ADD_A_HEADER = "add a header with Tag, Description and Guideline"
_CODE_FENCE = "```"
_QUOTED_CELL = re.compile(r'(?:^|\t)"(?:[^"\t]|"")+"(?:\t|\r|$)', re.MULTILINE)
_BARE_QUOTE = re.compile(r'^"{1,2}\t', re.MULTILINE)
_UNCLOSED = re.compile(r"\w+[(\[][^)\]]+")
_COMMA_IN_A_TAG = re.compile(r'[^\s",]+[(\[][^\s)\]]*,[^\s)\]]*[)\]]')

Cells = tuple[int, list[str]]  # A line's number and its cells.


class Row(NamedTuple):
    value: str
    description: str = ""
    guideline: str = ""


def as_guideline(text: str) -> str:
    return "\n".join(clean(text).splitlines())


def column_of(project: Project, values: Sequence[str]) -> str:
    """The column for tags that come without saying which it is."""
    columns = columns_in_use(project) or project.tag_columns
    if len(columns) == 1:
        return str(columns[0])
    names, usual = Names(project.pk), column_for(values)

    def fit(column: str) -> tuple[int, bool]:
        found = (as_tag(value, column) for value in values)
        return sum(bool(tag and names.extending(tag)) for tag in found), column == usual

    return str(max(columns, key=fit))


def universal() -> list[Row]:
    return [Row(from_columns({"UPOS": tag}), words) for tag, words in PARTS_OF_SPEECH.items()]


def _heading(cell: str) -> str:
    return " ".join(cell.casefold().replace("_", " ").replace("-", " ").split())


def _header(cells: list[str]) -> list[str] | None:
    """The role of each column, if this row is a header."""
    roles = [_ROLES.get(_heading(cell), "") for cell in cells]
    naming = [cell for cell, role in zip(cells, roles, strict=True) if role in _TAG_ROLES]
    # Alone, POS is more likely the Penn Treebank's possessive.
    if not naming or (naming[0] in ("POS", "CODE") and sum(map(bool, roles)) < 2):
        return None
    spare = [role for role in Row._fields[1:] if role not in roles]
    after = cells.index(naming[0])
    return [
        role or (spare.pop(0) if spare and cell and i > after else "")
        for i, (cell, role) in enumerate(zip(cells, roles, strict=True))
    ]


def _body(lines: list[Cells]) -> tuple[list[str], list[Cells]]:
    """The role of each column, and the rows under the header and whatever stands above it."""
    for i, (_, cells) in enumerate(lines[:_TITLE_LINES]):
        if roles := _header(cells):
            return roles, [line for line in lines[i + 1 :] if line[1] != cells]
    lines = list(dropwhile(lambda row: " " in row[1][0] and not any(row[1][1:]), lines))  # a title
    used = sorted({i for _, cells in lines for i, cell in enumerate(cells) if cell})
    if len(used) > len(Row._fields):
        raise FormatError(f"it has {len(used)} columns; {_ADD_A_HEADER}")
    for line, cells in lines:
        if " " in (first := "".join(cells[used[0] : used[0] + 1])):
            raise FormatError(f"“{first[:50]}” does not look like a tag; {_ADD_A_HEADER}", line)
    by_place = dict(zip(used, ["tag", *Row._fields[1:]], strict=False))
    return [by_place.get(i, "") for i in range(max(used, default=0) + 1)], lines


def _record(roles: list[str], line: int, cells: list[str]) -> dict[str, str]:
    if any(cells[len(roles) :]):
        raise FormatError("it has more cells than the header; put text with commas in quotes", line)
    record = dict.fromkeys(roles, "")
    for role, cell in zip(roles, cells, strict=False):
        # A guideline may take in a column of examples.
        joined = "\n".join(filter(None, [record[role], cell]))
        record[role] = as_guideline(joined) if role == "guideline" else record[role] or cell
    for role in record.keys() - {"guideline", "", "count"}:
        record[role] = " ".join(record[role].split())
    for role in record.keys() & _TAG_ROLES:
        if _UNCLOSED.fullmatch(record[role]):
            raise FormatError(f"the tag {record[role]} is cut at a comma; put it in quotes", line)
    for role, longest in _LONGEST.items():
        if len(record.get(role, "")) > longest:
            what = "tag" if role in _TAG_ROLES else role
            raise FormatError(f"the {what} is longer than {longest:,} characters", line)
    return record


def _rows(project: Project, roles: list[str], body: list[Cells]) -> list[Row]:
    if not 0 < len(body) <= MOST_TAGS:
        raise FormatError(f"it has more than {MOST_TAGS:,} tags" if body else "it has no tags")
    records = {line: _record(roles, line, cells) for line, cells in body}
    given = {role: role for role in _TAG_ROLES if any(r.get(role) for r in records.values())}
    if given.pop("tag", None):
        values = [record["tag"] for record in records.values()]
        given.setdefault("XPOS" if given else column_of(project, values), "tag")
    names = set(project.tags.values_list("value", flat=True))
    rows: dict[Shape, tuple[int, Row]] = {}
    for line, record in records.items():
        value = from_columns({column: record[role] for column, role in given.items()})
        # A download leaves the cells empty that a tag does not know.
        if not all(record[role] for role in given.values()):
            known = from_columns({c: record[role] for c, role in given.items() if record[role]})
            value = known if known in names and value not in names else value
        if not label(value):
            raise FormatError("there is no tag in this row", line)
        row = Row(value, record.get("description", ""), record.get("guideline", ""))
        first, earlier = rows.setdefault(shape(value), (line, row))
        if row[1:] not in (earlier[1:], ("", "")):
            raise FormatError(f"{label(value)} is described otherwise on line {first}", line)
    return [row for _, row in rows.values()]


def _as_list(lines: list[Cells]) -> list[Cells]:
    """Where there are no columns, a description may follow the tag after a space."""
    if any(any(cells[1:]) for _, cells in lines):
        return lines
    return [(n, cells if _header(cells) else cells[0].split(None, 1)) for n, cells in lines]


def _filled(table: Table, most: int) -> list[Cells]:
    cleaned = ((line, [clean(cell) for cell in cells]) for line, cells in table.numbered())
    filled = (row for row in cleaned if any(row[1]) and not row[1][0].startswith(_CODE_FENCE))
    return list(islice(filled, most))


def _delimiter(name: str, plain: Tabbed) -> str | None:
    """Tags hold commas, bars and semicolons, so only a header or the file's name makes it CSV."""
    start = ["\t".join(cells) for _, cells in _filled(plain, _TITLE_LINES)]
    for delimiter, text in product(("semicolon", "comma"), start):
        cells = [cell.strip(' "') for cell in text.split(DELIMITERS[delimiter])]
        if len(cells) > 1 and "\t" not in text and _header(cells):
            return delimiter
    if "\t" in plain.text:
        # Spreadsheets quote a cell with a line break, while people type the tag " as it is.
        quoted = _QUOTED_CELL.search(plain.text) and not _BARE_QUOTE.search(plain.text)
        return "tab" if quoted else None
    if not name.lower().endswith((".csv", ".tsv")):
        return None
    if 2 * sum(";" in text for text in start) > len(start):
        return "semicolon"
    return None if any(map(_COMMA_IN_A_TAG.match, start)) else "comma"


def _open(name: str, data: bytes, encoding: str) -> Table:
    if is_zip(data):
        return open_workbook(data, {})
    plain = Tabbed(data, {"encoding": encoding})
    delimiter = _delimiter(name, plain)
    return (
        Quoted(data, {"encoding": plain.encoding, "delimiter": delimiter}) if delimiter else plain
    )


def read(project: Project, name: str, data: bytes, encoding: str = "") -> list[Row]:
    too_large = FormatError(f"a tagset may take up at most {MOST_BYTES // 1_000_000} MB")
    with naming(name):
        if len(data) > MOST_BYTES:
            raise too_large
        table = _open(name, data, encoding)
        lines = _as_list(_filled(table, MOST_TAGS + _TITLE_LINES + 1))
        roles, body = _body(lines)
        for column, role in enumerate(roles):
            if role in _TAG_ROLES:
                table.check_text(column, [line - 1 for line, _ in body])
        rows = _rows(project, roles, body)
        if len(as_text(rows).encode()) > MOST_BYTES:
            raise too_large
    return rows


def read_typed(project: Project, text: str) -> list[Row]:
    return read(project, "", text.encode(), "utf-8-sig")


def table(rows: Sequence[Row]) -> list[list[str]]:
    columns = filled_columns(row.value for row in rows)
    places = [TAG_COLUMNS.index(name) for name in columns]
    return [
        [*columns, "Description", "Guideline"],
        *([*(tags.fields(row.value)[i] for i in places), *row[1:]] for row in rows),
    ]


def as_text(rows: Sequence[Row]) -> str:
    """What `read_typed` reads as these rows."""
    return b"".join(csv_pieces(table(rows))).decode("utf-8-sig")
