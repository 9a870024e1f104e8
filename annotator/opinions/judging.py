"""Drawing second opinions, and recording judgements. Call these inside `ledger.writing`."""

import random
from collections.abc import Collection, Iterable

from annotator.accounts.access import full_editors
from annotator.opinions.models import Judgement, Question
from corpora.decisions import successors_of
from corpora.models import Decision, Project, Token
from corpora.refusal import Refused

State = Question.State
UNSETTLED = (State.OPEN, State.DISPUTED)


def differences(ours: Question | Token | Judgement, truth: Judgement) -> tuple[bool, bool]:
    """In the tag, and in the lemma. Where the judge gives no lemma, none is wrong."""
    today = successors_of({ours.tag_id, truth.tag_id})
    tags = {today.get(tag_id, tag_id) for tag_id in (ours.tag_id, truth.tag_id)}
    return len(tags) > 1, truth.lemma not in ("", ours.lemma)


def _is_moot(question: Question) -> bool:
    """A second opinion whose word is gone, or whose tags were split or retired meanwhile."""
    if question.audit_id:
        return False
    changes = question.project.tag_changes.filter(created__gt=question.created, withdrawn=False)
    gone = {tag for pairs in changes.values_list("questioned", flat=True) for tag, _ in pairs}
    compared = {question.tag_id, question.answer.tag_id if question.answer else None}
    live = Token.objects.filter(pk=question.token_id)
    return bool(gone & compared) or not live.exists()


def _settle(question: Question) -> None:
    """Make its state follow from its answer and its ruling."""
    answer, wrong = question.answer, None
    if _is_moot(question):
        question.state = State.VOID
    elif question.ruling:
        question.state, wrong = State.RULED, differences(question, question.ruling)
    elif answer is None:
        question.state = State.OPEN
    elif answer.tag_id is None or any(differences(question, answer)):
        question.state = State.DISPUTED
    else:
        question.state, wrong = State.AGREED, (False, False)
    question.tag_wrong, question.lemma_wrong = wrong or (None, None)
    question.save()


def record(judgement: Judgement) -> bool:
    """Whether it counts. Of two for one question only the first does."""
    judgement.save()
    question = judgement.question
    if question.state != (State.DISPUTED if judgement.is_ruling else State.OPEN):
        return False
    setattr(question, "ruling" if judgement.is_ruling else "answer", judgement)
    _settle(question)
    return True


def withdraw(judgement: Judgement) -> None:
    question = judgement.question
    if question.audit and not question.audit.judging:
        raise Refused("The audit has ended.")
    if question.answer == judgement and question.ruling:
        raise Refused("An adjudicator has ruled on this word since.")
    Judgement.objects.filter(pk=judgement.pk).update(withdrawn=True)
    if judgement in (question.answer, question.ruling) and question.state != State.VOID:
        setattr(question, "ruling" if judgement.is_ruling else "answer", None)
        _settle(question)


def _on_trial(decision: Decision) -> dict[str, object]:
    fields = ("tag_id", "lemma", "token_version", "created")
    return {name: getattr(decision, name) for name in fields} | {"decider_id": decision.person_id}


def after_decisions(made: list[Decision]) -> set[int]:
    """Keep open second opinions on what stands. Gives the tokens that have had one."""
    fresh = {decision.token_id: decision for decision in made}
    asked = Question.objects.filter(token__in=fresh).exclude(state=State.VOID)
    for question in [question for question in asked if not question.audit_id]:
        decision, row = fresh[question.token_id], Question.objects.filter(pk=question.pk)
        if decision.undoes:
            if decision.undoes.token_version == question.token_version:
                row.update(state=State.VOID, tag_wrong=None, lemma_wrong=None)
        elif question.state == State.OPEN and decision.person_id == question.decider_id:
            row.update(**_on_trial(decision))
        elif question.state == State.OPEN:
            row.update(state=State.VOID)
    return {question.token_id for question in asked if not question.audit_id}


def draw(project: Project, made: list[Decision], asked: Collection[int]) -> None:
    """Second opinions on a share of the decisions, except on the tokens in `asked`."""
    own_work = (Decision.How.CONFIRMED, Decision.How.CORRECTED, Decision.How.BATCH)
    due = [
        decision for decision in made if decision.how in own_work and decision.token_id not in asked
    ]
    drawn = [decision for decision in due if random.random() < project.second_opinion_share]
    if drawn and full_editors(project).exclude(pk=drawn[0].person_id).exists():
        Question.objects.bulk_create(
            Question(project=project, token_id=d.token_id, **_on_trial(d)) for d in drawn
        )


def drop_unanswerable(project: Project) -> None:
    """After someone has left, the second opinions that nobody else could give."""
    people = list(full_editors(project)[:2])
    if len(people) < 2:
        asked = project.questions.filter(audit=None, state=State.OPEN)
        (asked.filter(decider__in=people) if people else asked).update(state=State.VOID)


def on_retiring(token_ids: Iterable[int]) -> None:
    """These words are being split or joined. A refusal rolls that back."""
    asked = Question.objects.filter(token__in=token_ids)
    if asked.filter(audit__judging=True).exists():
        raise Refused("This word is in an audit's sample. It can be changed when that has ended.")
    asked.filter(audit=None, state__in=UNSETTLED).update(state=State.VOID)
