"""Rows of cells in text or in a workbook, whatever the columns mean."""

import codecs
import csv
import io
import re
from abc import ABC, abstractmethod
from collections import Counter, deque
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from itertools import chain, compress, count, islice, repeat, tee, zip_longest
from operator import contains
from typing import Any, NamedTuple

from corpora.formats import archive, decoding
from corpora.formats.base import Choice, Data, Feature, FormatError, Settings, chosen, later
from corpora.formats.memory import memo, utf8

Cells = list[str]
DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|"}
# Guesses rest on this many rows.
SAMPLE_ROWS = 2000

# A spreadsheet runs a cell that starts like this, unless an apostrophe stands before it.
_FORMULA = re.compile(r"'*[=+\-@](?!\d+(?:[.,]\d+)?\Z).", re.DOTALL)
_BATCH_ROWS = 250


class Row(NamedTuple):
    """A row to write, and which of the table's rows it replaces, if any."""

    source: int | None
    cells: Cells

    def each(self) -> Iterator["Row"]:
        yield self


class Rows(NamedTuple):
    """For speed, rows in a row that stay in their places. The last is not empty."""

    source: int  # of the first
    old: list[Cells]
    changed: dict[int, Cells]  # by place among these

    def each(self) -> Iterator[Row]:
        return (Row(self.source + i, self.changed.get(i, old)) for i, old in enumerate(self.old))


class Table(ABC):
    drops_empty_cells = False  # A row's length says nothing.

    @abstractmethod
    def choices(self) -> list[Choice]: ...

    @abstractmethod
    def rows(self) -> Iterator[Cells]:
        """All of them, the empty ones too. They may differ in length."""

    @abstractmethod
    def write(self, rows: Iterable[Row | Rows]) -> Iterable[bytes]:
        """The file with other rows, in the same order. Cells that are equal keep their bytes."""

    def line(self, row: int) -> int:
        """The line on which the row with this index starts."""
        return row + 1

    def numbered(self) -> Iterator[tuple[int, Cells]]:
        """Each row with its line."""
        return enumerate(self.rows(), 1)

    def check_text(self, column: int, rows: Container[int]) -> None:
        """Refuse words in these rows, once read, that a spreadsheet has made something else."""
        return

    def may_hold(self, character: str) -> bool:
        """False if it is quick to tell that no row starts with this."""
        return True

    def extras(self) -> list[str]:
        return []

    def lacks(self) -> list[Feature]:
        return []


class Tabbed(decoding.Text, Table):
    """Nothing is quoted: `"` is a word."""

    def rows(self) -> Iterator[Cells]:
        lines = map(str.rstrip, decoding.lines(self.blocks()), repeat("\r\n"))
        return map(str.split, lines, repeat("\t"))

    def may_hold(self, character: str) -> bool:
        starts = ["\n" + character, '\n"' + character]
        texts = decoding.whole_lines(self.blocks())
        return any(start in text for text in texts for start in starts)

    def _records(self) -> Iterator[str]:
        return decoding.lines(self.blocks())

    def _cells(self, record: str) -> Cells:
        return record.rstrip("\r\n").split("\t")

    def _spelled(self, cells: Cells, old: Cells, record: str) -> str:
        """`record` is how the `old` cells were written."""
        return "\t".join(cells)

    def _written(self, new: Iterable[Row | Rows]) -> Iterator[str]:
        usual = decoding.ending_of(next(self._records())) or "\n"
        records, spelled = self._records(), self._spelled
        held, last, passed = "", "", 0
        for rows in new:
            yield held
            if isinstance(rows, Row) and rows.source is None:
                held = spelled(rows.cells, [], "") + usual
                continue
            size, first = 1 if isinstance(rows, Row) else len(rows.old), (rows.source or 0) - passed
            own, passed = list(islice(records, first, first + size)), passed + first + size
            if not decoding.ending_of(last := own[-1]):
                own[-1] += usual
            olds, changed = (
                ([self._cells(last)], {0: rows.cells}) if isinstance(rows, Row) else rows[1:]
            )
            for i, cells in changed.items():
                if cells != olds[i]:
                    text = own[i].rstrip("\r\n")
                    own[i] = spelled(cells, olds[i], text) + own[i][len(text) :]
            held = "".join(own)
        last = deque(chain([last], records), maxlen=1)[0]
        yield held if decoding.ending_of(last) else held.rstrip("\r\n")

    def write(self, rows: Iterable[Row | Rows]) -> Iterator[bytes]:
        return self.encode(self._written(rows))


def spaced_cells(line: str) -> Cells:
    if line.startswith(("%%", "<")) and "\t" not in line:
        return (
            [line.rstrip("\r\n")] if line.rstrip().endswith(">") or line[0] == "%" else line.split()
        )
    if "\t" not in line:
        return line.split()
    return cells if all(cells := line.strip().split("\t")) else [*filter(None, cells)]


class Spaced(Tabbed):
    """Any number of tabs stand between cells, or of spaces in a line without tabs."""

    def rows(self) -> Iterator[Cells]:
        return map(spaced_cells, decoding.lines(self.blocks()))

    def _cells(self, record: str) -> Cells:
        return spaced_cells(record)

    def _spelled(self, cells: Cells, old: Cells, record: str) -> str:
        if "\t" in record and "\t\t" not in record and all(cells):
            return "\t".join(cells)
        gaps = re.findall(r"\t+" if "\t" in record else r"\s+", record.strip())
        if not gaps or ("\t" not in record and any(" " in cell for cell in cells)):
            gaps = ["\t"]
        cells = [cell or "_" for cell in cells] if any(cells) else []
        pairs = zip_longest(cells[1:], gaps[: len(cells) - 1], fillvalue=gaps[-1])
        return "".join([*cells[:1], *(gap + cell for cell, gap in pairs)]) if cells else ""


def _as_text(cell: str) -> str:
    return "'" + cell if _FORMULA.match(cell) else cell


@memo
def _csv_cell(cell: str) -> str:
    csv.writer(text := io.StringIO()).writerow([_as_text(cell), ""])
    return text.getvalue().removesuffix(",\r\n")


def _from_text(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


def likely_delimiter(text: str) -> str:
    """The one that cuts the most lines into the same number of cells, and into most cells."""
    lines = [line for line in islice(decoding.lines([text]), SAMPLE_ROWS) if line.strip()]

    def fit(name: str) -> tuple[int, int]:
        widths: Counter[int] = Counter()
        with suppress(csv.Error):
            widths.update(len(row) for row in csv.reader(lines, delimiter=DELIMITERS[name]))
        # A list of words has a comma here and there.
        usual = [(n, width) for width, n in widths.items() if width > 1 and n > widths[1] / 2]
        return max(usual, default=(0, int(name == "comma")))

    return max(DELIMITERS, key=fit)


class Quoted(Tabbed):
    """CSV, as spreadsheets save it."""

    _OPTIONS = [(name, name.capitalize()) for name in DELIMITERS]

    def __init__(self, data: Data, settings: Settings) -> None:
        super().__init__(data, settings)
        start = next(self.blocks())
        self._name = chosen(settings, "delimiter", self._OPTIONS, lambda: likely_delimiter(start))
        self._delimiter = DELIMITERS[self._name]
        self._cell = re.compile(r'{0}( *"(?:[^"]|"")*"|[^{0}]*)'.format(re.escape(self._delimiter)))
        self._needs_care = re.compile(rf"[\"\n\r]|{re.escape(self._delimiter)}'*[=+\-@]").search

    def choices(self) -> list[Choice]:
        own = Choice("delimiter", "Between columns", self._name, self._OPTIONS)
        return [*super().choices(), own]

    def _reader(self, lines: Iterator[str]) -> Any:
        return csv.reader(lines, delimiter=self._delimiter, strict=True, skipinitialspace=True)

    def numbered(self) -> Iterator[tuple[int, Cells]]:
        reader, line = self._reader(decoding.lines(self.blocks())), 1
        try:
            for row in reader:
                yield line, [*map(_from_text, row)]
                line = reader.line_num + 1
        except csv.Error:
            cause = 'a quotation mark is not closed; in CSV, the word " is written as """"'
            raise FormatError(cause, line) from None

    def _batches(self) -> Iterator[list[Cells]]:
        """What `numbered` gives without the lines, but quicker."""
        lines, behind = tee(decoding.lines(self.blocks()))
        reader, passed = self._reader(lines), 0
        try:
            while batch := list(islice(reader, _BATCH_ROWS)):
                raw, passed = list(islice(behind, reader.line_num - passed)), reader.line_num
                records = raw if len(raw) == len(batch) else map("".join, batch)
                for index in list(compress(count(), map(contains, records, repeat("'")))):
                    batch[index] = [*map(_from_text, batch[index])]
                yield batch
        except csv.Error:
            deque(self.numbered(), maxlen=0)  # It knows the line of the error.
            raise

    def rows(self) -> Iterator[Cells]:
        return chain.from_iterable(self._batches())

    def line(self, row: int) -> int:
        return next(islice(self.numbered(), row, None))[0]

    def _records(self) -> Iterator[str]:
        lines = super()._records()
        for line in lines:
            if '"' in line:  # A quoted cell may go on in the next line.
                ahead, behind = tee(chain([line], lines))
                next(reader := self._reader(ahead))
                yield "".join(islice(behind, reader.line_num))
            else:
                yield line

    def _cells(self, record: str) -> Cells:
        return [*map(_from_text, next(self._reader(decoding.lines([record])), []))]

    def _spelled(self, cells: Cells, old: Cells, record: str) -> str:
        between, plain = self._delimiter, self._delimiter.join(cells)
        is_plain = plain.count(between) == len(cells) - 1 and not self._needs_care(between + plain)
        if is_plain and record == between.join(old):
            return plain
        written = self._cell.findall(self._delimiter + record)
        spelled = []
        for index, cell in enumerate(cells):
            was = written[index] if index < len(written) else ""
            if index < len(old) and cell == old[index]:
                spelled.append(was)
            elif was.startswith('"') or {self._delimiter, '"', "\n", "\r"} & set(cell):
                spelled.append('"{}"'.format(_as_text(cell).replace('"', '""')))
            else:
                spelled.append(_as_text(cell))
        return self._delimiter.join(spelled)


def open_workbook(data: Data, settings: Settings) -> Table:
    table: Table = later("corpora.formats.workbook", "Workbook")(data, settings)
    return table


def open_table(name: str, data: bytes, settings: Settings | None = None) -> Table:
    """A workbook, or text with tabs, or else CSV. Errors do not name the file."""
    settings = settings or {}
    if archive.is_zip(data):
        return open_workbook(data, settings)
    tabbed = Tabbed(data, settings)
    start = next(tabbed.blocks())
    has_tabs = likely_delimiter(start) == "tab" if name.lower().endswith(".csv") else "\t" in start
    return tabbed if has_tabs and not settings.get("delimiter") else Quoted(data, settings)


def csv_pieces(rows: Iterable[Iterable[str]]) -> Iterator[bytes]:
    """CSV that a spreadsheet opens as UTF-8, and in which no cell is a formula."""
    lines = ((",".join(map(_csv_cell, row)) or '""' * bool(row)) + "\r\n" for row in rows)
    pieces = utf8(lines)
    return chain((codecs.BOM_UTF8 + first for first in islice(pieces, 1)), pieces)


def tsv_pieces(rows: Iterable[Iterable[str]]) -> Iterator[bytes]:
    """The cells must hold no tabs or line breaks."""
    return utf8("\t".join(row) + "\n" for row in rows)


def xlsx_bytes(rows: Iterable[Iterable[str]]) -> bytes:
    """A workbook in which every cell is text. The first row is its header."""
    data: bytes = later("corpora.formats.workbook", "new_workbook")(rows)
    return data
