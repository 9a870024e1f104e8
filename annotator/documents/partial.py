"""What must wait while a long file is imported in part."""

from django.db.models import QuerySet

from corpora.models import Project, Upload
from corpora.projects import PARTLY_STORED
from corpora.refusal import Refused


def partial_uploads(project: Project) -> QuerySet[Upload]:
    return project.uploads.filter(PARTLY_STORED).order_by("pk")


def check_whole(project: Project, advice: str, **conditions: object) -> None:
    if upload := partial_uploads(project).filter(**conditions).first():
        raise Refused(f"{upload.name} is not imported whole yet. {advice}")
