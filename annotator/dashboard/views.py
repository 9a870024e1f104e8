from typing import Any

from django.db.models import Count, F, Q, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.accounts.access import project_for_manager
from annotator.dashboard import history
from annotator.documents.progress import document_page
from annotator.jobs.actions import active_jobs, unresolved_failures
from annotator.review.queues import Queues
from annotator.training.actions import listed
from corpora.models import Project, Tag

RECENT_JOBS = 8
RECENT_VERSIONS = 5
DOCUMENTS = 10


def _people(project: Project) -> list[Any]:
    people = history.standing(project).values("person__username")
    changed = ~Q(tag=F("tag_before"), tag_before__isnull=False, lemma=F("lemma_before"))
    rows = people.annotate(
        decisions=Count("pk"),
        corrected=Count("pk", filter=changed),
        singly=Count("pk", filter=history.SINGLY),
        time=Sum("milliseconds", filter=history.SINGLY),
    )
    return [
        {**row, "per_hour": row["singly"] * 3_600_000 / row["time"] if row["time"] else None}
        for row in rows.order_by("-decisions")
    ]


def dashboard(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    queues = Queues(project)
    outlook, sizes = queues.outlook, queues.sizes()
    context = {
        "project": project,
        "jobs": list(active_jobs(project)),
        "outlook": outlook,
        "sizes": sizes,
        "workload": outlook.tally.decided + outlook.to_review,
        "pace": history.pace(project, outlook.to_review),
        "queue_chart": history.queue_chart(project, outlook.to_review),
        "hourly_chart": history.hourly_chart(project),
        "people": _people(project),
        "documents": document_page(request, project, outlook, DOCUMENTS),
        "versions": listed(project)[:RECENT_VERSIONS],
        "proposals": project.tags.filter(status=Tag.Status.PROPOSED).count(),
        "failures": unresolved_failures(project),
        "recent_jobs": project.jobs.select_related("upload").order_by("-pk")[:RECENT_JOBS],
    }
    return render(request, "dashboard/dashboard.html", context)
