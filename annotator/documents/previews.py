"""The pages between an upload and its import."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from annotator.accounts.access import project_for_manager
from annotator.documents import new_tags, waiting
from annotator.documents.forms import listed_ids, typed_metadata
from annotator.documents.waiting import Waiting
from annotator.jobs.actions import active_jobs, request_job
from annotator.jobs.models import Job
from annotator.middleware import from_script
from corpora.formats import FORMATS, FormatError
from corpora.incoming import Kind
from corpora.models import Project, Upload
from corpora.tagset import label

FILES_A_PAGE = 50
TAGS_A_PAGE = 100
# A file this small is read again while the person waits, also when the worker is busy.
MOST_BYTES_AT_ONCE = 500_000


@require_POST
def upload(request: HttpRequest, project_id: int) -> HttpResponse:
    project, files = project_for_manager(request, project_id), request.FILES.getlist("files")
    try:
        if not files or request.POST.get("kind") not in Kind.values:
            raise ValidationError("Choose one or more files, and say what they are.")
        metadata = typed_metadata(request.POST)
    except ValidationError as error:
        if from_script(request):
            return HttpResponse(error.message, status=400, content_type="text/plain; charset=utf-8")
        messages.error(request, error.message)
        return redirect("documents", project.pk)
    for file in files:
        try:
            waiting.add(project, file.name or "", file, Kind(request.POST["kind"]), metadata)
        except FormatError as error:
            messages.error(request, str(error))
    return HttpResponse(status=204) if from_script(request) else redirect("previews", project.pk)


def _reading(project: Project) -> list[Job]:
    """Read before the previews: a job that ends during a request must cause one more poll."""
    return list(active_jobs(project).filter(kind=Job.Kind.READ))


def _act_on_files(request: HttpRequest, project: Project) -> HttpResponse:
    if ids := set(listed_ids(request.POST, "import")):
        waiting.import_files(project, ids)  # That page shows the jobs, and what is left waiting.
        return redirect("documents", project.pk)
    if ids := set(listed_ids(request.POST, "drop")):
        dropped = waiting.drop(project, ids)
        messages.success(request, f"Dropped {dropped:,} file{pluralize(dropped)}.")
    elif ids := set(listed_ids(request.POST, "allow")):
        waiting.allow_duplicates(project, ids)
    else:
        request_job(project.pk, Job.Kind.READ)
    return redirect("previews", project.pk)


def previews(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    if request.method == "POST":
        return _act_on_files(request, project)
    jobs, rows = _reading(project), waiting.waiting(project)
    if not rows and not from_script(request):
        return redirect("documents", project.pk)
    ready = [row for row in rows if row.ready]
    troubled = [row for row in rows if row.preview.read and not row.ready]
    shown = sorted(rows, key=lambda row: row.ready or not row.preview.read)
    context = {
        "project": project,
        "jobs": jobs,
        "page": Paginator(shown, FILES_A_PAGE).get_page(request.GET.get("page")),
        "all": [row.upload.pk for row in rows],
        "ready": [row.upload.pk for row in ready],
        "troubled": [row.upload.pk for row in troubled],
        "unread": len(rows) - len(ready) - len(troubled),
        "words": sum(row.preview.words for row in ready),
        "estimated": any(row.preview.estimated for row in ready),
        "proposed": sum(row.preview.proposed for row in ready),
        "tags": new_tags.summary(project, ready),
    }
    return render(request, "documents/previews.html", context)


def _is_small(upload: Upload) -> bool:
    return bool(upload.file) and upload.file.size <= MOST_BYTES_AT_ONCE


def _change(request: HttpRequest, project: Project, row: Waiting, alike: list[int]) -> HttpResponse:
    upload, sent = row.upload, request.POST
    kind = Kind(sent["kind"]) if sent.get("kind") in Kind.values else row.kind
    values = {
        choice.key: sent.get(f"set-{choice.key}", choice.value) for choice in row.preview.choices
    }
    settings = {} if "reset" in sent else row.preview.chosen(upload.settings, values)
    waiting.set_reading(project, [upload.pk, *(alike if "alike" in sent else [])], kind, settings)
    if "alike" in sent:
        messages.success(request, f"Applied to {len(alike) + 1:,} files.")
        return redirect("previews", project.pk)
    upload.refresh_from_db()
    if _is_small(upload):
        waiting.read_now(upload)
    return redirect("preview", project.pk, upload.pk)


def preview(request: HttpRequest, project_id: int, upload_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    get_object_or_404(project.uploads, pk=upload_id)
    jobs, rows = _reading(project), waiting.waiting(project)
    if (row := next((row for row in rows if row.upload.pk == upload_id), None)) is None:
        return redirect("previews", project.pk)
    recognised_as = row.preview.recognised_as
    alike = [
        other.upload.pk
        for other in rows
        if other is not row and other.upload.preview
        if other.preview.recognised_as == recognised_as
    ]
    if request.method == "POST":
        return _change(request, project, row, alike)
    context = {
        "project": project,
        "jobs": [] if row.preview.read else jobs,
        "row": row,
        "preview": row.preview,
        "quick": _is_small(row.upload),
        "kinds": Kind.choices,
        "first": [
            [(form, tag and label(tag), lemma, score) for form, tag, lemma, score in words]
            for words in row.preview.first
        ],
        "metadata": list((row.preview.metadata | row.upload.metadata).items()),
        "alike": len(alike),
        "recognised_as": recognised_as and FORMATS[recognised_as].label,
        "tags": new_tags.summary(project, [row]),
    }
    return render(request, "documents/preview.html", context)


def tags(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    rows = new_tags.lacking(project, waiting.waiting(project))
    known = new_tags.by_label(project, rows)
    if request.method == "POST":
        choices = new_tags.sent_choices(request.POST, rows, known)
        waiting.choose_tags(project, choices)
        if not any(row.error for row in rows):
            messages.success(request, "Saved what to do with the tags.")
            more = len(rows) > TAGS_A_PAGE
            return redirect(request.get_full_path()) if more else redirect("previews", project.pk)
    page: Page[Any] = Paginator(rows, TAGS_A_PAGE).get_page(request.GET.get("page"))
    context = {"project": project, "page": page, "known": sorted(known)}
    return render(request, "documents/tags.html", context)
