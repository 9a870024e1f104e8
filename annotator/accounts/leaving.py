"""What follows when someone can no longer decide a project's words."""

from annotator.accounts.models import User
from annotator.opinions.judging import drop_unanswerable
from corpora import ledger
from corpora.models import Project


def free_work(project: Project, person: User) -> None:
    with ledger.writing(project.pk):
        project.documents.filter(assignee=person).update(assignee=None)
        drop_unanswerable(project)
