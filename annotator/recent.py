"""Figures that are slow to count in a large project, and may be a few seconds old there."""

from collections.abc import Callable
from typing import TypeVar

from django.core.cache import cache

from corpora.models import Project

SECONDS = 10
# Above this, going through all of a project's words or documents is too slow for a page.
MANY_WORDS = 500_000
Figure = TypeVar("Figure")


def recent(
    project: Project, name: str, count: Callable[[], Figure], is_large: Callable[[Figure], bool]
) -> Figure:
    """What `count` gives. This process keeps it for a while if it `is_large`."""
    key = f"{project.pk}/{project.created.timestamp()}/{name}"
    kept: Figure | None = cache.get(key)
    if kept is not None:
        return kept
    if is_large(figure := count()):
        cache.set(key, figure, SECONDS)
    return figure
