"""Finding a project's documents by name, metadata and assignee."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.db.models import Case, QuerySet, When

from annotator.accounts.access import full_editors
from annotator.accounts.models import User
from corpora.formats.base import clean
from corpora.models import Document, Project, Upload
from corpora.projects import visible_documents
from taggers.arrays import slices

NOBODY = "nobody"
# Changing this many holds up a corrector's save for some tens of milliseconds.
IDS_A_QUERY = 500


def in_batches(project: Project, ids: Sequence[int]) -> Iterator[QuerySet[Document]]:
    for some in slices(ids, IDS_A_QUERY):
        yield visible_documents(project.pk).filter(pk__in=some)


def assignable_people(project: Project) -> QuerySet[User]:
    return full_editors(project).order_by("username")


@dataclass(frozen=True)
class Filter:
    # Each term is part of the name, of the file's name, or of some `key=value` of the metadata.
    terms: str = ""
    assignee: User | str | None = None
    upload: Upload | None = None

    def __bool__(self) -> bool:
        return bool(self.terms or self.assignee or self.upload)

    def ids(self, project: Project, first_for: User | None = None) -> list[int]:
        """In the order of the text, after those that are assigned to `first_for`."""
        documents = visible_documents(project.pk).order_by("upload_id", "pk")
        if first_for:
            theirs = Case(When(assignee=first_for, then=0), default=1)
            documents = documents.order_by(theirs, "upload_id", "pk")
        if self.assignee:
            documents = documents.filter(
                assignee=self.assignee if isinstance(self.assignee, User) else None
            )
        if self.upload:
            documents = documents.filter(upload=self.upload)
        if not (terms := clean(self.terms).casefold().split()):
            return list(documents.values_list("pk", flat=True))
        # Matched here, as SQLite knows the letter case of ASCII only.
        found = []
        for pk, *names, metadata in documents.values_list("pk", "name", "upload__name", "metadata"):
            text = " ".join([*names, *map("=".join, metadata.items())]).casefold()
            if all(term in text for term in terms):
                found.append(pk)
        return found
