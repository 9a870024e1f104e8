"""Releases and their archives."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from ninja import Field, Router, Schema

from annotator.accounts.access import project_for_manager
from annotator.audits import status, views

router = Router(tags=["Releases"])


class ReleaseOut(Schema):
    number: int
    name: str
    frozen: datetime
    checksum: str = Field(description="SHA-256 of the archive")
    statement: dict[str, Any] = Field(description="As statement.json in the archive")


@router.get(
    "/projects/{project_id}/releases", response=list[ReleaseOut], summary="Releases, newest first"
)
def releases(request: HttpRequest, project_id: int) -> Any:
    """For managers."""
    return status.releases(project_for_manager(request, project_id)).defer(None)


@router.get("/projects/{project_id}/releases/{number}/archive", summary="Download a release")
def archive(request: HttpRequest, project_id: int, number: int) -> HttpResponseBase:
    """For managers."""
    return views.download(request, project_id, number)
