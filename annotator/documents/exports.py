"""Choosing an export, and downloading it."""

from itertools import chain, islice

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header

from annotator.accounts.access import project_for_manager
from annotator.documents.forms import listed_ids
from corpora import exporting, importing, ledger
from corpora.exporting import Export
from corpora.formats import WRITABLE, FormatError
from corpora.models import Project


def _chosen(request: HttpRequest, project: Project, upload_id: int | None) -> Export:
    query = request.GET
    if upload_id is None:
        uploads = exporting.ready_uploads(project, without_gold="without-gold" in query)
    else:
        uploads = [get_object_or_404(importing.ready_uploads(project), pk=upload_id)]
    if (format := query.get("format") or None) and format not in WRITABLE:
        raise BadRequest("Tagsift cannot write that format.")
    return Export(uploads, project.name, format, "doubt" in query, "zip" in query)


def download(export: Export) -> StreamingHttpResponse:
    """Raises `FormatError` if the first file cannot be written, while that can still be said."""
    pieces = export.pieces()
    disposition = content_disposition_header(as_attachment=True, filename=export.filename)
    return StreamingHttpResponse(
        chain(list(islice(pieces, 1)), pieces),
        content_type="application/octet-stream",
        headers={"Content-Disposition": disposition},
    )


def export(request: HttpRequest, project_id: int, upload_id: int | None = None) -> HttpResponseBase:
    project = project_for_manager(request, project_id)
    try:
        return download(_chosen(request, project, upload_id))
    except FormatError as error:
        messages.error(request, f"Nothing was exported. {error}")
        return redirect("export-options", project.pk)


def options(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    upload_id = next(iter(listed_ids(request.GET, "file")), None)
    chosen = _chosen(request, project, upload_id)
    context = {"project": project, "export": chosen, "upload": upload_id and chosen.uploads[0]}
    # The page comes at once, and then asks for the losses, for which files must be read.
    if "HX-Request" in request.headers:
        return render(request, "documents/outcome.html", context | {"losses": chosen.losses()})
    formats = [(format.name, format.label) for format in WRITABLE.values()]
    context |= {"formats": formats, "tally": ledger.totals(project.pk)}
    return render(request, "documents/export.html", context)
