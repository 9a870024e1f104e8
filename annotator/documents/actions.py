from django.core.files import File

from annotator.jobs.actions import request_job
from annotator.jobs.models import Job
from corpora import ledger
from corpora.importing import receive
from corpora.models import Project, Upload


def upload_file(project: Project, name: str, content: "File[bytes]", *, gold: bool) -> Upload:
    """Keep the file, and have it imported."""
    upload = receive(project, name, content, gold=gold)
    with ledger.writing(project.pk):
        upload.save()
        request_job(project.pk, Job.Kind.IMPORT, upload)
    return upload
