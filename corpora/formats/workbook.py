"""A sheet of an Excel workbook as a table. Import it late: openpyxl is slow to load."""

import io
import re
import warnings
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import groupby, islice
from typing import Any

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import MergedCell
from openpyxl.utils import get_column_letter

from corpora.formats import archive
from corpora.formats.base import Choice, Content, Data, Feature, FormatError, Settings, chosen
from corpora.formats.tables import SAMPLE_ROWS, Cells, Row, Rows, Table
from corpora.formats.worksheets import MAX_ROWS, Spoiled, Worksheets, check_rows

# A full sheet of ten columns unpacks to about this.
MAX_UNPACKED_MB = 500
_COMPARED_ROWS = 200
_TEXT_FORMAT = "@"
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@contextmanager
def _reading() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about extensions that it does not know
            yield
    except FormatError:
        raise
    except Exception:  # openpyxl passes on whatever a damaged part makes its parsers raise.
        raise FormatError(archive.DAMAGED) from None


def _put(cell: Any, text: str) -> Any:
    cell.value = _NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", text) or None
    if text:  # openpyxl takes `=)` for a formula, and Excel would when the cell is edited.
        cell.data_type, cell.number_format = "s", _TEXT_FORMAT
    return cell


def _saved(book: openpyxl.Workbook) -> bytes:
    book.save(file := io.BytesIO())
    return file.getvalue()


def new_workbook(rows: Iterable[Iterable[str]]) -> bytes:
    rows = list(islice(rows, MAX_ROWS + 1))
    check_rows(len(rows))
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"
    for row in rows:
        sheet.append([_put(WriteOnlyCell(sheet), text) for text in row])
    return _saved(book)


def _move_rows(sheet: Any, new: Sequence[Row], old_count: int) -> None:
    """Put each row that stays where it belongs, in an order in which none overwrites another."""
    shifts = [
        (row.source + 1, i - row.source) for i, row in enumerate(new) if row.source is not None
    ]
    blocks = [([number for number, _ in rows], by) for by, rows in groupby(shifts, lambda s: s[1])]
    up, down = [b for b in blocks if b[1] < 0], [b for b in blocks if b[1] > 0]
    last_column = get_column_letter(sheet.max_column)
    for numbers, by in [*up, *reversed(down)]:
        sheet.move_range(f"A{numbers[0]}:{last_column}{numbers[-1]}", rows=by, translate=True)
    if old_count > len(new):
        sheet.delete_rows(len(new) + 1, old_count - len(new))


class Workbook(Table):
    drops_empty_cells = True

    def __init__(self, data: Data, settings: Settings) -> None:
        self._data = data = Content(data).data
        with archive.opened(data, MAX_UNPACKED_MB) as opened:
            self._members = opened.namelist()
        with _reading():
            self._sheets = Worksheets(data)
            self._options = [(title, title) for title in self._sheets.paths]
            self._title = chosen(settings, "sheet", self._options, self._longest_sheet)
        self._spoiled: Spoiled = []

    def _longest_sheet(self) -> str:
        """A cover or a page of notes is shorter than the words."""

        def length(title: str) -> int:
            return sum(map(any, islice(self._sheets.rows(title, []), _COMPARED_ROWS)))

        return max(self._sheets.paths, key=length)

    def choices(self) -> list[Choice]:
        return [Choice("sheet", "Sheet", self._title, self._options)]

    def extras(self) -> list[str]:
        others = ", ".join(title for title in self._sheets.paths if title != self._title)
        return ["the workbook's formatting", *([f"the other sheets: {others}"] if others else [])]

    @cached_property
    def _first_rows(self) -> list[Cells]:
        return list(islice(self._parsed(), SAMPLE_ROWS))

    @cached_property
    def _all_rows(self) -> list[Cells]:
        return list(self._parsed())

    def rows(self) -> Iterator[Cells]:
        """Parsing is slow, so it is done once, and for a look at the start only of the start."""
        yield from self._first_rows
        if len(self._first_rows) == SAMPLE_ROWS:
            yield from islice(self._all_rows, SAMPLE_ROWS, None)

    def _parsed(self) -> Iterator[Cells]:
        self._spoiled = []
        with _reading():
            yield from self._sheets.rows(self._title, self._spoiled)

    def check_text(self, column: int, rows: Container[int]) -> None:
        for row, place, value in self._spoiled:
            if place == column and row in rows:
                cell = f"{get_column_letter(column + 1)}{row + 1}"
                cause = f"Excel has made {value} of the word in {cell}"
                raise FormatError(f"{cause}; format the column as Text and type it again", row + 1)

    def lacks(self) -> list[Feature]:
        drawn = any(name.startswith("xl/drawings/drawing") for name in self._members)
        return [Feature.DRAWINGS] if drawn else []

    def write(self, rows: Iterable[Row | Rows]) -> list[bytes]:
        old, new = list(self.rows()), [row for some in rows for row in some.each()]
        if new == list(enumerate(old)):
            return [self._data]
        check_rows(len(new))
        with _reading():
            book = openpyxl.load_workbook(io.BytesIO(self._data), rich_text=True)
        sheet = book[self._title]
        moved = next((i for i, row in enumerate(new) if row.source != i), len(new))
        for merged in [span for span in sheet.merged_cells.ranges if span.max_row > moved]:
            sheet.unmerge_cells(merged.coord)
        _move_rows(sheet, new, len(old))
        width = sheet.max_column
        for number, (source, cells) in enumerate(new, 1):
            before = [] if source is None else old[source]
            for column, text in enumerate(
                cells + [""] * (width - len(cells)) * (source is None), 1
            ):
                if source is None or [text] != (before[column - 1 : column] or [""]):
                    if isinstance(sheet.cell(number, column), MergedCell):
                        place = sheet.cell(number, column).coordinate
                        span = next(span for span in sheet.merged_cells.ranges if place in span)
                        sheet.unmerge_cells(span.coord)
                    _put(sheet.cell(number, column), text)
        return [_saved(book)]
