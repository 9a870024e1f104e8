"""A report's parts as the tables and charts of a page, and as text for a terminal."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from annotator.charts import Chart, series_chart
from annotator.tables import Column, Table
from annotator.templatetags.tables import shown
from taggers.lab import report
from taggers.tags import SEPARATOR, label

ROWS_A_PAGE = 15
# A confusion stands out if it takes this share of its row, and is more than one word.
_NOTABLE = 0.03


class Figure(NamedTuple):
    plot: report.Plot
    chart: Chart


def _value(place: int, row: Sequence[Any]) -> Any:
    value = row[place]
    return label(value) if isinstance(value, str) and SEPARATOR in value else value


def _look(title: str, place: int, row: Sequence[Any]) -> str:
    if row[0] == title or not row[place]:
        return "agreed" if row[place] else "none"
    return "notable" if row[place] >= max(_NOTABLE * sum(row[1:]), 2) else ""


def table_of(table: report.Table) -> Table:
    columns = [
        Column(
            title,
            partial(_value, place),
            "score" if kind == "accuracy" else kind,
            look=partial(_look, title, place) if table.matrix and place else None,
        )
        for place, (title, kind) in enumerate(table.columns.items())
    ]
    # A short table is worth seeing whole.
    whole = table.matrix or len(table.rows) <= ROWS_A_PAGE + 5
    return Table(
        table.name,
        table.title,
        columns,
        table.rows,
        empty="None.",
        help=table.help,
        rows_a_page=len(table.rows) + 1 if whole else ROWS_A_PAGE,
        look="matrix" if table.matrix else "",
    )


def _figure(plot: report.Plot) -> Figure:
    axes = {"x": plot.x_title, "y": plot.y_title}
    return Figure(plot, series_chart(plot.series, **axes, log=plot.log_x, joined=plot.joined))


def parts_of(found: report.Report) -> list[Table | Figure]:
    return [
        table_of(part) if isinstance(part, report.Table) else _figure(part)
        for part in found.parts
        if isinstance(part, report.Table) or any(part.series.values())
    ]


def printable(text: str) -> str:
    """A word from a file must not steer the terminal."""
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cs") else c for c in text)


def _width(text: str) -> int:
    spacing = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in spacing)


def _aligned(rows: list[list[str]], figures: Sequence[bool]) -> Iterator[str]:
    rows = [list(map(printable, row)) for row in rows]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = (" " * (width - _width(text)) for text, width in zip(row, widths, strict=True))
        cells = zip(row, gaps, figures, strict=True)
        yield "  ".join(gap + x if figure else x + gap for x, gap, figure in cells).rstrip()


def as_text(found: report.Report, most_rows: int) -> Iterator[str]:
    """Lines. A plot comes as its numbers."""
    yield printable(found.summary)
    for part in parts_of(found):
        if isinstance(part, Figure):
            title, help, figures = part.plot.title, part.plot.help, [False, True, True]
            header, rows, most = part.chart.header, list(part.chart.numbers), most_rows
        else:
            title, help, figures = part.title, part.help, [x.is_figure for x in part.columns]
            header = [x.title for x in part.columns]
            most = len(part.rows) if part.look else most_rows
            rows = [[shown(x.kind, x.of(row)) for x in part.columns] for row in part.rows]
        yield from ("", printable(title), *_aligned([header, *rows[:most]], figures))
        if len(rows) > most:
            yield f"… and {len(rows) - most:,} more (--rows shows more)"
        if help:
            yield printable(help)
