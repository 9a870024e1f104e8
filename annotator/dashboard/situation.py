"""Where a project stands: what is done, what is left, and how long that will take."""

from datetime import timedelta
from functools import cached_property
from typing import NamedTuple

from django.db.models import Count, Q
from django.urls import reverse
from django.utils import timezone

from annotator.accounts.access import full_editors
from annotator.audits.status import status
from annotator.dashboard import backlog, campaigns, work
from annotator.dashboard.pace import WEEK, Pace, pace_of
from annotator.dashboard.people import judgements
from annotator.jobs.actions import unresolved_failures
from annotator.opinions.models import Question
from annotator.opinions.waiting import QUESTIONING
from annotator.review.models import Queue
from annotator.review.queues import Queues
from corpora.models import Project, Token

State = Question.State


class Part(NamedTuple):
    """Of the work that is left. One without an address is expected, and does not wait yet."""

    label: str
    items: int
    address: str | None = None


class Situation:
    def __init__(self, project: Project, *, afresh: bool = False) -> None:
        self.project, queues = project, Queues(project)
        self.outlook, self.sizes = queues.outlook, queues.sizes()
        doubtful = {f"{self.outlook.measure}__gt": self.outlook.threshold}
        findings = queues.tokens(Queue.FINDINGS).order_by()
        self._only_findings = findings.exclude(state=Token.State.MACHINE, **doubtful)
        kept = None if afresh else campaigns.kept(project, self.outlook)
        self.campaigns = (
            campaigns.counted(project, self.outlook, findings) if kept is None else kept
        )
        self.audit, self.release = status(project)
        self.failures = list(unresolved_failures(project))
        self.is_a_team = full_editors(project).count() > 1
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
        # Spot checks are asked in rounds among the doubtful tokens.
        return backlog.address(self.project.pk, Queue.REVIEW if queue == Queue.SPOT else queue)

    def _to_decide(self) -> list[Part]:
        """A token that waits in several places counts in the first."""
        sizes = self.sizes | {Queue.FINDINGS: self._only_findings.count()}
        queues = (Queue.REVIEW, Queue.SPOT, Queue.HAND, Queue.FLAGS, Queue.FINDINGS)
        return [
            *(Part(queue.label, sizes[queue], self.queue(queue)) for queue in queues),
            Part("Campaigns", sum(c.only_here for c in self.campaigns), self.page("campaigns")),
        ]

    def _to_come(self, decisions: int) -> list[Part]:
        """What the decisions that are left will bring."""
        per_check, share = self.project.reviews_per_spot_check, self.project.second_opinion_share
        checks = round(self.sizes[Queue.REVIEW] / per_check) if per_check else 0
        # A check on a word that is asked anyway is no more work.
        checks = min(checks, self.outlook.tally.unchecked - self.outlook.to_review)
        opinions = round((decisions + checks) * share) if self.is_a_team else 0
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
        # Words that await the tagger will bring work.
        return 1.0 if self.outlook.words and not self.outlook.tally.untagged else None

    @cached_property
    def pace(self) -> Pace | None:
        return pace_of(self.hours, self._judged["this_week"], self.left) if self.left else None
