from itertools import islice
from typing import Any

from django.http import HttpRequest, HttpResponseBase

from annotator.accounts.access import project_for_manager
from annotator.checks import overview as checks
from annotator.dashboard import history, listings
from annotator.dashboard.situation import Situation
from annotator.dashboard.steps import steps
from annotator.jobs.actions import active_jobs
from annotator.opinions import agreement
from annotator.tables import render_tables
from annotator.training.listing import versions_table

STEPS_SHOWN = 5


def dashboard(request: HttpRequest, project_id: int) -> HttpResponseBase:
    project = project_for_manager(request, project_id)
    # First, or a job that ends meanwhile would stop the page's polling with old figures on it.
    jobs = list(active_jobs(project))
    now = Situation(project)
    context: dict[str, Any] = {
        "project": project,
        "jobs": jobs,
        "failures": now.failures,
        "now": now,
        "outlook": now.outlook,
        "steps": list(islice(steps(now), STEPS_SHOWN)),
        "agreement": agreement.on_tags(project),
        "queue_chart": history.queue_chart(project, now.outlook.to_review),
        "work_chart": history.work_chart(now.hours),
        "left": listings.left(now),
        "documents": listings.documents(now),
        "people": listings.people(now),
        "checks": checks.table(project),
        "campaigns": listings.campaigns(now),
        "releases": listings.releases(now),
        "models": versions_table(project, listings.FEW_ROWS),
        "recent_jobs": listings.jobs(now),
    }
    return render_tables(request, "dashboard/dashboard.html", context)
