"""The batches that were decided, and undoing one."""

from collections import Counter, defaultdict
from typing import Any
from uuid import uuid4

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotator.accounts.access import batch_to_undo, manages, project_for_corrector, user_of
from annotator.forms import typed
from annotator.review.actions import undo_batch
from corpora.decisions import Act
from corpora.models import Batch, Decision, Tag

BATCHES_A_PAGE = 25
FORMS_SHOWN = 6


def _summary(batch: Batch, rows: list[Any], tags: dict[int, Tag]) -> dict[str, Any]:
    forms, chosen = list(Counter(row[1] for row in rows)), {row[2] for row in rows}
    return {
        "batch": batch,
        "size": len(rows),
        "corrected": sum(row[2:4] != row[4:6] for row in rows),
        "token": rows[0][0] if rows else None,
        "forms": " ".join(forms[:FORMS_SHOWN]) + " …" * (len(forms) > FORMS_SHOWN),
        "tag": tags[chosen.pop()] if len(chosen) == 1 else None,
    }


def _summaries(listed: list[Batch]) -> list[dict[str, Any]]:
    made, rows = Decision.objects.filter(batch__in=listed, undoes=None), defaultdict(list)
    columns = ("token", "token__form", "tag", "lemma", "tag_before", "lemma_before", "batch")
    for row in made.order_by("pk").values_list(*columns):
        rows[row[-1]].append(row)
    tags = Tag.objects.in_bulk({own[0][2] for own in rows.values()})
    return [_summary(batch, rows[batch.pk], tags) for batch in listed]


def batches(request: HttpRequest, project_id: int) -> HttpResponse:
    project, person = project_for_corrector(request, project_id), user_of(request)
    listed = project.batches.exclude(decisions=None).select_related("person").order_by("-pk")
    if not manages(person, project):
        listed = listed.filter(person=person)
    if form := typed(request, "form"):
        decided = project.tokens.filter(form=form, version__gt=0)
        listed = listed.filter(pk__in=decided.values("decisions__batch"))
    page = Paginator(listed, BATCHES_A_PAGE).get_page(request.GET.get("page"))
    rows = _summaries(list(page))
    context = {"project": project, "page": page, "rows": rows, "form": form}
    return render(request, "workbench/batches.html", context)


@require_POST
def undo(request: HttpRequest, project_id: int, batch_id: int) -> HttpResponse:
    project, person = project_for_corrector(request, project_id), user_of(request)
    batch = batch_to_undo(request, project, batch_id)
    undone, staying = undo_batch(project, Act(person.pk, uuid4(), uuid4(), "batches"), batch)
    later = f" Left as they are, because they were changed later: {staying:,}." if staying else ""
    messages.success(request, f"Decisions undone: {undone:,}.{later}")
    return redirect("batches", project.pk)
