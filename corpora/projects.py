"""Creating projects, and what of them people can see."""

from django.db import transaction
from django.db.models import Q, QuerySet

from corpora.models import Document, Project, Token, Totals, Upload

# Uploads that people can work on, but that are not whole yet.
PARTLY_STORED = Q(state=Upload.State.READY, intake__isnull=False)


@transaction.atomic
def create_project(project: Project) -> Project:
    project.save()
    Totals.objects.create(project=project)
    return project


def visible_documents(project_id: int) -> QuerySet[Document]:
    ready = Document.objects.filter(project=project_id, upload__state=Upload.State.READY)
    return ready.filter(deleting=False)


def visible_tokens(project_id: int) -> QuerySet[Token]:
    """Retired ones too, which still have their history."""
    return Token.everything.filter(
        project=project_id,
        sentence__document__upload__state=Upload.State.READY,
        sentence__document__deleting=False,
    )
