"""Tables that a page shows with `{% table %}`, and that can be downloaded as CSV."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone

from annotator.downloads import attachment
from corpora.formats.tables import csv_pieces

# An accuracy is shown rounded down and a share to the nearest. CSV has both as fractions.
# Progress is a share that is drawn as a bar. A score is an accuracy with two decimals, a gain is
# the difference of two, and a chance is a p-value.
Figure = Literal["number", "decimal", "accuracy", "share", "progress", "score", "gain", "chance"]
Kind = Figure | Literal["text", "tag", "time", "date"]


class Column(NamedTuple):
    title: str
    value: str | Callable[[Any], Any]  # A row's attribute, with dots, or a function of the row.
    kind: Kind = "text"
    link: Callable[[Any], str | None] | None = None
    look: Callable[[Any], str] | None = None  # A CSS class for a row's cell.

    def of(self, row: Any) -> Any:
        return (attrgetter(self.value) if isinstance(self.value, str) else self.value)(row)

    @property
    def is_figure(self) -> bool:
        return self.kind not in ("text", "tag", "time", "date")


def cell(value: object) -> str:
    if isinstance(value, datetime):
        return timezone.localtime(value).isoformat(" ", "seconds")
    if isinstance(value, float):
        return f"{value:.2e}" if 0 < value < 1e-6 else f"{value:.6f}".rstrip("0").rstrip(".")
    return "" if value is None else str(value)


@dataclass(frozen=True)
class Table:
    name: str  # Unique on its page, and the name of the download.
    title: str
    columns: Sequence[Column]
    rows: Sequence[Any] | QuerySet[Any]
    empty: str = ""  # What to do next if there are no rows.
    help: str = ""
    rows_a_page: int = 20
    actions: str = ""  # A template for one more cell, which gets `row`.
    look: str = ""  # A CSS class.

    def cells(self) -> Iterator[list[str]]:
        yield [column.title for column in self.columns]
        yield from ([cell(column.of(row)) for column in self.columns] for row in self.rows)


def render_tables(request: HttpRequest, page: str, context: Mapping[str, Any]) -> HttpResponseBase:
    """The page, or with `?csv=NAME` all rows of the table of that name in its context."""
    if (name := request.GET.get("csv")) is None:
        return render(request, page, context)
    for table in context.values():
        if isinstance(table, Table) and table.name == name:
            return attachment(f"{name}.csv", csv_pieces(table.cells()))
    raise Http404
