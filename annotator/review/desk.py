"""Handing out the queues to a person, by sentence."""

from collections.abc import Container
from datetime import timedelta
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple
from uuid import UUID

import numpy as np
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotator.campaigns import work
from annotator.campaigns.models import Campaign, Handed
from annotator.opinions import waiting
from annotator.opinions.models import Question
from annotator.recent import recent
from annotator.review import spot_checks
from annotator.review.models import Lease, Queue
from annotator.review.ordering import HEAD, ITEMS_AHEAD, RUN, Case, first_sentences, teaching_order
from annotator.review.outlook import MANY_DECIDED
from annotator.review.queues import MANY_FLAGS, Queues
from annotator.review.seats import Seat
from corpora import ledger
from corpora.models import Token
from taggers.arrays import Ints

LEASE_TIME = timedelta(minutes=10)
# The screens that serve more than one queue, with the one that goes first in front.
MIXED: dict[str, list[str]] = {
    Queue.REVIEW: [Queue.SPOT.value, Queue.REVIEW.value],
    Queue.DISPUTES: [Queue.DISPUTES.value, Queue.FLAGS.value],
}
OF_UNCHECKED = (Queue.REVIEW, Queue.HAND)


class Item(NamedTuple):
    queue: str
    sentence_id: int
    token_id: int
    question_id: int | None = None


class Desk(Queues):
    """The queues as they are for one person."""

    def __init__(self, seat: Seat) -> None:
        super().__init__(seat.project)
        self.seat, self.person = seat, seat.person
        self._skips = self.project.skips.filter(person=self.person).values_list("token", flat=True)
        self._skipped = Q(pk__in=self._skips)
        # Before any lock is taken, as it is a search.
        self._in_campaign = self._left_in(seat.campaign)

    def _left_in(self, campaign: Campaign | None) -> Ints:
        if campaign is None or not campaign.open or work.needs_practice(campaign, self.person):
            return np.empty(0, int)
        ids, flags = work.waiting(campaign), self.project.flags.filter(open=True)
        return ids[~np.isin(ids, list(flags.values_list("token", flat=True)))]

    def _questions(self, queue: str) -> QuerySet[Question]:
        asked = waiting.waiting(self.project, queue)
        return waiting.open_to(asked, queue, self.person.pk, self.seat.role)

    def _waiting_in(self, queue: str) -> Q:
        if queue in waiting.QUESTIONING:
            return Q(pk__in=self._questions(queue).values("token"))
        return super()._waiting_in(queue)

    def sizes(self) -> dict[str, int]:
        """Only of the queues that this person has."""
        sizes = {self.seat.queue: len(self._in_campaign)} if self.seat.campaign else {}
        if not self.seat.is_mini:
            sizes |= super().sizes() | {q.value: self._questions(q).count() for q in waiting.BLIND}
        if self.seat.adjudicates:
            disputes = self._questions(Queue.DISPUTES)
            if self.seat.is_blind and sizes[self.seat.queue]:
                # A rising count would tell a manager which of their answers to take back.
                disputes = disputes.exclude(answer__person=self.person)
            sizes[Queue.DISPUTES] = disputes.count() + sizes[Queue.FLAGS]
        return sizes

    def skipped(self) -> int:
        if self.seat.campaign:
            return int(np.isin(self._in_campaign, list(self._skips)).sum())
        waits = reduce(or_, map(self._waiting_in, MIXED.get(self.seat.queue, [self.seat.queue])))
        return Token.objects.filter(self._skipped, waits).count()

    @cached_property
    def _leaving(self) -> list[int]:
        return list(self.project.documents.filter(deleting=True).values_list("pk", flat=True))

    def _open(self, queue: str) -> QuerySet[Token]:
        """A person's own documents come first, and those of other members not at all."""
        tokens = self.tokens(queue).exclude(self._skipped)
        if self._leaving:
            tokens = tokens.exclude(sentence__document__in=self._leaving)
        if queue == Queue.FLAGS:
            flags = self.project.flags.filter(open=True).exclude(token__in=self._skips)
            flags = flags.exclude(token__state=Token.State.RETIRED).order_by("token")
            return tokens.filter(pk__in=flags.values("token")[:MANY_FLAGS])
        if queue in waiting.QUESTIONING:
            # Not by state: that would tell which words people have decided.
            own = self._questions(queue).filter(waiting.party(self.person.pk)).values("token")
            others = tokens.exclude(pk__in=own)
            return (others if others.exists() else tokens).order_by("pk")
        assigned = self.project.documents.filter(assignee__is_active=True)
        if queue not in (Queue.REVIEW, Queue.HAND) or not assigned.exists():
            return tokens
        mine = tokens.filter(sentence__document__in=assigned.filter(assignee=self.person))
        return mine if mine.exists() else tokens.exclude(sentence__document__in=assigned)

    def _in_order(self, queue: str) -> list[Case]:
        """The head of a queue, in the order in which it is handed out."""
        columns = ("pk", "sentence_id", "form", "tag_id", self.outlook.measure)
        # Each other screen takes its share of the head.
        size = HEAD + self.project.leases.count() * 2
        if self.seat.campaign:
            ids = self._in_campaign[~np.isin(self._in_campaign, list(self._skips))][:size].tolist()
            unchecked = Token.objects.filter(pk__in=ids, state=Token.State.MACHINE)
            cases = {row[0]: Case._make(row) for row in unchecked.values_list(*columns)}
            return [cases[pk] for pk in ids if pk in cases]
        rows = self._open(queue).values_list(*columns)
        head = list(map(Case._make, rows[:size]))
        if queue == Queue.HAND:  # By id, the parts of a word that was just split would come last.
            held = self.project.leases.filter(person=self.person, queue=queue).values("sentence")
            inside = Token.objects.filter(sentence__in=held).values("pk")
            return list(dict.fromkeys([*map(Case._make, rows.filter(pk__in=inside)), *head]))
        if queue != Queue.REVIEW:
            return head
        is_large = self.outlook.tally.decided > MANY_DECIDED
        name = f"unlearned/{self.project.model_id}"
        return teaching_order(head, recent(self.project, name, self._unlearned, lambda _: is_large))

    def _unlearned(self) -> list[tuple[str, int | None]]:
        latest = self.project.decisions.order_by("-created")[:HEAD]
        asked = latest.values_list("model_number", "token__form", "tag_before_id")
        in_use = self.project.model and self.project.model.number
        return [(form, tag) for shown, form, tag in asked if shown == in_use]

    def _with_questions(self, items: list[Item]) -> list[Item]:
        if (queue := self.seat.queue) not in waiting.QUESTIONING:
            return items
        asked = self._questions(queue).filter(
            token__in=[i.token_id for i in items if i.queue == queue]
        )
        oldest = dict(asked.order_by("-pk").values_list("token", "pk"))
        return [item._replace(question_id=oldest.get(item.token_id)) for item in items]

    def hand_out(self, tab: UUID) -> list[Item]:
        """Everything that this tab should hold: what it has, and then more.

        The order is worked out before the project's lock is taken, which deciders wait for.
        """
        project, person, queue = self.project, self.person, self.seat.queue
        if queue == Queue.REVIEW:
            spot_checks.draw_if_due(project, person, self.outlook.between_rounds)
        orders = {name: self._in_order(name) for name in MIXED.get(queue, [queue])}
        with ledger.writing(project.pk) if self.seat.campaign else ledger.jotting(project.pk):
            items = self._lease(tab, orders)
            if campaign := self.seat.campaign:
                handed = [Handed(campaign=campaign, token_id=item.token_id) for item in items]
                Handed.objects.bulk_create(handed, ignore_conflicts=True)
        return self._with_questions(items)

    def _lease(self, tab: UUID, orders: dict[str, list[Case]]) -> list[Item]:
        now, leases, person = timezone.now(), self.project.leases, self.person.pk
        live = leases.filter(expires__gte=now)
        own = Q(person=person, tab=tab)
        held = list(live.filter(own).order_by("pk").values_list("queue", "sentence"))
        others = dict(live.exclude(own).values_list("sentence", "person"))
        # The rest may be with a tab of this person's that has crashed.
        items = _choose(orders, held, others.keys()) or _choose(
            orders, held, {sentence for sentence, holder in others.items() if holder != person}
        )
        items = _in_reading_order(items)
        sentences = {item.sentence_id: item.queue for item in items}
        leases.filter(own | Q(expires__lt=now) | Q(sentence__in=sentences)).delete()
        lease = {"project": self.project, "person_id": person, "tab": tab}
        leases.bulk_create(
            Lease(sentence_id=s, queue=q, expires=now + LEASE_TIME, **lease)
            for s, q in sentences.items()
        )
        return items


def _choose(
    orders: dict[str, list[Case]], held: list[tuple[str, int]], taken: Container[int]
) -> list[Item]:
    """The items of the `held` queues and sentences, and then of more that are not `taken`."""
    runs = {q: [c for c in order if c.sentence not in taken][:RUN] for q, order in orders.items()}
    if Queue.REVIEW in runs:  # A round takes its sentences over, so that it stays whole.
        drawn = {case.sentence for case in orders[Queue.SPOT]}
        runs[Queue.REVIEW] = [c for c in runs[Queue.REVIEW] if c.sentence not in drawn]
    cases = [(q, c) for q, sentence in held for c in runs.get(q, []) if c.sentence == sentence]
    for queue, run in runs.items():
        chosen = {case.sentence for _, case in cases}
        wanted = ITEMS_AHEAD if queue == Queue.SPOT else ITEMS_AHEAD - len(cases)
        more = first_sentences([case for case in run if case.sentence not in chosen], wanted)
        cases += [(queue, case) for case in more]
    return [Item(queue, c.sentence, c.token) for queue, c in cases]


def _in_reading_order(items: list[Item]) -> list[Item]:
    """Sentences keep their order. Words that were decided or moved a moment ago are left out."""
    sentences = list(dict.fromkeys(item.sentence_id for item in items))
    tokens = Token.objects.filter(pk__in=[item.token_id for item in items])
    rows = tokens.values_list("sentence", "pk", "position", "state")
    positions = {row[:2]: row[2] for row in rows}
    checked = {row[1] for row in rows if row[3] != Token.State.MACHINE}
    left = [
        item
        for item in items
        if item[1:3] in positions and not (item.queue in OF_UNCHECKED and item.token_id in checked)
    ]
    return sorted(left, key=lambda item: (sentences.index(item.sentence_id), positions[item[1:3]]))
