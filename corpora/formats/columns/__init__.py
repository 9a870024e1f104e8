"""One word a row: as text with tabs in the layouts of several tools, as CSV, or as a workbook."""

import csv
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import islice, takewhile
from operator import not_

from corpora.formats import decoding, tables
from corpora.formats.base import Data, Feature, File, Format, Passages, Settings
from corpora.formats.columns import layout, rendering, roles
from corpora.formats.columns.file import Columns
from corpora.formats.tables import Cells, Table

_CSV = "csv"
_RECOGNISED_LINES = 300
# Text in which fewer rows than this look like a word with its annotation is prose.
_USUAL = 0.75
_TAG = re.compile(r"[^a-z_/]*[A-Z][^a-z_/]*|[A-Z]+[(|.].*")
_QUOTED = re.compile(r'(?:""|\s)*"[^"\t]+"\t"[^"\t]+"')
_LACKS_STRUCTURE = (
    *(Feature.SPACING, Feature.MULTIWORDS, Feature.PARAGRAPHS),
    *(Feature.DOCUMENTS, Feature.METADATA, Feature.REMARKS),
)


def _mostly(test: Callable[[Cells], object], rows: list[Cells]) -> bool:
    return bool(rows) and sum(bool(test(row)) for row in rows) >= _USUAL * len(rows)


def _is_annotated(row: Cells) -> bool:
    cells = [cell for cell in map(str.strip, row) if cell]
    return len(cells) > 1 and all(cell.count(" ") < 3 for cell in cells[:3])


def _is_aligned(rows: list[Cells]) -> bool:
    """Whether TnT has put one tab after long words and more after short ones."""
    gaps = {len(list(takewhile(not_, row[1:]))) for row in rows}
    compact = [[*filter(None, row)] for row in rows]
    return (
        len(gaps) > 1
        and _mostly(_is_annotated, compact)
        and layout.preset_of(compact) == layout.TNT
    )


def _is_csv(lines: list[str]) -> bool:
    delimiter = tables.DELIMITERS[tables.likely_delimiter("".join(lines))]
    try:
        rows = [row[: layout.MAX_COLUMNS] for row in csv.reader(lines, delimiter=delimiter)]
    except csv.Error:
        return False
    header = roles.find_header(rows)
    words = layout.word_rows(rows[header or 0 :])
    if delimiter == "\t":  # Only quotation marks around whole rows show that cells are quoted.
        return bool(_QUOTED.match(next(filter(str.strip, lines[header or 0 :]), "")))
    if header is not None:
        return _mostly(lambda row: len(row) > 1 and _is_annotated([*row, "_"]), words)
    is_table = len(words) > 2 and len({len(row) for row in words}) == 1
    is_terse = _mostly(lambda row: _is_annotated(row) and " " not in "".join(row), words)
    return is_table and is_terse and layout.preset_of(rows) != layout.ANY


@lru_cache(maxsize=1)
def _kind_of(text: str) -> str | None:
    """The preset of a text with tabs, or CSV, or None if it is not plainly a table of words."""
    lines = list(islice(decoding.lines([text]), _RECOGNISED_LINES))
    if _is_csv(lines):
        return _CSV
    rows = [line.rstrip("\r\n").split("\t")[: layout.MAX_COLUMNS] for line in lines]
    header = roles.find_header(rows)
    words = layout.word_rows(rows[header or 0 :])
    if _mostly(_is_annotated, words) or (header is not None and len(rows[header]) > 1):
        return layout.TNT if header is None and _is_aligned(words) else layout.preset_of(rows)
    if layout.has_structure(rows) and _mostly(lambda row: not {" ", "<"} & set(row[0]), words):
        return layout.VERTICAL
    spaced = [tables.spaced_cells(row[0]) for row in words]
    is_tagged = _mostly(lambda row: len(row) == 2 and _TAG.fullmatch(row[1]), spaced)
    return layout.TNT if is_tagged and len(spaced) > 2 else None


def _opener(
    open_table: Callable[[Data, Settings], Table], preset: str | None
) -> Callable[[str, Data, Settings], File]:
    return lambda name, data, settings: Columns(
        name, data, settings, open_table(data, settings), preset
    )


def _tabbed(
    preset: str,
    suffixes: tuple[str, ...],
    renderer: Callable[[Passages, str], Iterable[bytes]] | None = None,
    lacks: tuple[Feature, ...] = (),
) -> Format:
    is_any = preset == layout.ANY
    return Format(
        name="tsv" if is_any else preset,
        label="Columns with tabs" if is_any else layout.PRESETS[preset],
        suffixes=suffixes,
        open=_opener(tables.Spaced if preset == layout.TNT else tables.Tabbed, preset),
        recognises=lambda text: _kind_of(text) == preset,
        streams=True,
        renderer=renderer,
        lacks=lacks,
    )


TSV = _tabbed(layout.ANY, (".tsv", ".tab"), rendering.tsv, (Feature.MULTIWORDS,))
FROG = _tabbed(layout.FROG, (".tsv", ".frog"))
TREETAGGER = _tabbed(
    layout.TREETAGGER, (".tsv",), rendering.treetagger, (Feature.TAG_FIELDS, *_LACKS_STRUCTURE)
)
TNT = _tabbed(
    layout.TNT,
    (".tt", ".tts"),
    rendering.tnt,
    (Feature.TAG_FIELDS, Feature.LEMMAS, *_LACKS_STRUCTURE),
)
VERTICAL = _tabbed(layout.VERTICAL, (".vrt", ".vert"), rendering.vertical, (Feature.MULTIWORDS,))
PYRRHA = _tabbed(
    layout.PYRRHA, (".tsv",), rendering.pyrrha, (Feature.UPOS, Feature.SENTENCES, *_LACKS_STRUCTURE)
)
CSV = Format(
    name=_CSV,
    label="CSV",
    suffixes=(".csv",),
    open=_opener(tables.Quoted, None),
    recognises=lambda text: _kind_of(text) == _CSV,
    streams=True,
    renderer=rendering.csv,
    lacks=(Feature.MULTIWORDS,),
)
XLSX = Format(
    name="xlsx",
    label="Excel workbook",
    suffixes=(".xlsx",),
    open=_opener(tables.open_workbook, None),
    member="xl/workbook.xml",
    renderer=rendering.xlsx,
    lacks=(Feature.MULTIWORDS,),
)
