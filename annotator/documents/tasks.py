"""The jobs that import uploads and pre-tag them."""

import time

from annotator.jobs.actions import request_job
from annotator.jobs.models import Job
from annotator.jobs.running import Run, Unfinished
from annotator.review.rescoring import rescore_spot_checks
from corpora import pretagging
from corpora.importing import Importer
from corpora.models import Chunk, Project, Upload
from corpora.reading import accepted_tags, in_chunk
from corpora.versions import load_model

# After this long a sweep lets other jobs pass, and takes up a newer model if there is one.
TURN_SECONDS = 5


def _delete_rows(run: Run, upload: Upload) -> None:
    for chunk in list(Chunk.objects.filter(document__upload=upload)):
        with run.step(0):
            chunk.delete()
    if upload.documents.exists():
        with run.step(0):
            upload.documents.all().delete()


def import_upload(run: Run) -> None:
    upload = Upload.objects.get(jobs=run.job)
    _delete_rows(run, upload)  # Whatever a killed attempt left behind.
    importer = Importer(upload)
    for done, piece in enumerate(importer.pieces):
        with run.step(done / len(importer.pieces)):
            importer.store(piece)
    with run.step(1):
        importer.publish()
        run.end()
        project = Project.objects.get(pk=run.project.pk)
        if importer.tag_ids:
            request_job(project.pk, Job.Kind.TRAIN)
        if project.model_id and not upload.gold:
            request_job(project.pk, Job.Kind.TAG)
        elif project.blacklist.exists():
            request_job(project.pk, Job.Kind.CHECK)


def discard_upload(run: Run) -> None:
    upload = Upload.objects.get(jobs=run.job)
    _delete_rows(run, upload)
    upload.file.delete()


def tag_documents(run: Run) -> None:
    project = Project.objects.get(pk=run.project.pk)
    if (version := project.model) is None:
        return
    model, accepted = load_model(version), accepted_tags(project.pk)
    rescore_spot_checks(project, version)
    stale = pretagging.stale_chunks(project, version)
    total, deadline = pretagging.taggable_chunks(project).count(), time.monotonic() + TURN_SECONDS
    for done, chunk in enumerate(stale, total - len(stale) + 1):
        predictions = pretagging.predict(model, in_chunk(chunk.pk), accepted)
        with run.step(done / total):
            pretagging.apply(chunk, version, predictions)
        if time.monotonic() > deadline:
            raise Unfinished
    if project.blacklist.exists():
        request_job(project.pk, Job.Kind.CHECK)
