"""Rows of cells in text or in a workbook, whatever the columns mean."""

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
from corpora.formats.memory import utf8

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


class Table(ABC):
    drops_empty_cells = False  # A row's length says nothing.

    @abstractmethod
    def choices(self) -> list[Choice]: ...

    @abstractmethod
    def rows(self) -> Iterator[Cells]:
        """All of them, the empty ones too. They may differ in length."""

    @abstractmethod
    def write(self, new: Iterable[Row]) -> Iterable[bytes]:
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

    def _spelled(self, cells: Cells, old: Cells, record: str) -> str:
        """`record` is how the `old` cells were written."""
        return "\t".join(cells)

    def _written(self, new: Iterable[Row]) -> Iterator[str]:
        usual = decoding.ending_of(next(self._records())) or "\n"
        olds = enumerate(zip(self._records(), self.rows(), strict=True))
        held, record, index = "", "", -1
        for source, cells in new:
            yield held
            if source is None:
                held = self._spelled(cells, [], "") + usual
                continue
            while index < source:
                index, (record, old) = next(olds)
            held = record
            if cells != old or record[-1] not in "\r\n":
                text = record.rstrip("\r\n")
                text = text if cells == old else self._spelled(cells, old, text)
                held = text + (decoding.ending_of(record) or usual)
        last = deque(chain([record], (left for _, (left, _) in olds)), maxlen=1)[0]
        yield held if decoding.ending_of(last) else held.rstrip("\r\n")

    def write(self, new: Iterable[Row]) -> Iterator[bytes]:
        return self.encode(self._written(new))


def spaced_cells(line: str) -> Cells:
    if line.startswith(("%%", "<")) and "\t" not in line:
        return (
            [line.rstrip("\r\n")] if line.rstrip().endswith(">") or line[0] == "%" else line.split()
        )
    return [cell for cell in line.strip().split("\t") if cell] if "\t" in line else line.split()


class Spaced(Tabbed):
    """Any number of tabs stand between cells, or of spaces in a line without tabs."""

    def rows(self) -> Iterator[Cells]:
        return map(spaced_cells, decoding.lines(self.blocks()))

    def _spelled(self, cells: Cells, old: Cells, record: str) -> str:
        gaps = re.findall(r"\t+" if "\t" in record else r"\s+", record.strip())
        if not gaps or ("\t" not in record and any(" " in cell for cell in cells)):
            gaps = ["\t"]
        cells = [cell or "_" for cell in cells] if any(cells) else []
        pairs = zip_longest(cells[1:], gaps[: len(cells) - 1], fillvalue=gaps[-1])
        return "".join([*cells[:1], *(gap + cell for cell, gap in pairs)]) if cells else ""


def _as_text(cell: str) -> str:
    return "'" + cell if _FORMULA.match(cell) else cell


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
        lines, behind = tee(super()._records())
        reader, passed = self._reader(lines), 0
        for _ in reader:
            yield "".join(islice(behind, reader.line_num - passed))
            passed = reader.line_num

    def _spelled(self, cells: Cells, old: Cells, record: str) -> str:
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
    rows, mark = iter(rows), "\ufeff"
    for first in rows:
        piece = io.StringIO()
        batch = chain([first], islice(rows, _BATCH_ROWS))
        csv.writer(piece).writerows(map(_as_text, row) for row in batch)
        yield (mark + piece.getvalue()).encode()
        mark = ""


def tsv_pieces(rows: Iterable[Iterable[str]]) -> Iterator[bytes]:
    """The cells must hold no tabs or line breaks."""
    return utf8("\t".join(row) + "\n" for row in rows)


def xlsx_bytes(rows: Iterable[Iterable[str]]) -> bytes:
    """A workbook in which every cell is text. The first row is its header."""
    data: bytes = later("corpora.formats.workbook", "new_workbook")(rows)
    return data
