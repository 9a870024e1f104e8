"""What waits in each queue, and handing it out by sentence."""

from datetime import timedelta
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from annotator.accounts.models import User
from annotator.checks.models import Finding
from annotator.review import spot_checks
from annotator.review.models import Lease, Queue
from annotator.review.ordering import HEAD, ITEMS_AHEAD, RUN, Case, first_sentences, teaching_order
from annotator.review.outlook import outlook
from corpora import ledger
from corpora.models import Project, Token, Upload

LEASE_TIME = timedelta(minutes=10)


class Item(NamedTuple):
    queue: str
    sentence_id: int
    token_id: int


class Queues:
    """A project's queues under its present threshold."""

    def __init__(self, project: Project) -> None:
        self.project, self.outlook = project, outlook(project)
        self._flagged = Q(pk__in=project.flags.filter(open=True).values("token"))
        self._drawn = Q(pk__in=project.spot_checks.filter(answer=None).values("token"))
        threshold = self.outlook.threshold
        # Every measure is at most `doubt`, so naming both lets the index serve.
        above = {"doubt__gt": threshold, f"{self.outlook.measure}__gt": threshold}
        self._doubtful = Q(state=Token.State.MACHINE, **above)

    def _unscored(self) -> Q:
        """Words without a score that no model is about to tag."""
        uploads = self.project.uploads.filter(state=Upload.State.READY, gold=False)
        uploads = uploads.filter(keeps_tags=True) if self.project.model_id else uploads
        return Q(state=Token.State.MACHINE, doubt=0, sentence__document__upload__in=uploads)

    def _waiting_in(self, queue: str) -> Q:
        findings = self.project.findings.filter(state=Finding.State.OPEN)
        return {
            Queue.REVIEW: self._doubtful & ~self._flagged & ~self._drawn,
            Queue.FINDINGS: Q(pk__in=findings.values("token")) & ~self._flagged,
            Queue.FLAGS: self._flagged,
            Queue.SPOT: self._drawn & ~self._flagged,
            Queue.HAND: self._unscored() & ~self._flagged,
        }[Queue(queue)]

    def tokens(self, queue: str) -> QuerySet[Token]:
        """The tokens of a queue, with those that come first in front."""
        if queue == Queue.REVIEW:
            return self.project.tokens.filter(self._waiting_in(queue)).order_by("-doubt")
        if queue == Queue.HAND:
            return self.project.tokens.filter(self._waiting_in(queue)).order_by("pk")
        return Token.objects.filter(self._waiting_in(queue)).order_by("state", "pk")

    def _by_hand(self) -> int:
        """From the tallies, as there may be millions."""
        untagged = self.outlook.tally.untagged
        if untagged and self.project.model_id:
            kept = {"upload__keeps_tags": True, "upload__state": Upload.State.READY}
            untagged = sum(d.tally.untagged for d in self.project.documents.filter(**kept))
        return untagged and untagged - Token.objects.filter(self._flagged, self._unscored()).count()

    def sizes(self) -> dict[str, int]:
        counted = (Queue.FINDINGS, Queue.FLAGS, Queue.SPOT)
        elsewhere = Token.objects.filter(self._flagged | self._drawn).filter(self._doubtful)
        return {
            Queue.REVIEW.value: self.outlook.to_review - elsewhere.count(),
            **{queue.value: self.tokens(queue).count() for queue in counted},
            Queue.HAND.value: self._by_hand(),
        }

    def _skipped_by(self, person: User) -> Q:
        return Q(pk__in=self.project.skips.filter(person=person).values("token"))

    def skipped(self, queue: str, person: User) -> int:
        return Token.objects.filter(self._skipped_by(person), self._waiting_in(queue)).count()

    def _open_to(self, queue: str, person: User) -> QuerySet[Token]:
        """A person's own documents come first, and those of other members not at all."""
        tokens = self.tokens(queue).exclude(self._skipped_by(person))
        if leaving := list(self.project.documents.filter(deleting=True).only("pk")):
            tokens = tokens.exclude(sentence__document__in=leaving)
        assigned = self.project.documents.filter(assignee__is_active=True)
        if queue not in (Queue.REVIEW, Queue.HAND) or not assigned.exists():
            return tokens
        own = tokens.filter(sentence__document__in=assigned.filter(assignee=person))
        return own if own.exists() else tokens.exclude(sentence__document__in=assigned)

    def _in_order(self, queue: str, person: User) -> list[Case]:
        """The head of a queue, in the order in which it is handed out."""
        columns = ("pk", "sentence_id", "form", "tag_id", self.outlook.measure)
        # Each other screen takes its share of the head.
        size = HEAD + self.project.leases.count() * 2
        rows = self._open_to(queue, person).values_list(*columns)
        head = list(map(Case._make, rows[:size]))
        if queue == Queue.HAND:  # By id, the parts of a word that was just split would come last.
            held = self.project.leases.filter(person=person, queue=queue).values("sentence")
            inside = Token.objects.filter(sentence__in=held).values("pk")
            return list(dict.fromkeys([*map(Case._make, rows.filter(pk__in=inside)), *head]))
        if queue != Queue.REVIEW:
            return head
        recent = self.project.decisions.order_by("-created")[:HEAD]
        asked = recent.values_list("model_number", "token__form", "tag_before_id")
        in_use = self.project.model and self.project.model.number
        return teaching_order(head, ((form, tag) for shown, form, tag in asked if shown == in_use))

    def _choose(
        self, orders: dict[str, list[Case]], held: list[Lease], others: QuerySet[Lease]
    ) -> list[Item]:
        """The items of the `held` sentences, and then of more that `others` do not hold."""
        taken = set(others.values_list("sentence", flat=True))
        runs = {
            q: [c for c in order if c.sentence not in taken][:RUN] for q, order in orders.items()
        }
        if Queue.REVIEW in runs:  # A round takes its sentences over, so that it stays whole.
            drawn = {case.sentence for case in orders[Queue.SPOT]}
            runs[Queue.REVIEW] = [c for c in runs[Queue.REVIEW] if c.sentence not in drawn]
        cases = [
            (x.queue, c) for x in held for c in runs.get(x.queue, []) if c.sentence == x.sentence_id
        ]
        for queue, run in runs.items():
            taken = {case.sentence for _, case in cases}
            wanted = ITEMS_AHEAD if queue == Queue.SPOT else ITEMS_AHEAD - len(cases)
            more = first_sentences([case for case in run if case.sentence not in taken], wanted)
            cases += [(queue, case) for case in more]
        return _in_reading_order([Item(queue, c.sentence, c.token) for queue, c in cases])

    def hand_out(self, queue: str, person: User, tab: UUID) -> list[Item]:
        """Everything that this tab should hold: what it has, and then more."""
        project, leases, now = self.project, self.project.leases, timezone.now()
        # Rounds of spot checks come between runs of review.
        screen = [Queue.SPOT.value, queue] if queue == Queue.REVIEW else [queue]
        with ledger.writing(project.pk):
            leases.filter(expires__lt=now).delete()
            if queue == Queue.REVIEW and spot_checks.round_is_due(project, person):
                spot_checks.draw_round(project, person)
            orders = {name: self._in_order(name, person) for name in screen}
            held = list(leases.filter(person=person, tab=tab).order_by("pk"))
            leases.filter(person=person, tab=tab).delete()
            items = self._choose(orders, held, leases.all())
            if not items:  # The rest may be with a tab of this person's that has crashed.
                items = self._choose(orders, held, leases.exclude(person=person))
            sentences = {item.sentence_id: item.queue for item in items}
            leases.filter(sentence__in=sentences).delete()
            lease = {"project": project, "person": person, "tab": tab, "expires": now + LEASE_TIME}
            leases.bulk_create(Lease(sentence_id=s, queue=q, **lease) for s, q in sentences.items())
        return items


def _in_reading_order(items: list[Item]) -> list[Item]:
    """Sentences keep their order."""
    sentences = list(dict.fromkeys(item.sentence_id for item in items))
    tokens = Token.objects.filter(pk__in=[item.token_id for item in items])
    positions = dict(tokens.values_list("pk", "position"))
    return sorted(items, key=lambda x: (sentences.index(x.sentence_id), positions[x.token_id]))
