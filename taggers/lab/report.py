"""What an experiment gives: figures that a page, a terminal and a benchmark can all show."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from taggers.recipe import Recipe

# Accuracies and shares are fractions.
Kind = Literal["text", "tag", "number", "decimal", "accuracy", "share"]
Cell = str | int | float | None


class Table(NamedTuple):
    name: str  # unique in its report
    title: str
    columns: dict[str, Kind]
    rows: Sequence[Sequence[Cell]]
    help: str = ""


class Plot(NamedTuple):
    """Accuracy against another quantity."""

    name: str
    title: str
    x_title: str
    series: dict[str, Sequence[tuple[float, float]]]
    log_x: bool = False
    joined: bool = True  # whether lines join the points of a series


class Report(NamedTuple):
    summary: str  # the finding, in a sentence or two
    parts: Sequence[Table | Plot]
    recipe: Recipe | None = None  # if the experiment found one that is better than that in use
