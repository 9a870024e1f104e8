"""When the checks run."""

from datetime import timedelta

from django.utils import timezone

from annotator.checks.findings import MAX_OPEN, drop_outdated
from annotator.checks.models import Finding
from annotator.jobs.actions import hours_have_passed, last_job, request_job
from annotator.jobs.models import Job
from corpora import ledger
from corpora.models import Project

# Unless a person asks, a run that took a while is followed by a rest so many times as long.
REST = 10
A_WHILE = timedelta(seconds=2)
# Times on the clock include those in which the machine slept.
LONGEST_REST = timedelta(minutes=30)
CHANGE_TOKENS = (Job.Kind.TAG, Job.Kind.IMPORT, Job.Kind.TAGSET)


def _rests(job: Job | None) -> bool:
    if not (job and job.started and job.finished) or job.finished - job.started < A_WHILE:
        return False
    return timezone.now() < job.finished + min(REST * (job.finished - job.started), LONGEST_REST)


def check_now(project: Project) -> None:
    request_job(project.pk, Job.Kind.CHECK)


def check_soon(project: Project) -> None:
    """For a job in CHANGE_TOKENS. If the checks are resting, the schedule makes up for it."""
    with ledger.writing(project.pk):
        drop_outdated(project.findings.all())
        if not _rests(last_job(project, Job.Kind.CHECK)):
            check_now(project)


def _runs_low(project: Project) -> bool:
    holding_back = project.check_statuses.filter(has_more=True).values_list("check_id", flat=True)
    return any(
        project.findings.filter(check_id=check_id, state=Finding.State.OPEN).count() < MAX_OPEN / 2
        for check_id in holding_back
    )


def is_due(project: Project) -> bool:
    if (job := last_job(project, Job.Kind.CHECK)) is None:
        return bool(project.check_hours and ledger.totals(project.pk).words)
    if job.active or _rests(job):
        return False
    if hours_have_passed(job, project.check_hours):
        return True
    return job.state == Job.State.DONE and (
        project.jobs.filter(kind__in=CHANGE_TOKENS, finished__gt=job.started).exists()
        or _runs_low(project)
    )
