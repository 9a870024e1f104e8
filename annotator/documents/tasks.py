"""The jobs that import uploads."""

from collections.abc import Callable

from annotator.jobs.actions import request_job
from annotator.jobs.models import Job
from annotator.jobs.running import Run
from corpora.importing import Importer
from corpora.models import Chunk, Project, Upload


def _delete_rows(run: Run, upload: Upload) -> None:
    run.in_steps(list(Chunk.objects.filter(document__upload=upload)), Chunk.delete, (0, 0))
    if upload.documents.exists():
        with run.step(0):
            upload.documents.all().delete()


def import_upload(run: Run) -> None:
    upload = Upload.objects.get(jobs=run.job)
    _delete_rows(run, upload)  # Whatever a killed attempt left behind.
    importer = Importer(upload)
    run.in_steps(importer.pieces, importer.store)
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


HANDLERS: dict[str, Callable[[Run], None]] = {
    Job.Kind.IMPORT: import_upload,
    Job.Kind.DISCARD: discard_upload,
}
