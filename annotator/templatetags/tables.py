"""Drawing an `annotator.tables.Table`."""

import math
from collections.abc import Callable
from typing import Any

from django import template
from django.core.paginator import Paginator
from django.utils.html import format_html

from annotator.tables import Column, Kind, Table
from annotator.templatetags import display

register = template.Library()


def _progress(done: float) -> str:
    bar = '<progress max="1" value="{}" aria-hidden="true"></progress> <span>{}%</span>'
    return format_html(bar, f"{done:.3f}", math.floor(100 * done))


_SHOWN: dict[str, Callable[[Any], str]] = {
    "number": display.number,
    "decimal": "{:,.2f}".format,
    "accuracy": display.percent,
    "share": display.share,
    "score": "{:.2%}".format,
    "gain": lambda gain: f"{100 * gain:+z.2f}",
    "chance": lambda chance: "< 0.001" if chance < 0.001 else f"{chance:.3f}",
    "progress": _progress,
    "time": display.ago,
    "date": lambda day: f"{day.day} {day:%b %Y}",
}


def shown(kind: Kind, value: Any) -> str:
    return display.MISSING if value is None else _SHOWN.get(kind, str)(value)


def _cell(column: Column, row: Any) -> tuple[str, str, str | None]:
    """Its CSS classes, its text and its link."""
    looks = ["n" if column.is_figure else column.kind, column.look(row) if column.look else ""]
    text = shown(column.kind, column.of(row))
    return " ".join(filter(None, looks)), text, column.link(row) if column.link else None


@register.inclusion_tag("table.html", takes_context=True)
def table(context: Any, table: Table) -> dict[str, Any]:
    query, key = context["request"].GET, f"{table.name}-page"
    page = Paginator(table.rows, table.rows_a_page).get_page(query.get(key))

    def address(name: str, value: object) -> str:
        changed = query.copy()
        changed[name] = str(value)
        return f"?{changed.urlencode()}"

    return dict(context.flatten()) | {
        "table": table,
        "page": page,
        "rows": [(row, [_cell(column, row) for column in table.columns]) for row in page],
        "download": address("csv", table.name),
        "previous": page.has_previous() and address(key, page.number - 1),
        "next": page.has_next() and address(key, page.number + 1),
    }
