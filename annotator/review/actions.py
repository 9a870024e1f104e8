"""What a corrector can do. Each act is one transaction, and safe to send twice."""

from collections.abc import Collection, Iterable, Sequence
from copy import copy
from uuid import UUID

from django.db import connection
from django.db.models import Model
from django.utils import timezone

from annotator.checks import actions as findings
from annotator.checks.models import Entry, Finding
from annotator.jobs.actions import request_job
from annotator.jobs.models import Job
from annotator.opinions import judging
from annotator.opinions.models import Judgement, Question
from annotator.review import spot_checks
from annotator.review.models import Flag, SpotCheck
from annotator.rules.actions import changed_since
from corpora import decisions, ledger
from corpora.database import Conditions, brief_transaction, id_list, pipelined, with_rows
from corpora.decisions import Act, Choice
from corpora.models import Batch, Chunk, Decision, Note, Project, Tag, Token
from corpora.projects import visible_tokens
from corpora.refusal import Refused
from corpora.tagset import IN_USE

_IN_USE = f"status IN ({', '.join(repr(str(status)) for status in IN_USE)})"


def _bearing_on(project: Project, token_ids: Iterable[int]) -> Conditions:
    """The rows that decisions on these tokens may have to bring in line.

    Mostly there are none, and one plain query keeps the others out of the time under the lock.
    """
    on_tokens = f"token_id IN ({id_list(token_ids)})", ()
    forbidden = project.pk, Entry.Level.FORBIDDEN.value
    return dict.fromkeys([Flag, SpotCheck, Finding, Question], on_tokens) | {
        Entry: ("project_id = %s AND level = %s AND pattern = ''", forbidden)
    }


def _answer_flags(by_token: dict[int, Decision]) -> None:
    for flag in Flag.objects.filter(token__in=by_token):
        decision = by_token[flag.token_id]
        if decision.undoes_id and flag.closed_by_id == decision.undoes_id:
            Flag.objects.filter(pk=flag.pk).update(open=True, closed_by=None)
        elif flag.open and not decision.undoes_id:
            Flag.objects.filter(pk=flag.pk).update(open=False, closed_by=decision)


def _follow(
    project: Project,
    made: list[Decision],
    seen_findings: Collection[int] = (),
    attached: set[type[Model]] | None = None,
) -> None:
    """Bring flags, spot checks, findings and second opinions in line with the decisions."""
    if not made:
        return
    by_token = {d.token_id: d for d in made}
    if attached is None:
        unusable = f"id IN ({id_list({d.tag_id or 0 for d in made})}) AND NOT {_IN_USE}", ()
        attached = with_rows(_bearing_on(project, by_token) | {Tag: unusable})
    if Flag in attached:
        _answer_flags(by_token)
    if Tag in attached:
        _flag_unusable_tags(made)
    if SpotCheck in attached:
        for pk in SpotCheck.objects.filter(token__in=by_token).values_list("token", flat=True):
            spot_checks.after_decision(by_token[pk])
    if Finding in attached:
        findings.after_decisions(made, seen_findings)
    if Entry in attached:
        findings.raise_forbidden(project, made)
    judging.draw(project, made, judging.after_decisions(made) if Question in attached else ())


def _flag_unusable_tags(made: list[Decision]) -> None:
    """A tag can go out of use while a screen still offers it. The decision stands, with a flag."""
    checked = [decision for decision in made if decision.token.state != Token.State.MACHINE]
    unusable = Tag.objects.filter(pk__in={d.tag_id or 0 for d in checked}).exclude(
        status__in=IN_USE
    )
    for tag in unusable:
        with_it = [decision.token_id for decision in checked if decision.tag_id == tag.pk]
        flagged = Flag.objects.filter(token__in=with_it, open=True).values_list("token", flat=True)
        flag_rejected(tag, sorted(set(with_it).difference(flagged)), made[0].person_id)


def raise_flags(project_id: int, token_ids: Iterable[int], person_id: int, note: str) -> None:
    Flag.objects.bulk_create(
        Flag(project_id=project_id, token_id=token_id, person_id=person_id, note=note)
        for token_id in token_ids
    )


def flag_rejected(tag: Tag, token_ids: list[int], person_id: int) -> None:
    retired = tag.status == Tag.Status.RETIRED
    cause = f"tag {tag.label} is retired" if retired else f"proposed tag {tag.label} was rejected"
    raise_flags(tag.project_id, token_ids, person_id, f"The {cause}. Choose another.")


def _check(project: Project, choices: Sequence[Choice]) -> decisions.Found:
    """Refuse tokens and tags that the project does not show."""
    token_ids, tag_ids = {c.token_id for c in choices}, {c.tag_id for c in choices}
    tokens = decisions.tokens_by_id(list(token_ids), visible_tokens(project.pk))
    if unknown := token_ids.difference(tokens):
        raise Refused(f"This project has no token {min(unknown)}.")
    if len(token_ids) < len(choices):
        raise Refused("A token is named twice.")
    tags = list(project.tags.filter(pk__in=tag_ids).values_list("pk", "successor"))
    if len(tags) < len(tag_ids):
        raise Refused("This project has no such tag.")
    return decisions.Found(tokens, {pk: successor for pk, successor in tags if successor})


def _record(
    project: Project,
    act: Act,
    choices: Sequence[Choice],
    batch: Batch | None,
    *,
    adjudicated: bool = False,
) -> list[Decision]:
    found = _check(project, choices)
    made = decisions.record(act, choices, batch, adjudicated=adjudicated, found=found)
    _follow(project, made, {pk for choice in choices for pk in choice.seen_findings})
    return made


def decide(project: Project, act: Act, choice: Choice, *, adjudicated: bool = False) -> bool:
    """False if nothing was written, because the token has changed since the person saw it."""
    with ledger.writing(project.pk):
        earlier = project.decisions.filter(client_id=act.client_id)
        return earlier.exists() or bool(
            _record(project, act, [choice], None, adjudicated=adjudicated)
        )


def decide_on(project: Project, act: Act, choice: Choice, token: Token) -> bool:
    """As `decide`, for a token that was read with its chunk before the lock was taken.

    That time bounds how many people can work at once, and mostly one query shows that all holds.
    """
    client_id = Decision._meta.get_field("client_id").get_db_prep_value(act.client_id, connection)
    conditions = _bearing_on(project, [token.pk]) | {
        Decision: ("client_id = %s", [client_id]),
        Chunk: decisions.as_it_was(token.sentence.chunk),
        Tag: (f"id = %s AND project_id = %s AND {_IN_USE}", [choice.tag_id, project.pk]),
    }
    found = decisions.Found({token.pk: copy(token)}, {})
    with brief_transaction():
        with pipelined():
            ledger.lock(project.pk)
            attached = with_rows(conditions)
            holds = attached & {Decision, Chunk, Tag} == {Chunk, Tag}
            made = decisions.record(act, [choice], found=found) if holds else []
        if not holds:
            return decide(project, act, choice)
        _follow(project, made, choice.seen_findings, attached - {Tag})
        return bool(made)


def decide_batch(project: Project, act: Act, choices: Sequence[Choice]) -> tuple[Batch, list[int]]:
    """Also gives the tokens that were left alone, having changed since the person saw them."""
    with ledger.writing(project.pk):
        batch, is_new = Batch.objects.get_or_create(
            client_id=act.client_id, defaults={"project": project, "person_id": act.person_id}
        )
        if is_new:
            _record(project, act, choices, batch)
        elif (batch.project_id, batch.person_id) != (project.pk, act.person_id):
            raise Refused("Another batch has this id.")
        else:
            _check(project, choices)  # The caller tells how the tokens that were left alone stand.
        done = set(batch.decisions.values_list("token", flat=True))
    return batch, [choice.token_id for choice in choices if choice.token_id not in done]


def _after_undo(project: Project, undone: list[Decision]) -> None:
    _follow(project, undone)
    # A newer model or rule has passed these tokens by while they were checked.
    unchecked = [d for d in undone if d.token.state == Token.State.MACHINE]
    if decided := [d.undoes.created for d in unchecked if d.undoes]:
        chunks = Chunk.objects.filter(pk__in={d.token.sentence.chunk_id for d in unchecked})
        if not changed_since(project, min(decided)):
            chunks = chunks.filter(model__created__gt=min(decided))
        if chunks.update(model=None):
            request_job(project.pk, Job.Kind.TAG)


def undo(project: Project, act: Act, decision: Decision) -> bool:
    """False if a later decision stands in the way."""
    with ledger.writing(project.pk):
        _after_undo(project, decisions.undo(act, project.decisions.filter(pk=decision.pk)))
        return project.decisions.filter(undoes=decision).exists()


def undo_batch(project: Project, act: Act, batch: Batch) -> tuple[int, int]:
    """How many of its decisions are undone, and how many stay under later decisions or edits."""
    with ledger.writing(project.pk):
        if project.batches.filter(pk=batch.pk, undone=None).update(undone=timezone.now()):
            _after_undo(project, decisions.undo(act, batch.decisions.all(), batch))
        staying = batch.decisions.filter(decisions.STANDING).count()
        return batch.decisions.exclude(undoes=None).count(), staying


def apply_judgement(project: Project, act: Act, question: Question, said: Judgement) -> bool:
    """Make it a decision, unless a later one stands against it. Call in `writing`."""
    token = Token.objects.get(pk=question.token_id)
    since = token.decisions.filter(decisions.STANDING, token_version__gt=question.token_version)
    if said.tag_id is None or (since.exists() and any(judging.differences(token, said))):
        return False
    # The machine's lemma does not become checked where the judge gave none.
    lemma = said.lemma or (token.lemma if token.state != Token.State.MACHINE else "")
    choice = Choice(token.pk, said.tag_id, lemma, token.version)
    return decide(project, act, choice, adjudicated=True)


def judge(project: Project, act: Act, judgement: Judgement) -> None:
    """A ruling on a second opinion is a decision too. One in an audit waits for the release."""
    with ledger.writing(project.pk):
        if Judgement.objects.filter(client_id=judgement.client_id).exists():
            return
        question = judgement.question
        question.refresh_from_db()
        counts = judging.record(judgement)
        if not (judgement.is_ruling and judgement.tag):
            return
        if counts:
            stands = bool(question.audit_id) or apply_judgement(project, act, question, judgement)
        else:
            first = (
                question.ruling if question.audit_id else Token.everything.get(questions=question)
            )
            stands = first is None or not any(judging.differences(first, judgement))
        if not stands:
            ruled = f"{judgement.tag.label} {judgement.lemma}".strip()
            note = f"A ruling for {ruled} came after another decision on this word."
            flag(project, question.token_id, act.person_id, judgement.client_id, note)


def unjudge(project: Project, act: Act, judgement: Judgement) -> None:
    with ledger.writing(project.pk):
        judgement.question.refresh_from_db()
        decision = project.decisions.filter(client_id=judgement.client_id).first()
        if decision and not undo(project, act, decision):
            raise Refused("Someone has decided this word since.")
        judging.withdraw(judgement)
        unflag(project, judgement.person_id, judgement.client_id)


def flag(project: Project, token_id: int, person_id: int, client_id: UUID, note: str) -> None:
    values = {"token_id": token_id, "person_id": person_id, "note": note}
    project.flags.get_or_create(client_id=client_id, defaults=values)


def unflag(project: Project, person_id: int, client_id: UUID) -> None:
    # The row stays, so that a late copy of the flag does not raise it again.
    project.flags.filter(client_id=client_id, person_id=person_id).update(open=False)


def skip(project: Project, token_id: int, person_id: int) -> None:
    project.skips.get_or_create(token_id=token_id, person_id=person_id)


def unskip(project: Project, token_id: int, person_id: int) -> None:
    project.skips.filter(token_id=token_id, person_id=person_id).delete()


def add_note(token: Token, act: Act, text: str) -> None:
    with ledger.writing(token.project_id):
        values = {"person_id": act.person_id, "text": text}
        token.notes.get_or_create(client_id=act.client_id, defaults=values)
        ledger.revise([token.sentence.chunk_id])


def remove_note(note: Note) -> None:
    with ledger.writing(note.token.project_id):
        Note.objects.filter(pk=note.pk).update(removed=True)
        ledger.revise([note.token.sentence.chunk_id])
