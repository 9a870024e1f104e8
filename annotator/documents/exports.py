"""Choosing an export, and downloading it."""

from itertools import chain, islice

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import (
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    QueryDict,
    StreamingHttpResponse,
)
from django.shortcuts import get_object_or_404, redirect, render

from annotator.accounts.access import project_for_manager
from annotator.documents.forms import listed_ids
from annotator.documents.partial import check_whole, partial_uploads
from annotator.downloads import attachment
from corpora import exporting, importing, ledger
from corpora.exporting import Export
from corpora.formats import WRITABLE, FormatError
from corpora.models import Project
from corpora.refusal import Refused


def chosen(
    project: Project,
    upload_id: int | None,
    format: str | None,
    *,
    remarks: bool = False,
    without_gold: bool = False,
    separate: bool = False,
) -> Export:
    """One file or all, in this format or else in their own."""
    if upload_id is None:
        uploads = exporting.ready_uploads(project, without_gold=without_gold)
    else:
        uploads = [get_object_or_404(importing.ready_uploads(project), pk=upload_id)]
    if format and format not in WRITABLE:
        raise FormatError(f"{format[:50]!r} cannot be written; choose from {', '.join(WRITABLE)}")
    return Export(uploads, project.name, format or None, remarks, separate)


def _asked_for(query: QueryDict, project: Project, upload_id: int | None) -> Export:
    try:
        return chosen(
            project,
            upload_id,
            query.get("format"),
            remarks="doubt" in query,
            without_gold="without-gold" in query,
            separate="zip" in query,
        )
    except FormatError as error:
        raise BadRequest(error) from None


def download(export: Export) -> StreamingHttpResponse:
    """Raises `FormatError` if not even the start can be written. A later error breaks it off."""
    pieces = export.pieces()
    return attachment(export.filename, chain(list(islice(pieces, 1)), pieces))


def export(request: HttpRequest, project_id: int, upload_id: int | None = None) -> HttpResponseBase:
    project = project_for_manager(request, project_id)
    try:
        if upload_id is None and "without-partial" not in request.GET:
            check_whole(project, "Let its import finish, or export the other files.")
        return download(_asked_for(request.GET, project, upload_id))
    except (FormatError, Refused) as error:
        messages.error(request, f"Nothing was exported. {error}")
        return redirect("export-options", project.pk)


def options(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    upload_id = next(iter(listed_ids(request.GET, "file")), None)
    wanted = _asked_for(request.GET, project, upload_id)
    context = {"project": project, "export": wanted, "upload": upload_id and wanted.uploads[0]}
    # The page comes at once, and then asks for the losses, for which files must be read.
    if "HX-Request" in request.headers:
        return render(request, "documents/outcome.html", context | {"losses": wanted.losses()})
    formats = [(format.name, format.label) for format in WRITABLE.values()]
    context |= {"formats": formats, "tally": ledger.totals(project.pk)}
    context["partial"] = [] if upload_id else partial_uploads(project)
    return render(request, "documents/export.html", context)
