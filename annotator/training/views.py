from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotator.accounts.access import project_for_manager, require_admin
from annotator.jobs.actions import active_jobs, request_job, unresolved_failures
from annotator.jobs.models import Job
from annotator.tables import render_tables
from annotator.training.actions import decisions_for_update, new_decisions, put_in_use
from annotator.training.listing import versions_table
from corpora import ledger

KINDS = (Job.Kind.TRAIN, Job.Kind.TAG)


def models(request: HttpRequest, project_id: int) -> HttpResponseBase:
    project = project_for_manager(request, project_id)
    jobs = list(active_jobs(project).filter(kind__in=KINDS))
    project.refresh_from_db(fields=["model"])  # A job may have ended since the project was read.
    context = {
        "project": project,
        "jobs": jobs,
        "failures": unresolved_failures(project).filter(kind__in=KINDS),
        "version_table": versions_table(project),
        "new_decisions": new_decisions(project),
        "decisions_for_update": decisions_for_update(project),
        "has_loan": project.loans.exclude(file="").exists(),
    }
    return render_tables(request, "training/models.html", context)


@require_POST
def retrain(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    require_admin(request)
    request_job(project.pk, Job.Kind.TRAIN)
    return redirect("models", project.pk)


@require_POST
def use_version(request: HttpRequest, project_id: int, number: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    require_admin(request)
    with ledger.writing(project.pk):  # so that its file is not dropped meanwhile
        put_in_use(get_object_or_404(project.versions.exclude(file=""), number=number))
    messages.success(request, f"Version {number} is in use. Unchecked tokens are tagged again.")
    return redirect("models", project.pk)
