"""Creating projects."""

from django.db import transaction

from corpora.models import Project, Totals


@transaction.atomic
def create_project(project: Project) -> Project:
    project.save()
    Totals.objects.create(project=project)
    return project
