"""Searching, and deciding on what was found."""

from typing import Annotated, Any
from uuid import uuid4, uuid5

from django.http import HttpRequest
from ninja import Query, Router
from ninja.pagination import paginate

from annotator.accounts.access import (
    batch_to_undo,
    project_for_corrector,
    project_for_manager,
    user_of,
)
from annotator.api.schemas import BatchIn, BatchOut, ChoiceIn, DecisionOut, Found, Pages, Undone
from annotator.forms import CellField
from annotator.review import actions
from annotator.review.forms import LARGEST_ID
from annotator.workbench import hits
from corpora.decisions import Act, Choice
from corpora.formats.base import clean
from corpora.models import Project, Token
from corpora.refusal import Refused
from corpora.search import Order
from corpora.tagset import assignable

router = Router(tags=["Search and decisions"])
MOST_HITS = 1000
QUEUE = "api"


@router.get("/projects/{project_id}/search", response=Found, summary="Search, in words or CQL")
def search(
    request: HttpRequest,
    project_id: int,
    q: str,
    order: Order = "text",
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=0, le=MOST_HITS)] = 100,
) -> Any:
    project = project_for_corrector(request, project_id)
    results = hits.find(project, q, order)
    lines = hits.lines(project, results, offset, offset + limit)
    return {"total": results.total, "hits": [line._asdict() for line in lines]}


def _choices(project: Project, rows: list[ChoiceIn]) -> list[Choice]:
    tags = assignable(project)
    named: dict[int | str, set[int]] = {tag.pk: {tag.pk} for tag in tags}
    for tag in tags:
        named.setdefault(tag.label, set()).add(tag.pk)
    choices = []
    for row in rows:
        ids = named.get(clean(row.tag) if isinstance(row.tag, str) else row.tag, set())
        if len(ids) != 1:
            raise Refused(f"{row.tag!r} names {len(ids) or 'no'} tags of this project.")
        lemma = CellField(required=False).clean(row.lemma)
        choices.append(Choice(row.token, min(ids), lemma, row.version))
    return choices


@router.post("/projects/{project_id}/decisions", response=BatchOut, summary="Decide on tokens")
def decide(request: HttpRequest, project_id: int, batch: BatchIn) -> Any:
    """They are one batch. A token that someone has decided otherwise since is left alone."""
    project = project_for_corrector(request, project_id)
    choices = _choices(project, batch.decisions)
    # Other decisions under an id that was used before are no retry.
    client_id = uuid5(batch.id, batch.model_dump_json()) if batch.id else uuid4()
    act = Act(user_of(request).pk, client_id, uuid4(), QUEUE)
    made, left_alone = actions.decide_batch(project, act, choices)
    conflicts = [
        {"token": t.pk, "retired": t.state == Token.State.RETIRED}
        | {"version": t.version, "tag": t.tag, "lemma": t.lemma}
        for t in Token.everything.filter(pk__in=left_alone).select_related("tag").order_by("pk")
    ]
    return {"batch": made.pk, "applied": len(choices) - len(left_alone), "conflicts": conflicts}


@router.post("/projects/{project_id}/batches/{batch_id}/undo", response=Undone, summary="Undo")
def undo(request: HttpRequest, project_id: int, batch_id: int) -> Any:
    """For the batch's own person, and for managers."""
    project = project_for_corrector(request, project_id)
    act = Act(user_of(request).pk, uuid4(), uuid4(), QUEUE)
    undone, staying = actions.undo_batch(project, act, batch_to_undo(request, project, batch_id))
    return {"undone": undone, "staying": staying}


@router.get("/projects/{project_id}/decisions", response=list[DecisionOut], summary="The log")
@paginate(Pages)
def decisions(
    request: HttpRequest,
    project_id: int,
    after: Annotated[int, Query(ge=0, le=LARGEST_ID)] = 0,
) -> Any:
    """For managers. Every decision with an id above `after`, oldest first."""
    made = project_for_manager(request, project_id).decisions.filter(pk__gt=after)
    # With joins, SQLite would make all rows before it takes a page of them.
    return made.prefetch_related("token", "person", "tag", "tag_before").order_by("pk")
