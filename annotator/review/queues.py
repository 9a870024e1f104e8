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
from annotator.review.outlook import outlook
from corpora import ledger
from corpora.models import Project, Token

LEASE_TIME = timedelta(minutes=10)
# Enough to ride out a slow connection, few enough to leave a short queue to share.
ITEMS_AHEAD = 20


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

    def _waiting_in(self, queue: str) -> Q:
        findings = self.project.findings.filter(state=Finding.State.OPEN)
        return {
            Queue.REVIEW: self._doubtful & ~self._flagged & ~self._drawn,
            Queue.FINDINGS: Q(pk__in=findings.values("token")) & ~self._flagged,
            Queue.FLAGS: self._flagged,
            Queue.SPOT: self._drawn & ~self._flagged,
        }[Queue(queue)]

    def tokens(self, queue: str) -> QuerySet[Token]:
        """The tokens of a queue, in the order in which they are handed out."""
        if queue == Queue.REVIEW:
            return self.project.tokens.filter(self._waiting_in(queue)).order_by("-doubt")
        return Token.objects.filter(self._waiting_in(queue)).order_by("state", "pk")

    def sizes(self) -> dict[str, int]:
        sizes = {q.value: self.tokens(q).count() for q in Queue if q != Queue.REVIEW}
        elsewhere = Token.objects.filter(self._flagged | self._drawn).filter(self._doubtful)
        return {Queue.REVIEW.value: self.outlook.to_review - elsewhere.count(), **sizes}

    def _skipped_by(self, person: User) -> Q:
        return Q(pk__in=self.project.skips.filter(person=person).values("token"))

    def skipped(self, queue: str, person: User) -> int:
        return Token.objects.filter(self._skipped_by(person), self._waiting_in(queue)).count()

    def _unskipped(self, queue: str, person: User) -> QuerySet[Token]:
        return self.tokens(queue).exclude(self._skipped_by(person))

    def _items(self, queue: str, person: User, sentence_ids: list[int]) -> list[Item]:
        """All the queue's items in these sentences, each sentence in reading order."""
        # Naming the project here would make SQLite walk the whole queue by its index.
        tokens = Token.objects.filter(self._waiting_in(queue), sentence__in=sentence_ids)
        rows = tokens.exclude(self._skipped_by(person)).order_by("position")
        items = [Item(queue, *row) for row in rows.values_list("sentence_id", "pk")]
        return sorted(items, key=lambda item: sentence_ids.index(item.sentence_id))

    def _more(self, queue: str, person: User, taken: set[int], wanted: int) -> list[Item]:
        """Whole sentences from the head of the queue, until they hold `wanted` items."""
        free = self._unskipped(queue, person).exclude(sentence__in=taken)
        head = list(dict.fromkeys(free.values_list("sentence_id", flat=True)[: max(wanted, 0)]))
        items = self._items(queue, person, head) if head else []
        kept = {item.sentence_id for item in items[:wanted]}
        taken |= kept
        return [item for item in items if item.sentence_id in kept]

    def _held(self, screen: list[str], person: User, tab: UUID) -> list[Item]:
        leases = list(self.project.leases.filter(person=person, tab=tab).order_by("pk"))
        order = [lease.sentence_id for lease in leases]
        by_queue = {q: [x.sentence_id for x in leases if x.queue == q] for q in screen}
        items = [item for q, ids in by_queue.items() if ids for item in self._items(q, person, ids)]
        if Queue.REVIEW in screen:  # A round takes its sentences over, so that it stays whole.
            drawn = set(self._unskipped(Queue.SPOT, person).values_list("sentence", flat=True))
            items = [i for i in items if i.queue == Queue.SPOT or i.sentence_id not in drawn]
        return sorted(items, key=lambda item: order.index(item.sentence_id))

    def _top_up(
        self, items: list[Item], screen: list[str], person: User, others: QuerySet[Lease]
    ) -> None:
        taken = {*(item.sentence_id for item in items), *others.values_list("sentence", flat=True)}
        for queue in screen:
            wanted = ITEMS_AHEAD if queue == Queue.SPOT else ITEMS_AHEAD - len(items)
            items += self._more(queue, person, taken, wanted)

    def hand_out(self, queue: str, person: User, tab: UUID) -> list[Item]:
        """Everything that this tab should hold: what it has, and then more."""
        project, leases, now = self.project, self.project.leases, timezone.now()
        # Rounds of spot checks come between runs of review.
        screen = [Queue.SPOT.value, queue] if queue == Queue.REVIEW else [queue]
        with ledger.writing(project.pk):
            leases.filter(expires__lt=now).delete()
            if queue == Queue.REVIEW and spot_checks.round_is_due(project, person):
                spot_checks.draw_round(project, person)
            items = self._held(screen, person, tab)
            leases.filter(person=person, tab=tab).delete()
            self._top_up(items, screen, person, leases.all())
            if not items:  # The rest may be with a tab of this person's that has crashed.
                self._top_up(items, screen, person, leases.exclude(person=person))
            sentences = {item.sentence_id: item.queue for item in items}
            leases.filter(sentence__in=sentences).delete()
            lease = {"project": project, "person": person, "tab": tab, "expires": now + LEASE_TIME}
            leases.bulk_create(Lease(sentence_id=s, queue=q, **lease) for s, q in sentences.items())
        return items
