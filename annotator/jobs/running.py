"""Running a job so that losing, doubling or killing it changes nothing in the result."""

import atexit
import errno
import gc
import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import TypeVar

from django.db import DatabaseError, InterfaceError, OperationalError, connection
from django.db.models import F, QuerySet
from django.utils import timezone
from filelock import Timeout

from annotator.jobs import actions
from annotator.jobs.actions import end_job, this_worker
from annotator.jobs.models import Job
from corpora import ledger
from corpora.database import bulk_transaction, checkpoint, let_others_write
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
# How long a job waits when the database is away or the disk is full.
OUTAGE_SECONDS = 5
_OBJECTS_A_COLLECTION = 200_000
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

T = TypeVar("T")


class Superseded(Exception):
    """The job was cancelled or claimed by another worker."""


class Unfinished(Exception):
    """Raised by a job that has had its turn, to go to the back of the line."""


class _Parked(Exception):
    """The same, for a job that this process can take up in the middle."""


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

    @contextmanager
    def bulk_step(self) -> Iterator[None]:
        """A step that a power cut may undo, with the job's record of it.

        It takes the project's lock only at `hold`, which the block must call.
        """
        with bulk_transaction():
            yield
        checkpoint()
        let_others_write()

    def hold(self, progress: float) -> None:
        ledger.lock(self.project.pk)
        self._hold(progress)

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


# By job id: the work that has given way in this process, with the attempt that did it last.
_parked: dict[int, tuple[Run, Iterator[object]]] = {}
atexit.register(_parked.clear)  # While the modules that such work uses are still there.


def in_turns(work: Callable[[Run], Iterator[object]]) -> Callable[[Run], None]:
    """A handler for work that is costly to start again, such as reading a long file.

    It gives way where it yields, and at once if it yields something true. The job then waits for
    this process, which goes on from there. If another takes it after all, the work starts afresh.
    """

    def handler(run: Run) -> None:
        job, (earlier, steps) = run.job, _parked.pop(run.job.pk, (run, iter(())))
        if (earlier.job.created, earlier.job.attempt + 1) == (job.created, job.attempt):
            earlier.job, earlier.show = job, run.show
        else:
            earlier, steps = run, work(run)
        deadline = time.monotonic() + actions.TURN_SECONDS
        for at_once in steps:
            if at_once or time.monotonic() > deadline:
                _parked[job.pk] = earlier, steps
                raise _Parked

    return handler


def forget_parked() -> None:
    """Close the files of jobs that were cancelled or taken over while they waited."""
    waiting = Job.objects.filter(pk__in=list(_parked), state=Job.State.QUEUED, worker=this_worker())
    for pk in set(_parked) - set(waiting.values_list("pk", flat=True)):
        _parked.pop(pk, None)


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
        # Checks that go on from where they gave way have not seen what was asked meanwhile.
        again=F("again") if job.kind == Job.Kind.CHECK and job.pk in _parked else False,
        worker=this_worker(),
        held_until=None,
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


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Python's default searches all its objects for every batch of rows: a sixth of an import."""
    before = gc.get_threshold()
    gc.set_threshold(_OBJECTS_A_COLLECTION, *before[1:])
    try:
        yield
    finally:
        gc.set_threshold(*before)


def is_outage(error: Exception) -> bool:
    """Trouble that is not the job's own, and that passes."""
    full = isinstance(error, OSError) and error.errno in _DISK_FULL
    return full or isinstance(error, OperationalError | InterfaceError | Timeout)


def _put_back(run: Run, **values: object) -> None:
    """It waits for the database if need be: a lease that ran out would count as a crash."""
    while True:
        try:
            if not run.mine.update(**values):
                # If another worker has taken the job over, that was for no crash of this one.
                taken = Job.objects.filter(pk=run.job.pk, attempt=run.job.attempt + 1)
                taken.filter(crashes__gt=run.job.crashes).update(crashes=F("crashes") - 1)
            return
        except (OperationalError, InterfaceError):
            if connection.in_atomic_block:
                raise
            _parked.pop(run.job.pk, None)  # A crash may have undone its last bulk steps.
            connection.close()
            time.sleep(OUTAGE_SECONDS / 5)


def _attempt(run: Run, handler: Callable[[Run], None]) -> None:
    if run.job.crashes >= MAX_CRASHES:
        cause = run.job.error or "the worker stopped, perhaps for lack of memory"
        run.end(Job.State.FAILED, f"Gave up after {MAX_CRASHES} tries: {cause}")
        return
    try:
        with _heartbeat(run), _collecting_seldom():
            handler(run)
        run.end()
    except (FormatError, ModelError) as error:
        run.end(Job.State.FAILED, str(error))


def execute(run: Run, handler: Callable[[Run], None]) -> None:
    queued = Job.State.QUEUED
    try:
        _attempt(run, handler)
    except Superseded:
        _put_back(run, state=queued)
    except Unfinished:
        _put_back(run, state=queued, in_line_since=timezone.now(), crashes=0)
    except _Parked:
        _put_back(run, state=queued, in_line_since=timezone.now(), held_until=_lease())
    except Exception as error:
        logger.exception("Job %s failed", run.job.pk)
        cause = f"{type(error).__name__}: {error}"
        if is_outage(error):
            later = timezone.now() + timedelta(seconds=OUTAGE_SECONDS)
            _put_back(run, state=queued, held_until=later, worker="", error=cause)
        else:
            _put_back(run, lease_until=timezone.now(), error=cause)
    except KeyboardInterrupt:
        run.mine.update(state=queued)
        raise
