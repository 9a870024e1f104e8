"""Where a project stands: what is done, what is left, and how long that will take."""

from datetime import timedelta
from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.db.models import Count, Q
from django.urls import reverse
from django.utils import timezone

from annotator.accounts.access import full_editors
from annotator.audits.status import status
from annotator.campaigns.progress import open_campaigns
from annotator.dashboard import backlog, work
from annotator.dashboard.pace import WEEK, Pace, pace_of
from annotator.dashboard.people import judgements
from annotator.jobs.actions import unresolved_failures
from annotator.opinions.models import Question
from annotator.opinions.waiting import QUESTIONING
from annotator.review.models import Queue
from annotator.review.queues import Queues
from corpora.models import Project, Token

State = Question.State
# Spot checks are asked in rounds among the doubtful tokens.
_SCREENS = {Queue.SPOT: Queue.REVIEW}


class Part(NamedTuple):
    """Of the work that is left. One without an address is expected, and does not wait yet."""

    label: str
    items: int
    address: str | None = None


class Situation:
    def __init__(self, project: Project) -> None:
        self.project, self._queues = project, Queues(project)
        self.outlook, self.sizes = self._queues.outlook, self._queues.sizes()
        self.campaigns = open_campaigns(project, self.outlook)
        self.audit, self.release = status(project)
        self.failures = list(unresolved_failures(project))
        self.hours = work.hours(project)
        by_state = project.questions.filter(audit=None).values_list("state")
        self._opinions = dict(by_state.annotate(Count("pk")))
        this_week = Q(created__gte=timezone.now() - timedelta(hours=WEEK))
        self._judged = judgements(project).aggregate(
            ever=Count("pk"), this_week=Count("pk", filter=this_week)
        )
        judging = self.audit if self.audit and self.audit.audit.judging else None
        self.sizes |= {
            Queue.SECOND: self._opinions.get(State.OPEN, 0),
            Queue.AUDIT: judging.open if judging else 0,
            Queue.DISPUTES: self._opinions.get(State.DISPUTED, 0)
            + (judging.disputed if judging else 0),
        }

    def page(self, name: str, *arguments: int) -> str:
        return reverse(name, args=[self.project.pk, *arguments])

    def queue(self, queue: Queue) -> str:
        return backlog.address(self.project.pk, queue)

    def _to_decide(self) -> list[Part]:
        """A token that waits in several places counts in the first."""
        doubtful = {f"{self.outlook.measure}__gt": self.outlook.threshold}
        findings = self._queues.tokens(Queue.FINDINGS).exclude(
            state=Token.State.MACHINE, **doubtful
        )
        found = list(findings.order_by().values_list("pk", flat=True))
        sizes = self.sizes | {Queue.FINDINGS: len(found)}
        in_campaigns = 0
        if self.campaigns:
            flagged = self.project.flags.filter(open=True).values_list("token", flat=True)
            ids = np.concatenate([progress.beyond_queue for progress in self.campaigns])
            in_campaigns = len(np.setdiff1d(ids, [*found, *flagged]))
        queues = (Queue.REVIEW, Queue.SPOT, Queue.HAND, Queue.FLAGS, Queue.FINDINGS)
        return [
            *(
                Part(queue.label, sizes[queue], self.queue(_SCREENS.get(queue, queue)))
                for queue in queues
            ),
            Part("Campaigns", in_campaigns, self.page("campaigns")),
        ]

    def _to_come(self, decisions: int) -> list[Part]:
        """What the decisions that are left will bring."""
        per_check, share = self.project.reviews_per_spot_check, self.project.second_opinion_share
        checks = round(self.sizes[Queue.REVIEW] / per_check) if per_check else 0
        opinions = round((decisions + checks) * share)
        if opinions and full_editors(self.project).count() < 2:
            opinions = 0
        differed = sum(self._opinions.get(state, 0) for state in (State.DISPUTED, State.RULED))
        answered = max(differed + self._opinions.get(State.AGREED, 0), 1)
        rulings = round((opinions + self.sizes[Queue.SECOND]) * differed / answered)
        return [
            Part("Spot checks to come", checks),
            Part("Second opinions to come", opinions),
            Part("Adjudication to come", rulings),
        ]

    @cached_property
    def parts(self) -> list[Part]:
        deciding = self._to_decide()
        judging = [Part(queue.label, self.sizes[queue], self.queue(queue)) for queue in QUESTIONING]
        expected = self._to_come(sum(part.items for part in deciding))
        return [part for part in (*deciding, *judging, *expected) if part.items]

    @property
    def left(self) -> int:
        return sum(part.items for part in self.parts)

    @property
    def done(self) -> int:
        return int(self.hours.decisions.sum() + self._judged["ever"])

    @property
    def progress(self) -> float | None:
        if self.left:
            return self.done / (self.done + self.left)
        return 1.0 if self.done or self.outlook.words else None

    @cached_property
    def pace(self) -> Pace | None:
        return pace_of(self.hours, self._judged["this_week"], self.left) if self.left else None
