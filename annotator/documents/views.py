from pathlib import PurePath

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from annotator.accounts.access import project_for_manager
from annotator.documents.actions import upload_file
from annotator.jobs.actions import active_jobs, unresolved_failures
from annotator.middleware import from_script
from corpora import exporting, ledger
from corpora.formats import MAX_FILE_MB
from corpora.formats.base import FormatError
from corpora.models import Upload

FILES_A_PAGE = 50


def documents(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    uploads = project.uploads.filter(state=Upload.State.READY).order_by("-pk")
    context = {
        "project": project,
        # Read first: a job that ends during this request must still cause one more poll.
        "jobs": list(active_jobs(project)),
        "failures": unresolved_failures(project),
        "uploads": Paginator(uploads, FILES_A_PAGE).get_page(request.GET.get("page")),
        "tally": ledger.totals(project.pk),
        "has_gold": project.uploads.filter(gold=True)
        .exclude(state=Upload.State.DISCARDED)
        .exists(),
        "max_mb": MAX_FILE_MB,
    }
    return render(request, "documents/documents.html", context)


@require_POST
def upload(request: HttpRequest, project_id: int) -> HttpResponse:
    project, files = project_for_manager(request, project_id), request.FILES.getlist("files")
    if not files or request.POST.get("kind") not in ("gold", "text"):
        messages.error(request, "Choose one or more files, and say what they are.")
        files = []
    for file in files:
        try:
            upload_file(project, file.name or "upload", file, gold=request.POST["kind"] == "gold")
        except FormatError as error:
            messages.error(request, str(error))
    return HttpResponse(status=204) if from_script(request) else redirect("documents", project.pk)


def export(request: HttpRequest, project_id: int, upload_id: int | None = None) -> HttpResponseBase:
    project = project_for_manager(request, project_id)
    if upload_id is None:
        uploads = exporting.ready_uploads(project, without_gold="without-gold" in request.GET)
        name = project.name
    else:
        uploads = [get_object_or_404(project.uploads, pk=upload_id, state=Upload.State.READY)]
        name = PurePath(uploads[0].name).stem
    disposition = content_disposition_header(as_attachment=True, filename=f"{name}.conllu")
    return StreamingHttpResponse(
        exporting.export(uploads),
        content_type="application/octet-stream",
        headers={"Content-Disposition": disposition},
    )
