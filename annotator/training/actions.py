from django.db.models import QuerySet

from annotator.jobs.actions import last_job, request_job
from annotator.jobs.models import Job
from corpora import ledger
from corpora.models import ModelVersion, Project, Upload


def put_in_use(version: ModelVersion) -> None:
    """Promote a model or roll back to one. Unchecked tokens are tagged again."""
    with ledger.writing(version.project_id):
        Project.objects.filter(pk=version.project_id).update(model=version)
        request_job(version.project_id, Job.Kind.TAG)


def hand_to_model(upload: Upload) -> None:
    """Have the project's model replace another tagger's output, except on checked tokens."""
    with ledger.writing(upload.project_id):
        if Upload.objects.filter(pk=upload.pk, keeps_tags=True).update(keeps_tags=False):
            request_job(upload.project_id, Job.Kind.TAG)
    upload.keeps_tags = False


def new_decisions(project: Project) -> int:
    """The decisions made since training last read its data."""
    job = last_job(project, Job.Kind.TRAIN)
    since = (job.started or job.created) if job else project.created
    return project.decisions.filter(created__gte=since).count()


def listed(project: Project) -> QuerySet[ModelVersion]:
    """The versions for a table, newest first."""
    versions = project.versions.select_related("base").order_by("-number")
    return versions.defer("held_out", "base__held_out")
