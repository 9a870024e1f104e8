"""The jobs that read uploads and delete documents."""

import logging
import time
from collections.abc import Callable, Iterator
from copy import copy

from django.db.models import QuerySet

from annotator.dashboard import work
from annotator.documents import arrival, waiting
from annotator.jobs import actions
from annotator.jobs.models import Job
from annotator.jobs.running import MAX_CRASHES, Run, Unfinished, in_turns, is_outage
from corpora import deleting, ledger, previews
from corpora.models import Chunk, Document, Upload
from taggers.arrays import slices

logger = logging.getLogger(__name__)

ROWS_A_ROUND = 50
KILLED = "reading it stopped the worker, perhaps for lack of memory; split it"


def _reading(run: Run, upload: Upload) -> Iterator[None]:
    """Trouble with one file must not keep the others from being read."""
    if run.job.crashes == MAX_CRASHES - 1:
        previews.fail(upload, f"{upload.name}: {KILLED}")
        return
    try:
        yield from previews.reading(upload)
    except Exception as error:
        if is_outage(error):
            raise
        logger.exception("Upload %s could not be read", upload.pk)
        previews.fail(upload, f"{upload.name}: {type(error).__name__}: {error}")


def read_previews(run: Run) -> Iterator[None]:
    unread, total = waiting.unread(run.project), waiting.in_preview(run.project).count()
    left = unread.count()
    while upload := unread.first():
        before, left = copy(upload), max(0, left - 1)
        yield from _reading(run, upload)
        with run.step(1 - left / max(total, left, 1)):
            waiting.save_preview(upload, before)
        if run.job.crashes:  # A new turn forgets them, as they were this file's.
            raise Unfinished
        yield


def _delete_chunk(chunk: Chunk) -> None:
    work.forget(chunk)
    deleting.delete_chunk(chunk)


def _delete_chunks(run: Run, documents: QuerySet[Document]) -> None:
    chunks = Chunk.objects.filter(document__in=documents).order_by("pk")
    total = chunks.count()
    # Progress goes on from where an earlier turn left it.
    begun, share = run.job.progress, (1 - run.job.progress) / max(total, 1)
    deadline = time.monotonic() + actions.TURN_SECONDS
    for first in range(0, total, ROWS_A_ROUND):
        some = list(chunks[:ROWS_A_ROUND])
        span = (begun + share * first, begun + share * (first + len(some)))
        run.in_steps(some, _delete_chunk, span)
        if time.monotonic() > deadline:
            raise Unfinished


def delete_documents(run: Run) -> None:
    project = run.project
    doomed = Document.objects.filter(project=project, deleting=True)
    _delete_chunks(run, doomed)
    # One that was marked meanwhile still has its chunks, and is left to the next run.
    emptied = list(doomed.filter(chunks=None).values_list("pk", "upload__gold"))
    for some in slices(emptied, ROWS_A_ROUND):
        ids, gold = zip(*some, strict=True)
        with run.step(1):
            deleting.delete_documents(ids)
            if any(gold) and ledger.totals(project.pk).gold:
                actions.request_job(project.pk, Job.Kind.TRAIN)  # To unlearn what is gone.
    for upload in project.uploads.filter(state=Upload.State.DISCARDED).exclude(file=""):
        arrival.forget(upload)


HANDLERS: dict[str, Callable[[Run], None]] = {
    Job.Kind.READ: in_turns(read_previews),
    Job.Kind.IMPORT: in_turns(arrival.import_upload),
    Job.Kind.DISCARD: arrival.discard_upload,
    Job.Kind.DELETE: delete_documents,
}
