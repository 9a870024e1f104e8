"""Projects, their tags and their jobs."""

from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router, Status
from ninja.pagination import paginate

from annotator.accounts.access import (
    project_for_corrector,
    project_for_manager,
    require_admin,
    user_of,
    visible_projects,
)
from annotator.api.schemas import JobOut, Pages, ProjectDetail, ProjectOut, TagOut
from annotator.jobs.actions import last_job, own_jobs, request_job
from annotator.jobs.models import ACTIVE, Job
from annotator.review.queues import Queues
from corpora.tagset import assignable
from corpora.tally import CERTAIN

router = Router(tags=["Projects and jobs"])


@router.get("/projects", response=list[ProjectOut], summary="Your projects")
def projects(request: HttpRequest) -> Any:
    return visible_projects(user_of(request)).order_by("name")


@router.get("/projects/{project_id}", response=ProjectDetail, summary="How far a project is")
def project(request: HttpRequest, project_id: int) -> Any:
    found = project_for_corrector(request, project_id)
    queues = Queues(found)
    counts = ("words", "gold", "decided", "untagged")
    return {name: getattr(queues.outlook.tally, name) for name in counts} | {
        "id": found.pk,
        "name": found.name,
        "model": found.model and found.model.number,
        "threshold": queues.outlook.threshold / CERTAIN,
        "queues": queues.sizes(),
    }


@router.get("/projects/{project_id}/tags", response=list[TagOut], summary="The tags to choose from")
def tags(request: HttpRequest, project_id: int) -> Any:
    return assignable(project_for_corrector(request, project_id))


@router.get("/projects/{project_id}/jobs", response=list[JobOut], summary="Jobs, newest first")
@paginate(Pages)
def jobs(request: HttpRequest, project_id: int, active: bool = False) -> Any:
    """For managers. An import leads to other jobs: all is done once none is `active`."""
    found = own_jobs(project_for_manager(request, project_id)).order_by("-pk")
    return found.filter(ACTIVE) if active else found


@router.get("/projects/{project_id}/jobs/{job_id}", response=JobOut, summary="One job")
def job(request: HttpRequest, project_id: int, job_id: int) -> Any:
    """For managers."""
    return get_object_or_404(project_for_manager(request, project_id).jobs, pk=job_id)


@router.post("/projects/{project_id}/retrain", response={202: JobOut}, summary="Train afresh")
def retrain(request: HttpRequest, project_id: int) -> Any:
    """For admins."""
    found = project_for_manager(request, project_id)
    require_admin(request)
    request_job(found.pk, Job.Kind.TRAIN)
    return Status(202, last_job(found, Job.Kind.TRAIN))
