"""What an experiment gives: figures that a page, a terminal and a benchmark can all show."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, Literal, NamedTuple

from taggers.recipe import Recipe

# Accuracies and shares are fractions. A gain is a difference of two, and a chance is a p-value.
Kind = Literal["text", "tag", "number", "decimal", "accuracy", "share", "gain", "chance"]
Cell = str | int | float | None


class Table(NamedTuple):
    name: str  # unique in its report
    title: str
    columns: dict[str, Kind]
    rows: Sequence[Sequence[Cell]]
    help: str = ""
    # Whether the columns after the first count how often each row was taken for each other one.
    matrix: bool = False


class Plot(NamedTuple):
    """Accuracy against another quantity."""

    name: str
    title: str
    x_title: str
    series: dict[str, Sequence[tuple[float, float]]]
    log_x: bool = False
    # Whether lines join the points of a series. If not, and each has one, it is labelled there.
    joined: bool = True
    y_title: str = "Accuracy"  # of a fraction
    help: str = ""


class Report(NamedTuple):
    summary: str  # the finding, in a sentence or two
    parts: Sequence[Table | Plot]
    recipe: Recipe | None = None  # if the experiment found one that is better than that in use

    def table(self, name: str) -> list[dict[str, Any]]:
        """The rows of a table, each by column."""
        table = next(p for p in self.parts if p.name == name and isinstance(p, Table))
        return [dict(zip(table.columns, row, strict=True)) for row in table.rows]

    def as_json(self) -> str:
        parts = [{"type": type(part).__name__.lower(), **part._asdict()} for part in self.parts]
        recipe = self.recipe and asdict(self.recipe)
        whole = {"summary": self.summary, "parts": parts, "recipe": recipe}
        return json.dumps(whole, ensure_ascii=False, default=lambda number: number.item())

    @classmethod
    def from_json(cls, text: str) -> "Report":
        whole = json.loads(text)
        parts = [(Table if p.pop("type") == "table" else Plot)(**p) for p in whole["parts"]]
        return cls(whole["summary"], parts, whole["recipe"] and Recipe(**whole["recipe"]))
