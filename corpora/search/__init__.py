"""Searching a project with CQL, as docs/search.md describes it."""

from corpora.search.attributes import among
from corpora.search.columns import Copy
from corpora.search.keeping import at_once, catching_up, current, refresh, tend
from corpora.search.patterns import QueryError
from corpora.search.results import Hit, Order, Results, search
from corpora.search.tag_conditions import following, tag_problem
from corpora.search.values import literal

__all__ = [
    "Copy",
    "Hit",
    "Order",
    "QueryError",
    "Results",
    "among",
    "at_once",
    "catching_up",
    "current",
    "following",
    "literal",
    "refresh",
    "search",
    "tag_problem",
    "tend",
]
