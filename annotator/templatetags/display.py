"""Filters and tags that every template has."""

import math
from datetime import datetime, timedelta

from django import template
from django.utils import timezone
from django.utils.timesince import timesince

from annotator.accounts import access
from corpora.models import Project
from corpora.tally import CERTAIN

register = template.Library()
register.filter("manages", access.manages)
MISSING = "–"


@register.filter
def number(value: float | str | None) -> str:
    return MISSING if value is None or isinstance(value, str) else f"{value:,.0f}"


@register.filter
def percent(share: float | str | None) -> str:
    """Rounded down, so that an accuracy is never overstated."""
    if share is None or isinstance(share, str):
        return MISSING
    return f"{math.floor(share * 1000 + 1e-6) / 10:.1f}%"


@register.filter
def share(value: float | str | None) -> str:
    """To the nearest, with a digit more for the small figures that error rates are."""
    if value is None or isinstance(value, str):
        return MISSING
    return f"{value:.2%}" if 0 < value < 0.1 else f"{value:.1%}"


@register.filter
def probability(units: int) -> str:
    return f"{units / CERTAIN:g}"


@register.filter
def duration(time: timedelta) -> str:
    minutes = math.ceil(time.total_seconds() / 60)
    return f"{minutes} min" if minutes < 90 else f"{minutes / 60:,.1f} h"


@register.filter
def ago(when: datetime) -> str:
    return (
        "just now"
        if timezone.now() - when < timedelta(minutes=1)
        else f"{timesince(when, depth=1)} ago"
    )


@register.filter
def storage_key(project: Project) -> str:
    """Names the project in a browser's storage. Another database at this address reuses the ids."""
    return f"{project.pk}-{project.created.timestamp()}"
