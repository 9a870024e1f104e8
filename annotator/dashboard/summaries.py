"""Keeping each project's line for the overview."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from annotator.dashboard import history, work
from annotator.dashboard.models import Summary
from annotator.dashboard.situation import Situation
from annotator.dashboard.steps import Step, steps
from annotator.recent import MANY_WORDS
from corpora.database import write_turn
from corpora.models import Project

INTERVAL = timedelta(seconds=30)
# Someone with no more projects than this gets figures of this moment, except for a large one.
FEW = 2


def _summary(now: Situation) -> Summary:
    step = next(steps(now), Step("", ""))
    return Summary(
        project=now.project,
        taken=timezone.now(),
        words=now.outlook.tally.words,
        to_review=now.outlook.to_review,
        left=now.left,
        progress=now.progress,
        accuracy=now.outlook.accuracy_now,
        work_left=now.pace.work_left if now.pace else None,
        finish=now.pace.finish if now.pace else None,
        step=step.text,
        step_address=step.address,
        campaigns=now.campaigns,
    )


def keep_up(project: Project) -> None:
    """The scheduler calls this every few seconds."""
    if Summary.objects.filter(project=project, taken__gt=timezone.now() - INTERVAL).exists():
        return
    work.catch_up(project)
    summary = _summary(Situation(project, afresh=True))
    with write_turn(), transaction.atomic():
        summary.save()
        history.note_queue(project, summary.to_review)


def summaries(projects: Sequence[Project]) -> list[Summary]:
    rows = Summary.objects.select_related("project")
    rows = rows if len(projects) > FEW else rows.filter(words__gt=MANY_WORDS)
    kept = rows.in_bulk([project.pk for project in projects])
    return [kept.get(project.pk) or _summary(Situation(project)) for project in projects]
