"""How far each document is, from its tally."""

from collections.abc import Iterable
from typing import NamedTuple

from annotator.review.outlook import Outlook
from corpora.models import Document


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
