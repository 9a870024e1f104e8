"""How far each document is, from its tally."""

from typing import Any, NamedTuple

from django.core.paginator import Page, Paginator
from django.http import HttpRequest

from annotator.review.outlook import Outlook
from corpora.models import Document, Project, Upload


class Progress(NamedTuple):
    document: Document
    to_review: int

    @property
    def workload(self) -> int:
        return self.document.tally.decided + self.to_review


def document_page(request: HttpRequest, project: Project, outlook: Outlook, size: int) -> Page[Any]:
    """A page of the documents to be corrected, each as a `Progress`."""
    documents = project.documents.filter(upload__state=Upload.State.READY, upload__gold=False)
    page: Page[Any] = Paginator(documents.order_by("pk"), size).get_page(request.GET.get("page"))
    page.object_list = [
        Progress(d, d.tally.above(outlook.measure, outlook.threshold)) for d in page
    ]
    return page
