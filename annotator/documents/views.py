"""The lists of documents and of files."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import Count, F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.accounts.access import manages, project_for_corrector, project_for_manager, user_of
from annotator.documents.forms import FilterForm
from annotator.documents.metadata import USUAL_KEYS
from annotator.documents.progress import progress_of
from annotator.documents.waiting import in_preview
from annotator.jobs.actions import active_jobs, unresolved_failures
from annotator.jobs.models import ON_THE_SIDE
from annotator.review.models import Queue
from annotator.review.queues import Queues
from annotator.training.actions import hand_to_model
from corpora import ledger
from corpora.formats import FORMATS, MAX_FILE_MB, MAX_STREAMED_MB
from corpora.importing import ready_uploads
from corpora.incoming import Kind
from corpora.models import Project
from corpora.previews import expects_no_model
from corpora.projects import visible_documents

ROWS_A_PAGE = 50


def _counts(project: Project) -> dict[str, int]:
    return visible_documents(project.pk).aggregate(
        documents=Count("pk"), files=Count("upload", distinct=True)
    )


def _for_managers(request: HttpRequest, queues: Queues, page: Page[Any]) -> dict[str, Any]:
    project = queues.project
    keys = {key for row in page for key in row.document.metadata}
    return {
        "kind": request.GET.get("kind") or ("" if expects_no_model(project) else Kind.TEXT),
        "failures": unresolved_failures(project),
        "waiting": in_preview(project).count(),
        "by_hand": queues.outlook.tally.untagged and queues.sizes()[Queue.HAND],
        "counts": _counts(project),
        "keys": sorted(keys.union(USUAL_KEYS)),
        "metadata_rows": [(key, "") for key in USUAL_KEYS],
        "formats": [format.label for format in FORMATS.values()],
        "max_mb": MAX_STREAMED_MB,
        "whole_mb": MAX_FILE_MB,
    }


def documents(request: HttpRequest, project_id: int) -> HttpResponse:
    project, user = project_for_corrector(request, project_id), user_of(request)
    manager = manages(user, project)
    # Read first: a job that ends during this request must still cause one more poll.
    jobs = list(active_jobs(project)) if manager else []
    queues, search = Queues(project), FilterForm(project, request.GET)
    wanted = search.filter()
    ids = [] if wanted is None else wanted.ids(project, first_for=None if manager else user)
    page: Page[Any] = Paginator(ids, ROWS_A_PAGE).get_page(request.GET.get("page"))
    rows = project.documents.select_related("assignee").annotate(
        file_name=F("upload__name"), keeps_tags=F("upload__keeps_tags")
    )
    found = rows.in_bulk(page.object_list)
    page.object_list = progress_of((found[pk] for pk in page if pk in found), queues.outlook)
    context = {
        "project": project,
        "manager": manager,
        "jobs": jobs,
        "preparing": any(job.kind not in ON_THE_SIDE for job in jobs),
        "tally": queues.outlook.tally,
        "search": search,
        "wanted": wanted,
        "page": page,
    }
    context |= _for_managers(request, queues, page) if manager else {}
    return render(request, "documents/documents.html", context)


def files(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    uploads = ready_uploads(project).order_by("-pk")
    page: Page[Any] = Paginator(uploads, ROWS_A_PAGE).get_page(request.GET.get("page"))
    left = visible_documents(project.pk).filter(upload__in=[upload.pk for upload in page])
    counts = dict(left.values_list("upload").annotate(Count("pk")))
    page.object_list = [
        (upload, Kind.of(upload), FORMATS[upload.format].label, counts.get(upload.pk, 0))
        for upload in page
    ]
    context = {"project": project, "page": page, "counts": _counts(project)}
    return render(request, "documents/files.html", context | {"tally": ledger.totals(project.pk)})


@require_POST
def hand_over(request: HttpRequest, project_id: int, upload_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    upload = get_object_or_404(ready_uploads(project), pk=upload_id)
    if project.model_id:
        hand_to_model(upload)
        messages.success(request, f"The model tags {upload.name} from now on.")
    else:
        messages.error(request, "The project has no model yet.")
    return redirect("documents", project.pk)
