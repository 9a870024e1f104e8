"""The cells of a workbook's sheets, as text. Import it late: openpyxl is slow to load.

openpyxl reads the workbook's structure, and each cell that is not plain text. Left to read the
rows too, it takes five times as long.
"""

import datetime
import io
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from lxml import etree
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils import column_index_from_string
from openpyxl.worksheet._reader import ROW_TAG, VALUE_TAG, WorkSheetParser
from openpyxl.xml.constants import SHEET_MAIN_NS

from corpora.formats.base import FormatError
from corpora.formats.memory import memo
from corpora.formats.tables import Cells

MAX_ROWS = 2**20  # Excel's own limit
MAX_COLUMNS = 200
_TEXT_TAG = f"{{{SHEET_MAIN_NS}}}t"
_column_number = memo(column_index_from_string)

Spoiled = list[tuple[int, int, str]]  # The row, column and text of each date or error.


def check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise FormatError(f"a sheet holds at most {MAX_ROWS:,} rows; use CSV")


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return f"{value * 100:.15g}%" if cell.number_format.endswith("%") else f"{value:.15g}"
    return "" if value is None else str(value)


class Worksheets:
    def __init__(self, data: bytes) -> None:
        reader: Any = ExcelReader(io.BytesIO(data), read_only=True, data_only=True)
        reader.read_manifest()
        reader.read_strings()
        reader.read_workbook()
        apply_stylesheet(reader.archive, book := reader.wb)
        self.paths: dict[str, str] = {
            sheet.name: link.target
            for sheet, link in reader.parser.find_sheets()
            if link.target in reader.valid_files and "chartsheet" not in link.Type
        }
        self._archive, self._strings = reader.archive, reader.shared_strings
        self._sheet: Any = SimpleNamespace(parent=book)
        dates = book.epoch, book._date_formats, book._timedelta_formats
        self._parser: Any = WorkSheetParser(io.BytesIO(), self._strings, True, *dates)

    def _plain_text(self, cell: Any) -> str | None:
        if not len(cell):
            return ""
        kind, child = cell.get("t"), cell[0]
        if kind == "s" and child.tag == VALUE_TAG and child.text:
            return str(self._strings[int(child.text)])
        if kind == "inlineStr" and len(child) == 1 and (inner := child[0]).tag == _TEXT_TAG:
            return inner.text or ""
        return None

    def _cells(self, row: Any, index: int, spoiled: Spoiled) -> Cells:
        cells: Cells = []
        for element in row:
            place = element.get("r")
            column = _column_number(place.rstrip("0123456789")) - 1 if place else len(cells)
            if column >= MAX_COLUMNS:
                break
            if (text := self._plain_text(element)) is None:
                cell = ReadOnlyCell(self._sheet, **self._parser.parse_cell(element))
                text, times = _text(cell), datetime.date | datetime.time | datetime.timedelta
                if cell.data_type == "e" or isinstance(cell.value, times):
                    spoiled.append((index, column, text))
            if column == len(cells):
                cells.append(text)
            else:
                cells += [""] * (column + 1 - len(cells))
                cells[column] = text
        return cells

    def rows(self, title: str, spoiled: Spoiled) -> Iterator[Cells]:
        with self._archive.open(self.paths[title]) as file:
            count = 0
            found = etree.iterparse(
                file, tag=ROW_TAG, resolve_entities=False, remove_comments=True, remove_pis=True
            )
            for _, row in found:
                if not count and row.getroottree().docinfo.doctype:
                    raise ValueError("a sheet declares no entities")
                check_rows(number := int(float(row.get("r") or count + 1)))
                if number > count:
                    yield from ([] for _ in range(count + 1, number))
                    yield self._cells(row, number - 1, spoiled)
                    count = number
                row.clear()
