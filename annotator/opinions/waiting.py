"""Which questions wait, and who may have them."""

from django.db.models import BigIntegerField, Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Cast

from annotator.accounts.access import Role
from annotator.opinions.models import Question
from annotator.review.models import Queue
from corpora.decisions import STANDING
from corpora.models import Decision, Project

State = Question.State
ADJUDICATING = (Role.ADJUDICATOR, Role.MANAGER)
# The queues that hide what a token holds. An adjudicator sees two analyses, but not whose they are.
BLIND = (Queue.SECOND, Queue.AUDIT)
QUESTIONING = (*BLIND, Queue.DISPUTES)


def asked_in(queue: str) -> Q:
    """Whatever their state."""
    second, audit = Q(audit=None), Q(audit__judging=True)
    return {Queue.SECOND: second, Queue.AUDIT: audit, Queue.DISPUTES: second | audit}[Queue(queue)]


def waits_in(queue: str) -> Q:
    return asked_in(queue) & Q(state=State.DISPUTED if queue == Queue.DISPUTES else State.OPEN)


def waiting(project: Project, queue: str) -> QuerySet[Question]:
    return project.questions.filter(waits_in(queue))


def decided_by(person: int | str) -> Q:
    """The questions on words that this person has decided, before they were asked or since.

    The person is an id, or a field of the question.
    """
    here, there = (F(person), OuterRef(person)) if isinstance(person, str) else (person, person)
    on_token = Decision.objects.filter(STANDING, token=OuterRef("token"))
    # The cast keeps SQLite from walking all of the person's decisions for each question.
    theirs = on_token.alias(by=Cast("person", BigIntegerField())).filter(by=there)
    return Q(decider=here) | Q(Exists(theirs))


def party(person_id: int) -> Q:
    """The questions in which this person's own analysis is at stake."""
    return decided_by(person_id) | Q(answer__person=person_id)


def open_to(
    questions: QuerySet[Question], queue: str, person_id: int, role: str | None
) -> QuerySet[Question]:
    """Nobody judges their own work, except that a manager can finish what a small team cannot."""
    if role == Role.MINI or (queue == Queue.DISPUTES and role not in ADJUDICATING):
        return questions.none()
    if queue == Queue.DISPUTES:
        return questions if role == Role.MANAGER else questions.exclude(party(person_id))
    if queue == Queue.AUDIT:
        return questions if role == Role.MANAGER else questions.exclude(decided_by(person_id))
    return questions.exclude(decider=person_id)
