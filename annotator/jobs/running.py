"""Running a job so that losing, doubling or killing it changes nothing in the result."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import TypeVar

from django.db import DatabaseError, connection
from django.db.models import QuerySet
from django.utils import timezone

from annotator.jobs.actions import end_job, worker_name
from annotator.jobs.models import Job
from corpora import ledger, search
from corpora.database import checkpoint, let_others_write
from corpora.formats.base import FormatError
from corpora.models import Project
from taggers.model_file import ModelError

logger = logging.getLogger(__name__)

LEASE_SECONDS = 30
HEARTBEAT_SECONDS = 5
# A job that keeps killing its worker, as by running out of memory, must not do so for ever.
MAX_CRASHES = 3
REPORT_SECONDS = 0.5
# A corrector's save waits for the step in progress.
STEP_SECONDS = 0.02

T = TypeVar("T")


class Superseded(Exception):
    """The job was cancelled or claimed by another worker."""


class Unfinished(Exception):
    """Raised by a job that has had its turn, to go to the back of the line."""


def _lease() -> datetime:
    return timezone.now() + timedelta(seconds=LEASE_SECONDS)


class Run:
    """One worker's attempt at a job."""

    def __init__(self, job: Job) -> None:
        # Not `job.project`: that can be the caller's copy, from before a model was promoted.
        self.job, self.project = job, Project.objects.get(pk=job.project_id)
        self._reported = 0.0
        self._noted: dict[str, float] = {}
        self._lost = False
        self.show: Callable[[float], None] = lambda progress: None

    @property
    def mine(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, attempt=self.job.attempt, state=Job.State.RUNNING)

    def _hold(self, progress: float) -> None:
        self._noted = {}
        if not self.mine.update(progress=progress, lease_until=_lease()):
            raise Superseded
        self.show(progress)

    @contextmanager
    def step(self, progress: float) -> Iterator[None]:
        """A transaction for results, which commits only while this attempt holds the job."""
        with ledger.writing(self.project.pk):
            self._hold(progress)
            yield
        checkpoint()
        let_others_write()

    def in_steps(
        self, items: Sequence[T], write: Callable[[T], object], span: tuple[float, float] = (0, 1)
    ) -> None:
        """Write all items, as many in a step as fit its time. Progress moves across `span`."""
        done = 0
        while done < len(items):
            with self.step(span[0] + (span[1] - span[0]) * done / len(items)):
                deadline = time.monotonic() + STEP_SECONDS
                while done < len(items):
                    write(items[done])
                    done += 1
                    if time.monotonic() >= deadline:
                        break

    def report(self, progress: float) -> None:
        """Show progress and notice a cancellation, between steps."""
        if time.monotonic() - self._reported > REPORT_SECONDS:
            self._hold(progress)
            self._reported = time.monotonic()

    def note(self, progress: float) -> None:
        """As `report`, where this thread must not write. The next heartbeat passes it on."""
        if self._lost:
            raise Superseded
        self._noted = {"progress": progress}
        self.show(progress)

    def beat(self) -> None:
        self._lost = not self.mine.update(lease_until=_lease(), **self._noted)

    def end(self, state: Job.State = Job.State.DONE, error: str = "") -> None:
        """Call this inside the last step where a second run would repeat its effect."""
        end_job(self.mine, self.project.pk, state, error)


def keep_search_fresh(project: Project) -> None:
    """Spares the next search the wait. The copy is disposable, so a failure stops no worker."""
    try:
        search.refresh(project)
    except Exception:
        logger.exception("The search copy of project %s could not be refreshed", project.pk)


def claim(job: Job) -> Run | None:
    """Take the job as it was read, unless another worker was quicker."""
    unchanged = Job.objects.filter(
        pk=job.pk, attempt=job.attempt, state=job.state, lease_until=job.lease_until
    )
    job.attempt += 1
    job.crashes += job.state == Job.State.RUNNING
    won = unchanged.update(
        state=Job.State.RUNNING,
        attempt=job.attempt,
        crashes=job.crashes,
        again=False,
        worker=worker_name(os.getpid()),
        lease_until=_lease(),
        started=job.started or timezone.now(),
    )
    return Run(job) if won else None


@contextmanager
def _heartbeat(run: Run) -> Iterator[None]:
    """Renew the lease through long computations."""
    stopped = threading.Event()

    def beat() -> None:
        while not stopped.wait(HEARTBEAT_SECONDS):
            with suppress(DatabaseError):
                run.beat()
            connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        stopped.set()


def execute(run: Run, handler: Callable[[Run], None]) -> None:
    if run.job.crashes >= MAX_CRASHES:
        cause = run.job.error or "the worker stopped, perhaps for lack of memory"
        run.end(Job.State.FAILED, f"Gave up after {MAX_CRASHES} tries: {cause}")
        return
    try:
        with _heartbeat(run):
            handler(run)
        run.end()
    except Superseded:
        pass
    except Unfinished:
        run.mine.update(state=Job.State.QUEUED, in_line_since=timezone.now(), crashes=0)
    except (FormatError, ModelError) as error:
        run.end(Job.State.FAILED, str(error))
    except Exception as error:
        logger.exception("Job %s failed", run.job.pk)
        run.mine.update(lease_until=timezone.now(), error=f"{type(error).__name__}: {error}")
    except KeyboardInterrupt:
        run.mine.update(state=Job.State.QUEUED)
        raise
