"""Files in and out."""

from typing import Any, Literal

from django.http import HttpRequest, HttpResponseBase
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile
from ninja.pagination import paginate
from pydantic import Json

from annotator.accounts.access import project_for_corrector, project_for_manager
from annotator.api.schemas import DocumentOut, Pages, Uploaded
from annotator.documents import exports, metadata
from annotator.documents.actions import upload_all
from annotator.documents.partial import check_whole
from corpora.projects import visible_documents

router = Router(tags=["Files"])


class UploadIn(Schema):
    kind: Literal["gold", "text", "tagged"] = Field(
        description="Checked data, text to be tagged, or another tagger's output"
    )
    settings: Json[dict[str, str]] = Field(
        {}, description='How to read it, such as {"format": "conllu"}. The rest is guessed.'
    )
    metadata: Json[dict[str, str]] = Field({}, description='Such as {"genre": "news"}')
    allow_duplicate: bool = False


@router.post("/projects/{project_id}/uploads", response={202: Uploaded}, summary="Upload a file")
def upload(
    request: HttpRequest, project_id: int, file: File[UploadedFile], form: Form[UploadIn]
) -> Any:
    """For managers. Any format, or a zip. An error inside a file makes its job fail."""
    uploads, duplicates = upload_all(
        project_for_manager(request, project_id),
        file.name or "upload",
        file,
        gold=form.kind == "gold",
        keeps_tags=form.kind == "tagged",
        settings=form.settings,
        metadata=metadata.checked(form.metadata.items()),
        allow_duplicate=form.allow_duplicate,
    )
    rows = [{"id": u.pk, "name": u.name, "job": u.jobs.earliest("pk")} for u in uploads]
    return Status(202, {"uploads": rows, "duplicates": list(map(str, duplicates))})


@router.get("/projects/{project_id}/documents", response=list[DocumentOut], summary="Documents")
@paginate(Pages)
def documents(request: HttpRequest, project_id: int) -> Any:
    return visible_documents(project_for_corrector(request, project_id).pk).order_by("pk")


@router.get("/projects/{project_id}/export", summary="Download the annotated files")
def export(
    request: HttpRequest,
    project_id: int,
    upload: int | None = None,
    format: str | None = None,
    doubt: bool = False,
    without_gold: bool = False,
    without_partial: bool = False,
) -> HttpResponseBase:
    """For managers. One `upload` or all, in their own format or another.

    `doubt` adds each word's state and doubt. Files that cannot be joined come as a zip.
    A file that is imported only in part stops the export, unless `without_partial` leaves it out.
    """
    project = project_for_manager(request, project_id)
    if upload is not None:
        check_whole(project, "Let its import finish.", pk=upload)
    elif not without_partial:
        check_whole(project, "Let its import finish, or leave it out with without_partial=true.")
    return exports.download(
        exports.chosen(project, upload, format, remarks=doubt, without_gold=without_gold)
    )
