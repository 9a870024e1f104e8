"""The geometry of the SVG charts that templates/chart.html draws."""

import math
from base64 import b64encode
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from annotator.tables import cell
from annotator.templatetags.display import number
from corpora.formats.tables import csv_pieces

LEFT, RIGHT, TOP, BOTTOM = 56, 536, 12, 192
MAX_BAR_WIDTH = 40
# Series differ in the shape of their marks and in their dashes, and not only in colour.
_SHAPES = (
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z",
    "m-3.5-3.5h7v7h-7z",
    "m0-4.5l4.5 8h-9z",
    "m0-5l5 5l-5 5l-5-5z",
    "m0 4.5l4.5-8h-9z",
    "m-1.5-4.5h3v3h3v3h-3v3h-3v-3h-3v-3h3z",
    "m-4-4h8l-8 8h8z",
)
_STYLES = 7
# A line with more points shows only some of their marks.
_MOST_MARKS = 16
_LETTER_WIDTH, _LINE_HEIGHT = 5.6, 11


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


class Series(NamedTuple):
    name: str
    style: int  # which colour and dash
    line: str
    marks: list[tuple[str, str]]  # a path, and the words for it
    key: str  # the path of its mark in the legend, or "" if it is labelled where it is drawn


class Label(NamedTuple):
    x: float
    y: float
    text: str
    ends_at: float | None = None  # if it stands to the left of its point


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
    series: list[Series] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    shown: Sequence[Callable[[float], str]] = (number, number)  # for each quantity

    @property
    def numbers(self) -> Iterator[list[str]]:
        for point, values in self.rows:
            yield [point.label, *(show(x) for show, x in zip(self.shown, values, strict=False))]

    @property
    def download(self) -> str:
        """An address that holds the CSV itself, so it has exactly what is drawn, even a preview."""
        rows = ([cell(x) for x in (p.when or p.label, *numbers)] for p, numbers in self.rows)
        data = b"".join(csv_pieces([self.header, *rows]))
        return f"data:text/csv;base64,{b64encode(data).decode()}"


def _round_step(rough: float) -> float:
    unit = 10.0 ** math.floor(math.log10(rough))
    return next(unit * n for n in (1, 2, 5, 10) if unit * n >= rough)


class _Axis:
    """Maps values from zero up to a round number onto pixels."""

    def __init__(self, largest: float, start: int, end: int) -> None:
        step = int(_round_step(max(largest / 4, 1)))
        self.top: int = step * max(1, math.ceil(largest / step))
        self.start, self.end = start, end
        self.ticks = [Tick(self(v), _short(v, self.top)) for v in range(0, self.top + 1, step)]

    def __call__(self, value: float) -> float:
        return round(self.start + (self.end - self.start) * float(value) / self.top, 1)


class _Span:
    """Maps the range of some values onto pixels. It starts at zero only if they come near it."""

    def __init__(self, values: Sequence[float], start: int, end: int, *, log: bool = False) -> None:
        low, high = min(values), max(values)
        self._scale: Callable[[float], float] = math.log10 if log and low > 0 else float
        if self._scale is float:
            step = _round_step((high - low) / 5 or abs(high) / 50 or 1)
            first = math.floor(low / step + 1e-9)
            last = max(math.ceil(high / step - 1e-9), first + 1)
            marks = [round(n * step, 9) for n in range(first, last + 1)]
        else:
            powers = range(math.floor(math.log10(low)), math.floor(math.log10(high)) + 2)
            marks = [n * 10.0**p for p in powers for n in ((1, 2, 5) if high < 500 * low else (1,))]
            first = max(bisect_right(marks, low) - 1, 0)
            marks = marks[first : max(bisect_left(marks, high), first + 1) + 1]
        self._low, self._start = self._scale(marks[0]), start
        self._pixels = (end - start) / (self._scale(marks[-1]) - self._low)
        # Small and large numbers stand on one log axis, so they share no unit.
        self.ticks = [Tick(self(x), f"{x:,.9g}" if log else _short(x, marks[-1])) for x in marks]

    def __call__(self, value: float) -> float:
        return round(self._start + (self._scale(value) - self._low) * self._pixels, 1)


def _short(value: float, top: float) -> str:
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


def _label(text: str, x: float, y: float, taken: list[Label]) -> Label | None:
    """Beside this point, if there is room among the other labels and marks."""

    def width(label: Label) -> float:
        return _LETTER_WIDTH * len(label.text)

    def collide(a: Label, b: Label) -> bool:
        return abs(a.y - b.y) < _LINE_HEIGHT and a.x < b.x + width(b) and b.x < a.x + width(a)

    wide = _LETTER_WIDTH * len(text)
    places = [(8, 0), (-8 - wide, 0), (-4, -12), (4 - wide, -12), (-4, 12), (4 - wide, 12)]
    for dx, dy in places:
        label = Label(round(x + dx, 1), y + dy, text, round(x + dx + wide, 1) if dx < -4 else None)
        inside = label.x > LEFT and label.x + wide < RIGHT + 36 and label.y < BOTTOM
        if inside and not any(collide(label, other) for other in taken):
            return label
    return None


def series_chart(
    series: Mapping[str, Sequence[tuple[float, float]]], *, x: str, y: str, log: bool, joined: bool
) -> Chart:
    """Shares against a quantity, for one series or more. The axes cover what the points need."""
    rows = [(Point(a, b, name), [a, b]) for name, points in series.items() for a, b in points]
    across = _Span([p.x for p, _ in rows], LEFT, RIGHT, log=log)
    up = _Span([100 * p.y for p, _ in rows], BOTTOM, TOP)
    y_ticks = [Tick(at, f"{label}%") for at, label in up.ticks]
    chart = Chart(x, y, across.ticks, y_ticks, ["Series", x, y], rows)
    chart.shown = (lambda a: f"{a:,.0f}" if a >= 100 else f"{a:.3g}"), "{:.2%}".format
    drawn = {name: [(across(a), up(100 * b)) for a, b in ps] for name, ps in series.items() if ps}
    marks = [Label(a - 5, b, "oo") for points in drawn.values() for a, b in points]
    keyed, alone = 0, not joined and len(marks) == len(drawn)
    for name, points in drawn.items():
        if label := alone and _label(name, *points[0], marks + chart.labels):
            chart.labels.append(label)
        turn = 0 if label else keyed + alone
        keyed += not label
        shape = _SHAPES[(turn + turn // _STYLES) % len(_SHAPES)]
        every = len(points) // _MOST_MARKS * joined + 1
        titles = [f"{name}: {chart.shown[0](a)}, {b:.2%}" for a, b in series[name]]
        paths = [(f"M{a} {b}{shape}", title) for (a, b), title in zip(points, titles, strict=True)]
        line, key = _path(points) if joined else "", "" if label else f"M14 6{shape}"
        chart.series.append(Series(name, turn % _STYLES, line, paths[::every], key))
    return chart
