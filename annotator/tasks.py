"""What workers do: each kind of job, and the rounds that beat starts."""

import logging
from collections.abc import Callable

from django.db import close_old_connections, connection
from django.db.models import QuerySet

from annotator.audits import tasks as audits
from annotator.backups import schedule as backups
from annotator.backups import strays
from annotator.celery import app
from annotator.checks.tasks import check_if_due, run_checks
from annotator.crossing import tasks as crossing
from annotator.dashboard.summaries import keep_up
from annotator.documents import tasks as documents
from annotator.helpers import tasks as helpers
from annotator.jobs.actions import claimable, wake_for_waiting_jobs
from annotator.jobs.models import QUEUES, Job
from annotator.jobs.running import Run, claim, execute, forget_parked, in_turns
from annotator.jobs.sharing import tag_parcels
from annotator.lab import tasks as lab
from annotator.progress_bar import progress_bar
from annotator.rules import offers
from annotator.starting import tasks as starting
from annotator.tagsets import tasks as tagsets
from annotator.training.tagging import tag_documents
from annotator.training.tasks import retrain, retrain_if_due
from corpora import search
from corpora.database import checkpoint
from corpora.models import Project

logger = logging.getLogger(__name__)

HANDLERS: dict[str, Callable[[Run], None]] = {
    **audits.HANDLERS,
    **crossing.HANDLERS,
    **documents.HANDLERS,
    **helpers.HANDLERS,
    **lab.HANDLERS,
    **starting.HANDLERS,
    **tagsets.HANDLERS,
    Job.Kind.TAG: tag_documents,
    Job.Kind.SHARE: tag_parcels,
    Job.Kind.TRAIN: retrain,
    Job.Kind.CHECK: in_turns(run_checks),
    Job.Kind.RULES: offers.learn,
}


def run_next(jobs: QuerySet[Job], *, on_terminal: bool = False) -> bool:
    """Run the first job in line among `jobs`. Returns whether there was one."""
    forget_parked()
    job = (claimable() & jobs).first()
    if job and (run := claim(job)):
        with progress_bar(job.get_kind_display(), hidden=not on_terminal) as run.show:
            execute(run, HANDLERS[job.kind])
    return job is not None


@app.task(name="work")
def work(queue: str) -> None:
    while run_next(Job.objects.filter(kind__in=QUEUES[queue])):
        if not connection.in_atomic_block:
            close_old_connections()


@app.task(name="tick")
def tick() -> None:
    wake_for_waiting_jobs()
    checkpoint()
    for project in Project.objects.all():
        try:
            retrain_if_due(project)
            crossing.cross_if_due(project)
            check_if_due(project)
            offers.learn_if_due(project)
            keep_up(project)
        except Exception:  # One project's trouble must not stop the others' schedules.
            logger.exception("The schedules of project %s failed", project.pk)
    backups.tend()
    search.tend()
    strays.tend()
