"""The questions that wait for a second person, and who could answer them."""

from typing import NamedTuple

from django.db.models.query import EmptyQuerySet
from django.urls import reverse

from annotator.accounts.access import full_editors
from annotator.accounts.models import Membership
from annotator.opinions import waiting
from annotator.review.models import Queue
from annotator.review.queues import flagged_words
from corpora.models import Project


class Backlog(NamedTuple):
    label: str
    queue: Queue
    size: int
    takers: list[str]


def takers(project: Project, queue: Queue) -> list[str]:
    """The members who may have some of what waits in a queue of questions, or will come."""
    asked = waiting.waiting(project, queue)
    # Anyone else whose role allows it can have the first, which saves a query for each.
    parties = asked.values_list("decider", "answer__person").first() or ()

    def can(member: Membership) -> bool:
        theirs = waiting.open_to(asked, queue, member.user_id, member.role)
        if member.user_id in parties:
            return theirs.exists()
        return not isinstance(theirs, EmptyQuerySet)

    members = project.memberships.filter(user__is_active=True).select_related("user")
    return sorted(member.user.username for member in members if can(member))


def backlogs(project: Project) -> list[Backlog]:
    labels = {Queue.SECOND: "Second opinions", Queue.DISPUTES: "Disagreements"}
    flags = flagged_words([project.pk]).get(project.pk, 0)
    editors = sorted(full_editors(project).values_list("username", flat=True))
    return [
        *(
            Backlog(label, queue, waiting.waiting(project, queue).count(), takers(project, queue))
            for queue, label in labels.items()
        ),
        Backlog("Flags", Queue.FLAGS, flags, editors),
    ]


def address(project_id: int, queue: str) -> str:
    return reverse("review", args=[project_id], query={"queue": queue})
