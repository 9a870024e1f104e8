"""What deleting some documents would lose."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db.models import Count

from annotator.documents.listing import in_batches
from corpora.decisions import STANDING
from corpora.models import Edit, Note, Project, Upload
from corpora.tally import Tally

NAMES_SHOWN = 10


@dataclass
class Stakes:
    names: list[str] = field(default_factory=list)
    upload_ids: set[int] = field(default_factory=set)
    tally: Tally = field(default_factory=Tally)
    by_person: Counter[str] = field(default_factory=Counter)
    notes: int = 0
    edits: int = 0

    @property
    def decisions(self) -> int:
        return self.by_person.total()

    @property
    def people(self) -> list[tuple[str, int]]:
        return self.by_person.most_common()

    @property
    def work(self) -> int:
        return self.decisions + self.notes + self.edits


def has_work(upload: Upload) -> bool:
    """Whether anybody has decided, noted, flagged, split or joined anything in it."""
    project, inside = upload.project, {"token__sentence__document__upload": upload}
    traces = project.decisions, project.flags.exclude(client_id=None), Note.objects
    edits = Edit.objects.filter(document__upload=upload)
    return edits.exists() or any(rows.filter(**inside).exists() for rows in traces)


def stakes(project: Project, ids: Sequence[int]) -> Stakes:
    lost = Stakes()
    for documents in in_batches(project, ids):
        for document in documents.order_by("pk").iterator():
            lost.names += [document.name][: NAMES_SHOWN - len(lost.names)]
            lost.upload_ids.add(document.upload_id)
            lost.tally += document.tally
        decisions = project.decisions.filter(STANDING, token__sentence__document__in=documents)
        lost.by_person.update(dict(decisions.values_list("person__username").annotate(Count("pk"))))
        notes = Note.objects.filter(token__sentence__document__in=documents, removed=False)
        lost.notes += notes.count()
        lost.edits += Edit.objects.filter(STANDING, document__in=documents).count()
    return lost
