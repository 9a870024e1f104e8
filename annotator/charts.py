"""The geometry of the SVG charts that templates/chart.html draws."""

import math
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from annotator.tables import cell
from corpora.formats.tables import csv_pieces

LEFT, RIGHT, TOP, BOTTOM = 56, 536, 12, 192
MAX_BAR_WIDTH = 40


class Point(NamedTuple):
    x: float
    y: float
    label: str
    when: date | None = None  # Stands for the label in CSV, where it must be sortable.


class Tick(NamedTuple):
    at: float
    label: str


class Bar(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    title: str


@dataclass
class Chart:
    x_title: str
    y_title: str
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    # The numbers behind the picture: a point's label, and then its quantities.
    header: list[str]
    rows: list[tuple[Point, list[float]]]
    line: str = ""
    mark: tuple[float, float] | None = None
    bars: list[Bar] = field(default_factory=list)

    @property
    def download(self) -> str:
        """An address that holds the CSV itself, so it has exactly what is drawn, even a preview."""
        rows = ([cell(x) for x in (p.when or p.label, *numbers)] for p, numbers in self.rows)
        data = b"".join(csv_pieces([self.header, *rows]))
        return f"data:text/csv;base64,{b64encode(data).decode()}"


class _Axis:
    """Maps values from zero up to a round number onto pixels."""

    def __init__(self, largest: float, start: int, end: int) -> None:
        rough = max(largest / 4, 1)
        unit = 10 ** math.floor(math.log10(rough))
        step = next(unit * n for n in (1, 2, 5, 10) if unit * n >= rough)
        self.top: int = step * max(1, math.ceil(largest / step))
        self.start, self.end = start, end
        self.ticks = [Tick(self(v), _short(v, self.top)) for v in range(0, self.top + 1, step)]

    def __call__(self, value: float) -> float:
        return round(self.start + (self.end - self.start) * float(value) / self.top, 1)


def _short(value: int, top: int) -> str:
    unit, letter = (
        (1_000_000, "M") if top >= 1_000_000 else (1000, "k") if top >= 10_000 else (1, "")
    )
    return f"{value / unit:,g}{letter}" if value else "0"


def _path(points: Sequence[tuple[float, float]]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def line_chart(points: Sequence[Point], *, x: str, y: str, key: str, mark: Point) -> Chart:
    """Two quantities against each other. `key` names what the points' labels are."""
    across = _Axis(max(p.x for p in points), LEFT, RIGHT)
    up = _Axis(max(p.y for p in points), BOTTOM, TOP)
    rows = [(p, [p.x, p.y]) for p in points]
    line = _path([(across(p.x), up(p.y)) for p in points])
    dot = (across(mark.x), up(mark.y))
    return Chart(x, y, across.ticks, up.ticks, [key, x, y], rows, line, dot)


def _labelled(points: Sequence[Point], x: str, y: str, x_ticks: list[Tick], up: _Axis) -> Chart:
    return Chart(x, y, x_ticks, up.ticks, [x, y], [(p, [p.y]) for p in points])


def time_chart(points: Sequence[Point], *, x: str, y: str) -> Chart:
    """A quantity over time. Needs two points or more, in order."""
    up, first, last = _Axis(max(p.y for p in points), BOTTOM, TOP), points[0], points[-1]
    pixels = (RIGHT - LEFT) / max(last.x - first.x, 1)
    chart = _labelled(points, x, y, [Tick(LEFT, first.label), Tick(RIGHT, last.label)], up)
    chart.line = _path([(LEFT + (p.x - first.x) * pixels, up(p.y)) for p in points])
    chart.mark = (LEFT + (last.x - first.x) * pixels, up(last.y))
    return chart


def bar_chart(points: Sequence[Point], *, x: str, y: str) -> Chart:
    """One evenly spaced bar a point."""
    up, slot = _Axis(max(p.y for p in points), BOTTOM, TOP), (RIGHT - LEFT) / len(points)
    middles = [round(LEFT + slot * (i + 0.5), 1) for i in range(len(points))]
    ticks = [Tick(at, p.label) for at, p in zip(middles, points, strict=True)]
    chart = _labelled(points, x, y, ticks[:: -math.ceil(len(points) / 4)], up)
    width = round(min(0.8 * slot, MAX_BAR_WIDTH), 1)
    chart.bars = [
        Bar(at - width / 2, up(p.y), width, BOTTOM - up(p.y), f"{p.label}: {p.y:,.0f}")
        for at, p in zip(middles, points, strict=True)
    ]
    return chart
