"""The Checks page."""

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotator.accounts.access import project_for_manager
from annotator.checks import actions, known, overview, schedule
from annotator.checks.findings import MAX_OPEN
from annotator.crossing import tasks as crossing
from annotator.jobs.actions import active_jobs, unresolved_failures
from annotator.jobs.models import Job
from annotator.tables import Column, Table, render_tables
from corpora import ledger

JOBS = (Job.Kind.CHECK, Job.Kind.CROSS)


def checks(request: HttpRequest, project_id: int) -> HttpResponseBase:
    project = project_for_manager(request, project_id)

    def set_up(row: overview.Row) -> str | None:
        return row.check.page and reverse(row.check.page, args=[project_id])

    columns = [
        Column("Check", "check.label", link=set_up),
        Column("Looks for", "check.about"),
        *overview.COUNT_COLUMNS,
        Column("Last run", "status.ran", "time"),
        Column("State", "state"),
    ]
    rows, switches = overview.rows(project), "checks/switch.html"
    table = Table("checks", "By check", columns, rows, help=overview.HIT_RATE, actions=switches)
    context = {
        "project": project,
        "table": table,
        "most": MAX_OPEN,
        "has_words": ledger.totals(project_id).words,
        "proposals": project.proposed_entries.filter(accepted=None).count(),
        "broken_entries": project.blacklist.exclude(problem="").count(),
        "jobs": list(active_jobs(project).filter(kind__in=JOBS)),
        "failures": unresolved_failures(project).filter(kind__in=JOBS),
    }
    return render_tables(request, "checks/checks.html", context)


@require_POST
def check_now(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    schedule.check_now(project)
    crossing.ask(project)
    return redirect("checks", project_id)


@require_POST
def switch(request: HttpRequest, project_id: int) -> HttpResponse:
    project, check_id = project_for_manager(request, project_id), request.POST.get("check", "")
    if not any(check.id == check_id for check in known.CHECKS):
        raise Http404
    with ledger.writing(project_id):
        actions.switch(project, check_id, on="on" in request.POST)
        if "on" in request.POST:
            schedule.check_now(project)
    return redirect("checks", project_id)
