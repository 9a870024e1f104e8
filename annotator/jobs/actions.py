"""Asking for, ending and finding jobs."""

import os
import socket
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, Min, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from annotator.celery import wake
from annotator.jobs.models import ACTIVE, LEAVE_WORK, QUEUES, Job, Parcel
from corpora import ledger
from corpora.models import Project, Upload
from corpora.projects import PARTLY_STORED

# After this long, a job that can do so lets the others pass.
TURN_SECONDS = 5


def wake_on_commit(kind: Job.Kind) -> None:
    queue = next(queue for queue, kinds in QUEUES.items() if kind in kinds)
    # If the broker fails, the sweeper wakes the worker later.
    transaction.on_commit(lambda: wake(queue), robust=True)


def request_job(
    project_id: int, kind: Job.Kind, upload: Upload | None = None, *, quick: bool = False
) -> None:
    """Make sure that such a job starts after this call. Requests coalesce."""
    with ledger.writing(project_id):
        same = Job.objects.filter(ACTIVE, project_id=project_id, kind=kind, upload=upload)
        if not same.filter(extra=False).update(again=True, quick=F("quick") if quick else False):
            Job.objects.create(project_id=project_id, kind=kind, upload=upload, quick=quick)
        wake_on_commit(kind)


def invite_another(job: Job) -> None:
    """Let one more worker join in, unless the last invitation is still open. Call in `writing`."""
    same = {"project_id": job.project_id, "kind": job.kind}
    ended = Job.objects.filter(**same).exclude(finished=None).order_by("finished").last()
    if ended and ended.state == Job.State.FAILED:
        return  # Or jobs that all fail would call each other for ever.
    if not Job.objects.filter(state=Job.State.QUEUED, **same).exists():
        Job.objects.create(extra=True, progress=job.progress, **same)
        wake_on_commit(Job.Kind(job.kind))


def start_over(project: Project, kind: Job.Kind) -> None:
    """Send a running job back to the line, as what it has read is outdated."""
    if kind == Job.Kind.TAG:  # Imports tag too.
        ledger.new_epoch(project.pk)
    if project.jobs.filter(kind=kind, state=Job.State.RUNNING).update(state=Job.State.QUEUED):
        request_job(project.pk, kind)


def end_job(jobs: QuerySet[Job], project_id: int, state: Job.State, error: str = "") -> None:
    """End the job if it is still among `jobs` and active, and see to what must follow."""
    with ledger.writing(project_id):
        job = jobs.filter(ACTIVE).first()
        if job is None:
            return
        again = job.again and job.state == Job.State.RUNNING and state != Job.State.CANCELLED
        # The first job has the last word: it may have passed over what this one held.
        again |= job.extra and state != Job.State.CANCELLED
        job.state, job.error, job.finished = state, error, timezone.now()
        job.save(update_fields=["state", "error", "finished"])
        if again:
            request_job(project_id, Job.Kind(job.kind), job.upload)
        if job.kind == Job.Kind.IMPORT:
            _after_import(job)


def _after_import(job: Job) -> None:
    Job.objects.filter(project=job.project_id, kind=Job.Kind.SHARE).delete()
    Parcel.objects.filter(project=job.project_id).delete()
    upload = Upload.objects.filter(pk=job.upload_id or 0)
    unfinished = upload.filter(state=Upload.State.IMPORTING).update(state=Upload.State.DISCARDED)
    if unfinished or upload.filter(PARTLY_STORED).exists():
        request_job(job.project_id, Job.Kind.DISCARD, job.upload)
    # Thousands of files that were sent together must not keep later jobs waiting for them all.
    earliest = timezone.now() - timedelta(seconds=TURN_SECONDS)
    following = Job.objects.filter(pk__in=_first_imports().filter(project=job.project_id))
    following.filter(in_line_since__lt=earliest).update(in_line_since=earliest)


def cancel_job(job: Job) -> None:
    with ledger.writing(job.project_id):
        if job.extra:  # The first job may be done, and it is the one that shows what was left.
            request_job(job.project_id, Job.Kind.TAG)
        beside = Job.objects.filter(ACTIVE, project=job.project_id, kind=Job.Kind.TAG)
        for each in beside if job.kind == Job.Kind.TAG else [job]:
            end_job(Job.objects.filter(pk=each.pk), job.project_id, Job.State.CANCELLED)


def _first_imports() -> QuerySet[Job, Any]:
    """A project's files are imported in their order: text is split as the gold before it is."""
    imports = Job.objects.filter(ACTIVE, kind=Job.Kind.IMPORT)
    return imports.values("project").annotate(first=Min("pk")).values("first")


def claimable() -> QuerySet[Job]:
    """Jobs that wait for a worker, or whose worker has gone silent."""
    abandoned = Q(state=Job.State.RUNNING, lease_until__lt=timezone.now())
    free = Q(held_until=None) | Q(held_until__lt=timezone.now()) | Q(worker=this_worker())
    gold_coming = Job.objects.filter(
        ACTIVE, Q(kind=Job.Kind.IMPORT, upload__gold=True) | Q(kind=Job.Kind.TAGSET)
    )
    own_imports = Job.objects.filter(ACTIVE, kind=Job.Kind.IMPORT, worker=this_worker())
    return (
        Job.objects.filter((Q(state=Job.State.QUEUED) & free) | abandoned)
        .filter(~Q(kind=Job.Kind.IMPORT) | Q(pk__in=_first_imports()))
        # A batch of gold files gives one model, trained on all of them. Tags settle first too.
        .exclude(kind=Job.Kind.TRAIN, project__in=gold_coming.values("project"))
        .exclude(kind=Job.Kind.SHARE, project__in=own_imports.values("project"))
        .order_by("in_line_since")
    )


def wake_for_waiting_jobs() -> None:
    """The sweeper: makes up for lost messages and killed workers."""
    for queue, kinds in QUEUES.items():
        if claimable().filter(kind__in=kinds).exists():
            wake(queue)


def worker_name(pid: int) -> str:
    return f"{socket.gethostname()}:{pid}"


def this_worker() -> str:
    return worker_name(os.getpid())


def release_jobs(worker: str, *, crashed: bool) -> None:
    """Free the jobs of a worker that is known to have ended, without waiting for their leases."""
    Job.objects.filter(state=Job.State.QUEUED, worker=worker).update(held_until=None)
    jobs = Job.objects.filter(state=Job.State.RUNNING, worker=worker)
    if crashed:
        jobs.update(lease_until=timezone.now())
    else:
        jobs.update(state=Job.State.QUEUED)


def own_jobs(project: Project) -> QuerySet[Job]:
    """Without those that change nothing. The laboratory shows its experiments itself."""
    return project.jobs.exclude(kind__in=(Job.Kind.LAB, Job.Kind.SHARE))


def active_jobs(project: Project) -> QuerySet[Job]:
    """Jobs that tag side by side count as one."""
    jobs = own_jobs(project).filter(ACTIVE)
    one = jobs.filter(kind=Job.Kind.TAG).order_by("extra", "pk").values("pk")[:1]
    shown = jobs.filter(Q(extra=False) | Q(pk=Subquery(one)))
    return shown.select_related("upload").order_by("-state", "pk")


def last_job(project: Project, kind: Job.Kind) -> Job | None:
    return project.jobs.filter(kind=kind).order_by("created").last()


def hours_have_passed(job: Job, hours: int) -> bool:
    """Whether a schedule of every so many hours is due. Zero means never."""
    return hours > 0 and timezone.now() - job.created >= timedelta(hours=hours)


def unresolved_failures(project: Project) -> QuerySet[Job]:
    """Jobs that failed or were cancelled and have not been tried since, latest first."""
    later = project.jobs.filter(kind=OuterRef("kind"), created__gte=OuterRef("finished"))
    retried = Exists(later.filter(Q(upload=None) | Q(upload__name=OuterRef("upload__name"))))
    stopped = Q(state=Job.State.FAILED) | Q(state=Job.State.CANCELLED, kind__in=LEAVE_WORK)
    partial = project.uploads.filter(PARTLY_STORED)
    stopped |= Q(state=Job.State.CANCELLED, kind=Job.Kind.IMPORT, upload__in=partial)
    # A namesake does not make up for a file that is stored in part.
    retried_too = ~Q(upload__in=partial) | Exists(later.filter(upload=OuterRef("upload")))
    jobs = own_jobs(project).filter(stopped, dismissed=False, extra=False)
    jobs = jobs.exclude(retried & retried_too)
    return jobs.select_related("upload").order_by("-pk")
