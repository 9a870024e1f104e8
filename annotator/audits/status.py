"""Where a project's audits stand, in a few quick queries, and what they hold up."""

from typing import NamedTuple

from django.db.models import Count, Q, QuerySet

from annotator.audits.models import Audit
from annotator.opinions.models import Question
from corpora.models import Project
from corpora.refusal import Refused

Stage, State = Audit.Stage, Question.State


class Progress(NamedTuple):
    audit: Audit
    open: int
    disputed: int
    settled: int

    @property
    def size(self) -> int:
        return self.open + self.disputed + self.settled

    @property
    def complete(self) -> bool:
        return self.settled > 0 and not (self.open or self.disputed)


class Status(NamedTuple):
    running: Progress | None
    release: Audit | None  # The latest.


def listed(project: Project) -> QuerySet[Audit]:
    """Latest first, without their long fields."""
    return project.audits.defer("facts", "tag_names", "statement").order_by("-pk")


def running(project: Project) -> Audit | None:
    """An audit runs until its judgements have reached the corpus."""
    return listed(project).filter(applied=False).first()


def releases(project: Project) -> QuerySet[Audit]:
    return listed(project).filter(stage=Stage.RELEASED).exclude(archive="")


def progress(audit: Audit) -> Progress:
    counts = dict(audit.questions.values_list("state").annotate(Count("pk")))
    settled = counts.get(State.AGREED, 0) + counts.get(State.RULED, 0)
    return Progress(audit, counts.get(State.OPEN, 0), counts.get(State.DISPUTED, 0), settled)


def status(project: Project) -> Status:
    audit = running(project)
    return Status(progress(audit) if audit else None, releases(project).first())


def check_deleting(project: Project) -> None:
    if project.audits.filter(Q(judging=True) | Q(stage=Stage.FREEZING)).exists():
        raise Refused(
            "An audit is under way, and its sample needs its documents. They can be deleted "
            "when its report is out, or when it is abandoned on the Releases page."
        )


def check_retagging(project: Project) -> None:
    if running(project):
        raise Refused(
            "An audit is under way, and its judgements need the tags as they are. They can be "
            "merged, split or retired when it is released or abandoned on the Releases page."
        )
