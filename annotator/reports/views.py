from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotator.accounts.access import project_for_manager, user_of
from annotator.checks.findings import MAX_OPEN, is_on
from annotator.checks.overview import COUNT_COLUMNS, HIT_RATE
from annotator.jobs.actions import active_jobs
from annotator.jobs.models import Job
from annotator.reports import actions, outcomes
from annotator.reports.complaints import Reported
from annotator.reports.reading import MOST_COMPLAINTS
from annotator.tables import Column, Table, render_tables
from corpora.formats import FormatError
from corpora.models import Project


def _shared(project: Project) -> dict[str, Any]:
    jobs = list(active_jobs(project).filter(kind=Job.Kind.CHECK))
    return {"project": project, "jobs": jobs, "is_on": is_on(project, Reported.id)}


def reports(request: HttpRequest, project_id: int) -> HttpResponseBase:
    project = project_for_manager(request, project_id)
    context = _shared(project) | {"most": MOST_COMPLAINTS}
    if request.method == "POST":
        try:
            if (file := request.FILES.get("file")) is None:
                raise FormatError("Choose a file.")
            report, is_new = actions.receive_file(project, user_of(request), file)
        except FormatError as error:
            context["error"] = str(error)
        else:
            if not is_new:
                messages.success(request, "This report was sent before, so nothing was added.")
            return redirect("report", project.pk, report.pk)

    def link(row: outcomes.Outcome) -> str:
        return reverse("report", args=[project.pk, row.report.pk])

    context["listed"] = Table(
        "reports",
        "Reports received",
        [
            Column("Report", "report.name", link=link),
            Column("Placed", "placed", "number"),
            Column("Not placed", "unplaced", "number"),
            *COUNT_COLUMNS,
            Column("Sent", "report.created", "time"),
            Column("By", "report.person.username"),
        ],
        outcomes.outcomes(project.reports.all()),
        empty="None yet. Export the corpus, run your tool on it, and upload what it objects to.",
        help=HIT_RATE,
        actions="reports/withdraw.html",
    )
    return render_tables(request, "reports/reports.html", context)


def report(request: HttpRequest, project_id: int, report_id: int) -> HttpResponseBase:
    project = project_for_manager(request, project_id)
    found = get_object_or_404(project.reports, pk=report_id)
    line, message = Column("Line", "line"), Column("Complaint", "message")
    unplaced = Table(
        "unplaced",
        "Not placed",
        [line, Column("Why", "problem"), message],
        outcomes.unplaced(found),
        help="Mend these lines and send the report again. No finding is made twice.",
    )
    placed = Table(
        "complaints",
        "Complaints",
        [
            line,
            Column(
                "Word", "token.form", link=lambda c: reverse("token", args=[project.pk, c.token_id])
            ),
            Column("Tag then", lambda complaint: complaint.tag and complaint.tag.label, "tag"),
            message,
            Column("Suggestion", "suggestion", "tag"),
            Column("Finding", "state"),
        ],
        outcomes.placed(found),
        empty="None could be placed on a word.",
        help="A complaint has no finding if its word has been tagged otherwise since, or has the "
        f"suggested tag already. At most {MAX_OPEN:,} are open at a time.",
    )
    [row] = outcomes.outcomes(project.reports.filter(pk=found.pk))
    context = _shared(project) | {"row": row, "placed": placed, "unplaced": unplaced}
    return render_tables(request, "reports/report.html", context)


@require_POST
def withdraw(request: HttpRequest, project_id: int, report_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    found = get_object_or_404(project.reports, pk=report_id)
    actions.withdraw(found)
    messages.success(request, f"Withdrew {found.name}.")
    return redirect("reports", project.pk)
