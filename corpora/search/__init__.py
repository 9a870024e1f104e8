"""Searching a project with CQL, as docs/search.md describes it."""

from corpora.search.keeping import refresh, tend
from corpora.search.patterns import QueryError
from corpora.search.results import Hit, Order, Results, search
from corpora.search.values import literal

__all__ = ["Hit", "Order", "QueryError", "Results", "literal", "refresh", "search", "tend"]
