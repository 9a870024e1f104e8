"""How far each document is, from its tally."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django.core.paginator import Page, Paginator
from django.http import HttpRequest

from annotator.review.outlook import Outlook
from corpora.models import Document, Project
from corpora.projects import visible_documents


class Progress(NamedTuple):
    document: Document
    to_review: int

    @property
    def metadata(self) -> list[tuple[str, str]]:
        """As pairs, since a template would take a key called `items` for the method."""
        return list(self.document.metadata.items())

    @property
    def workload(self) -> int:
        return self.document.tally.decided + self.to_review

    @property
    def with_unscored(self) -> int:
        """The workload if the words without a score are done by hand."""
        return self.workload + self.document.tally.untagged


def progress_of(documents: Iterable[Document], outlook: Outlook) -> list[Progress]:
    return [Progress(d, d.tally.above(outlook.measure, outlook.threshold)) for d in documents]


def document_page(request: HttpRequest, project: Project, outlook: Outlook, size: int) -> Page[Any]:
    """A page of the documents to be corrected, each as a `Progress`."""
    documents = visible_documents(project.pk).filter(upload__gold=False)
    page: Page[Any] = Paginator(documents.order_by("pk"), size).get_page(request.GET.get("page"))
    page.object_list = progress_of(page, outlook)
    return page
