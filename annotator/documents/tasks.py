"""The jobs that read, import and delete uploads."""

import logging
import time
from collections.abc import Callable
from copy import copy

from django.db.models import QuerySet

from annotator.checks.schedule import check_soon
from annotator.dashboard import work
from annotator.documents import waiting
from annotator.jobs.actions import request_job
from annotator.jobs.models import Job
from annotator.jobs.running import MAX_CRASHES, Run, Unfinished
from annotator.tagsets.actions import flag_imported
from corpora import deleting, ledger, previews
from corpora.duplicates import Duplicate
from corpora.formats import FormatError
from corpora.importing import Importer
from corpora.models import Chunk, Document, Project, Tag, Upload

logger = logging.getLogger(__name__)

# After this long, reading and deleting let other jobs pass.
TURN_SECONDS = 5
ROWS_A_ROUND = 50
KILLED = "reading it stopped the worker, perhaps for lack of memory; split it"


def _read(run: Run, upload: Upload) -> None:
    """Trouble with one file must not keep the others from being read."""
    if run.job.crashes == MAX_CRASHES - 1:
        previews.fail(upload, f"{upload.name}: {KILLED}")
        return
    try:
        previews.read(upload)
    except Exception as error:
        logger.exception("Upload %s could not be read", upload.pk)
        previews.fail(upload, f"{upload.name}: {type(error).__name__}: {error}")


def read_previews(run: Run) -> None:
    project, deadline = run.project, time.monotonic() + TURN_SECONDS
    ids = list(waiting.unread(project).values_list("pk", flat=True))
    total = waiting.in_preview(project).count()
    for left, pk in zip(range(len(ids), 0, -1), ids, strict=True):
        if upload := waiting.unread(project).filter(pk=pk).first():
            before = copy(upload)
            _read(run, upload)
            with run.step(1 - (left - 1) / max(total, left)):
                waiting.save_preview(upload, before)
        # A new turn forgets the crashes, which were this file's.
        if run.job.crashes or time.monotonic() > deadline:
            raise Unfinished


def _delete_rows(run: Run, upload: Upload) -> None:
    run.in_steps(list(Chunk.objects.filter(document__upload=upload)), Chunk.delete, (0, 0))
    if upload.documents.exists():
        with run.step(0):
            upload.documents.all().delete()


def _ask_for_what_follows(importer: Importer) -> None:
    project, gold = Project.objects.get(pk=importer.upload.project_id), importer.upload.gold
    accepted = importer.tags_used().filter(status=Tag.Status.ACCEPTED)
    if gold and (accepted.exists() or (importer.has_lemmas and project.model_id)):
        request_job(project.pk, Job.Kind.TRAIN)
    if project.model_id and not gold:
        request_job(project.pk, Job.Kind.TAG)
    else:
        check_soon(project)


def _import(run: Run, upload: Upload) -> None:
    importer = Importer(upload)
    if importer.tags.stored:
        with run.step(0):
            importer.add_tags()
    run.in_steps(importer.pieces, importer.store)
    questioned = importer.gold_out_of_use()
    with run.step(1):
        if importer.tags_used().filter(status=Tag.Status.REPLACED).exists():
            raise Unfinished  # A tag was renamed or merged meanwhile: start again.
        importer.publish()
        for tag, token_ids in questioned.items():
            flag_imported(tag, token_ids)
        run.end()
        _ask_for_what_follows(importer)


def import_upload(run: Run) -> None:
    upload = Upload.objects.get(jobs=run.job)
    _delete_rows(run, upload)  # Whatever a killed attempt left behind.
    attempt = copy(upload)
    try:
        _import(run, attempt)
    except FormatError as error:
        if not upload.preview:
            raise
        # What was well in the preview clashes with a file imported since. It can be set right.
        _delete_rows(run, upload)
        if not isinstance(error, Duplicate):  # The preview shows that by itself.
            previews.fail(upload, str(error))
        with run.step(1):
            upload.state, upload.words_digest = Upload.State.PREVIEW, attempt.words_digest
            upload.save(update_fields=["state", "preview", "words_digest"])
            run.end(Job.State.FAILED, str(error))


def _forget(upload: Upload) -> None:
    upload.file.delete(save=False)
    with ledger.writing(upload.project_id):
        Upload.objects.filter(pk=upload.pk).update(file="", preview={})


def discard_upload(run: Run) -> None:
    upload = Upload.objects.get(jobs=run.job)
    _delete_rows(run, upload)
    _forget(upload)


def _delete_chunk(chunk: Chunk) -> None:
    work.forget(chunk)
    deleting.delete_chunk(chunk)


def _delete_chunks(run: Run, documents: QuerySet[Document]) -> None:
    chunks = list(Chunk.objects.filter(document__in=documents).order_by("pk"))
    # Progress goes on from where an earlier turn left it.
    begun, share = run.job.progress, (1 - run.job.progress) / max(len(chunks), 1)
    deadline = time.monotonic() + TURN_SECONDS
    for first in range(0, len(chunks), ROWS_A_ROUND):
        some = chunks[first : first + ROWS_A_ROUND]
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
    for first in range(0, len(emptied), ROWS_A_ROUND):
        ids, gold = zip(*emptied[first : first + ROWS_A_ROUND], strict=True)
        with run.step(1):
            deleting.delete_documents(ids)
            if any(gold) and ledger.totals(project.pk).gold:
                request_job(project.pk, Job.Kind.TRAIN)  # To unlearn what is gone.
    for upload in project.uploads.filter(state=Upload.State.DISCARDED).exclude(file=""):
        _forget(upload)


HANDLERS: dict[str, Callable[[Run], None]] = {
    Job.Kind.READ: read_previews,
    Job.Kind.IMPORT: import_upload,
    Job.Kind.DISCARD: discard_upload,
    Job.Kind.DELETE: delete_documents,
}
