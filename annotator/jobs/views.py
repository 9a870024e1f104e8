from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotator.accounts.access import project_for_manager, require_admin
from annotator.jobs.actions import cancel_job, request_job
from annotator.jobs.models import Job

PAGES: dict[str, str] = {
    Job.Kind.TRAIN: "models",
    Job.Kind.CHECK: "checks",
    Job.Kind.FETCH: "start",
    Job.Kind.BORROW: "start",
    Job.Kind.LEXICON: "lexicon",
    Job.Kind.TAGSET: "tagset",
    Job.Kind.FREEZE: "releases",
    Job.Kind.RELEASE: "releases",
    Job.Kind.HELP: "helpers",
    Job.Kind.RULES: "rules",
    Job.Kind.LAB: "laboratory",
}


def _job_for_manager(request: HttpRequest, project_id: int, job_id: int) -> Job:
    job = get_object_or_404(project_for_manager(request, project_id).jobs, pk=job_id)
    if job.kind == Job.Kind.TRAIN:
        require_admin(request)
    return job


@require_POST
def cancel(request: HttpRequest, project_id: int, job_id: int) -> HttpResponse:
    job = _job_for_manager(request, project_id, job_id)
    if not job.must_finish:
        cancel_job(job)
    return redirect(PAGES.get(job.kind, "documents"), project_id)


@require_POST
def run_again(request: HttpRequest, project_id: int, job_id: int) -> HttpResponse:
    job = _job_for_manager(request, project_id, job_id)
    if job.kind not in (Job.Kind.IMPORT, Job.Kind.LAB) or job.left_a_part:
        request_job(project_id, Job.Kind(job.kind), job.upload)
    return redirect(PAGES.get(job.kind, "documents"), project_id)


@require_POST
def dismiss(request: HttpRequest, project_id: int, job_id: int) -> HttpResponse:
    job = get_object_or_404(project_for_manager(request, project_id).jobs, pk=job_id)
    job.dismissed = True
    job.save(update_fields=["dismissed"])
    return HttpResponse()
