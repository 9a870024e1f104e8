"""Concordances: of a search, and of one word."""

from collections.abc import Iterator
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from annotator.accounts.access import project_for_corrector
from annotator.downloads import attachment
from annotator.forms import typed, whole_number
from annotator.review.payload import tags_json
from annotator.workbench import hits
from annotator.workbench.desk import desk_json
from corpora.formats.base import TAG_COLUMNS
from corpora.formats.tables import csv_pieces
from corpora.models import Project
from corpora.search import QueryError, Results, literal
from taggers.tags import fields

ROWS = 50
EXAMPLES = [
    ("in front of", "These words, in any letter case"),
    ('[lemma="be"]', "Every form of a lemma"),
    ('[word=".*ing" & tag!="VERB"]', "Values are regular expressions; & is and, | is or, ! is not"),
    ('[part="Number=Plur"]', "Tags that have this part"),
    ('[tag="DET"] []{0,2} @[tag="VERB"]', "A sequence; @ marks the word to be corrected"),
    ('<s> [tag="PROPN" & state="unchecked"]', "Also: checked, gold, decided, doubtful"),
    ("[doubt>0.5]", "Unchecked words that are more likely wrong than right"),
    ('[person=".+"]', "What someone has decided; give a name for one person"),
    ('[note=".+"]', "Words with a note"),
    ('"that"%c within <doc name=".*letter.*"/>', "In some documents, by name or any metadata"),
]
STATES = {"doubtful": "Doubtful", "unchecked": "Unchecked", "all": "All"}


def _one_of(request: HttpRequest, name: str, options: dict[str, str], default: str) -> str:
    return value if (value := request.GET.get(name, "")) in options else default


def _start(request: HttpRequest, results: Results) -> int:
    """Corrected rows may no longer match, so a link to the next page names the rows it follows."""
    start, passed = whole_number(request, "start"), request.GET.get("after", "").split(".")
    start += sum(str(hit.target) in passed for hit in results.hits(start, start + ROWS))
    return start if start < results.total else max(0, results.total - ROWS)


def _concordance(request: HttpRequest, project: Project, query: str, order: str) -> dict[str, Any]:
    order = _one_of(request, "order", hits.ORDERS, order)
    context = {"project": project, "query": query, "order": order, "orders": hits.ORDERS}
    if not query:
        return context
    try:
        results = hits.find(project, query, order, wait=False)
    except QueryError as error:
        return context | {"error": str(error)}
    start = _start(request, results)
    shown = results.hits(start, start + ROWS)
    data = desk_json(project, hits.sentences_of(shown)) | {"hits": [h._asdict() for h in shown]}
    return context | {
        "data": data,
        "is_behind": results.is_behind,
        "total": results.total,
        "start": start,
        "stop": start + len(shown),
        "previous": max(0, start - ROWS),
        "after": ".".join(str(hit.target) for hit in shown),
    }


@never_cache
def search(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_corrector(request, project_id)
    context = _concordance(request, project, typed(request, "q"), "text")
    return render(request, "workbench/search.html", context | {"examples": EXAMPLES})


@never_cache
def concordance(request: HttpRequest, project_id: int) -> HttpResponse:
    """One form's occurrences; with `tag`, those that have that tag and `lemma`."""
    project, form = project_for_corrector(request, project_id), typed(request, "form")
    state = _one_of(request, "state", STATES, "doubtful")
    wanted = {"word": form} | ({} if state == "all" else {"state": state})
    if tag := project.tags.filter(pk=whole_number(request, "tag")).first():
        known = zip(TAG_COLUMNS, fields(tag.value), strict=False)
        wanted |= {column.lower(): value for column, value in known if value}
        wanted["lemma"] = typed(request, "lemma")
    query = " & ".join(f"{name}={literal(value)}" for name, value in wanted.items())
    context = _concordance(request, project, f"[{query}]", "right")
    # The correction that these are the like cases of.
    proposal = project.tags.filter(pk=whole_number(request, "to")).first()
    if proposal and "data" in context:
        context["data"]["tags"] += tags_json([proposal.pk])
        context["data"]["proposal"] = {"tag": proposal.pk, "lemma": typed(request, "to_lemma")}
    context |= {"form": form, "tag": tag, "lemma": wanted.get("lemma"), "proposal": proposal}
    return render(
        request, "workbench/concordance.html", context | {"state": state, "states": STATES}
    )


def _table(project: Project, results: Results) -> Iterator[list[str]]:
    yield ["document", "left", "match", "right", "word", "lemma", *TAG_COLUMNS, "state", "doubt"]
    for line in hits.lines(project, results, 0, results.total):
        tag = fields(line.tag.value) if line.tag else [""] * len(TAG_COLUMNS)
        doubt = "" if line.doubt is None else f"{line.doubt:.4f}"
        yield [*line[:4], line.form, line.lemma, *tag, line.state, doubt]


def download(request: HttpRequest, project_id: int) -> HttpResponseBase:
    project = project_for_corrector(request, project_id)
    order = _one_of(request, "order", hits.ORDERS, "text")
    try:
        results = hits.find(project, typed(request, "q"), order)
    except QueryError:
        return search(request, project_id)
    return attachment("search.csv", csv_pieces(_table(project, results)))
