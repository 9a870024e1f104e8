"""Searching a project under its threshold, and the hits as rows of a table."""

from collections.abc import Iterator
from typing import Any, NamedTuple, cast

from annotator.review.outlook import outlook
from corpora import search
from corpora.models import Project, Tag, Token
from corpora.reading import by_sentence
from corpora.tally import CERTAIN

ORDERS = {"text": "Text order", "left": "Left context", "right": "Right context", "doubt": "Doubt"}
_HITS_A_QUERY = 1000
_COLUMNS = (
    *("pk", "form", "space_after", "tag_id", "lemma", "state", "doubt", "version"),
    "sentence__document__name",
)


class Line(NamedTuple):
    """A hit in its sentence. All but the context is about its target."""

    document: str
    left: str
    match: str
    right: str
    token: int
    form: str
    lemma: str
    tag: Tag | None
    state: str
    doubt: float | None
    version: int


def find(project: Project, query: str, order: str = "text", *, wait: bool = True) -> search.Results:
    """A page does not `wait` for a large project's search copy, and says if it is behind."""
    view, copy = outlook(project), None if wait else search.at_once(project)
    doubtful = view.measure, view.threshold
    return search.search(
        project, query, doubtful=doubtful, order=cast(search.Order, order), copy=copy
    )


def sentences_of(hits: list[search.Hit]) -> set[int]:
    targets = Token.objects.filter(pk__in=[hit.target for hit in hits])
    return set(targets.values_list("sentence", flat=True))


def _lines(hits: list[search.Hit], tags: dict[int, Tag]) -> Iterator[Line]:
    places: dict[int, tuple[int, tuple[Any, ...], list[str]]] = {}
    for rows in by_sentence(Token.objects.filter(sentence__in=sentences_of(hits)), *_COLUMNS):
        written = [row[1] + " " * row[2] for row in rows]
        places |= {row[0]: (i, row, written) for i, row in enumerate(rows)}
    for hit in hits:
        if not places.keys() >= {*hit.tokens, hit.target}:  # Split or deleted since the search.
            continue
        start, end = places[hit.tokens[0]][0], places[hit.tokens[-1]][0] + 1
        _, row, written = places[hit.target]
        pk, form, _, tag_id, lemma, state, doubt, version, document, _ = row
        left, match, right = (
            "".join(words).strip() for words in (written[:start], written[start:end], written[end:])
        )
        chance = doubt / CERTAIN if doubt and state == Token.State.MACHINE else None
        name = Token.State(state).name.lower()
        tag = tags.get(tag_id)
        yield Line(document, left, match, right, pk, form, lemma, tag, name, chance, version)


def lines(project: Project, results: search.Results, start: int, stop: int) -> Iterator[Line]:
    tags = project.tags.in_bulk()
    for first in range(start, min(stop, results.total), _HITS_A_QUERY):
        yield from _lines(results.hits(first, min(first + _HITS_A_QUERY, stop)), tags)
