"""Recording what people decided. Call these inside `ledger.writing`, on freshly read tokens."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import NamedTuple
from uuid import UUID, uuid5

from django.db.models import Max, Q, QuerySet

from corpora import ledger
from corpora.database import update_rows
from corpora.models import Batch, Chunk, Decision, Document, Project, Tag, Token, Upload

# The decisions that are neither an undo nor undone.
STANDING = Q(undoes=None, undone_by=None)


@dataclass(frozen=True)
class Act:
    """Who acted, and where."""

    person_id: int
    client_id: UUID
    tab: UUID
    queue: str
    milliseconds: int = 0


class Choice(NamedTuple):
    """An analysis for a token, and what the person saw of that token."""

    token_id: int
    tag_id: int
    lemma: str
    seen_version: int
    doubt: int = 0
    model_number: int | None = None
    seen_findings: Sequence[int] = ()


class Found(NamedTuple):
    """What `record` needs of the database, from a caller who has just read it."""

    tokens: Mapping[int, Token]  # As `tokens_by_id` gives them.
    successors: Mapping[int | None, int]


def tokens_by_id(ids: Sequence[int], among: QuerySet[Token] | None = None) -> dict[int, Token]:
    among = Token.objects.all() if among is None else among
    return among.select_related("sentence__chunk").in_bulk(ids)


def as_it_was(chunk: Chunk) -> tuple[str, Sequence[object]]:
    """The SQL condition that its tokens are still as they were read, and still visible."""
    visible = (
        f"SELECT 1 FROM {Document._meta.db_table} d JOIN {Upload._meta.db_table} u "
        "ON u.id = d.upload_id WHERE d.id = %s AND NOT d.deleting AND u.state = %s"
    )
    values = chunk.pk, chunk.revision, chunk.document_id, Upload.State.READY.value
    return f"id = %s AND revision = %s AND EXISTS ({visible})", values


def stepped(revision: int, client_id: UUID) -> int:
    """A chunk's revision after a decision. It shows a copy that replaying decisions is enough."""
    return revision ^ int.from_bytes(blake2b(client_id.bytes, digest_size=7).digest())


def _revise(decisions: list[Decision]) -> None:
    revisions: dict[int, int] = {}
    for decision in decisions:
        chunk = decision.token.sentence.chunk
        revisions[chunk.pk] = stepped(revisions.get(chunk.pk, chunk.revision), decision.client_id)
    update_rows(Chunk, ["revision"], [(revision, pk) for pk, revision in revisions.items()])


def _successors(tags: QuerySet[Tag]) -> dict[int | None, int]:
    return dict(tags.exclude(successor=None).values_list("pk", "successor"))


def successors_of(tag_ids: set[int | None]) -> dict[int | None, int]:
    """A screen or an old decision may name a tag that has been renamed or merged since."""
    return _successors(Tag.objects.filter(pk__in=[pk for pk in tag_ids if pk]))


def successors_in(project: Project) -> dict[int | None, int]:
    return _successors(project.tags.all())


def _append(act: Act, batch: Batch | None, rows: list[tuple[Decision, int]]) -> list[Decision]:
    """Complete and save each decision, and give its token its analysis and the state beside it."""
    decisions = [decision for decision, _ in rows]
    tokens = [decision.token for decision in decisions]
    with ledger.accounting(tokens, revising=False):
        for token, (decision, state) in zip(tokens, rows, strict=True):
            decision.project_id, decision.person_id = token.project_id, act.person_id
            decision.tab, decision.queue, decision.batch = act.tab, act.queue, batch
            decision.client_id = uuid5(act.client_id, str(token.pk)) if batch else act.client_id
            decision.milliseconds = act.milliseconds // len(rows)
            decision.tag_before_id, decision.lemma_before = token.tag_id, token.lemma
            decision.state_before, decision.token_version = token.state, token.version + 1
            token.tag_id, token.lemma, token.state = decision.tag_id, decision.lemma, int(state)
            token.version = decision.token_version
        values = [(t.tag_id, t.lemma, t.state, t.version, t.pk) for t in tokens]
        update_rows(Token, ("tag_id", "lemma", "state", "version"), values)
        _revise(decisions)
    return Decision.objects.bulk_create(decisions)


def _overrules_unseen(token: Token, act: Act, seen_version: int) -> bool:
    if token.state == Token.State.MACHINE or token.version == seen_version:
        return False
    seen = seen_version if seen_version < token.version else 0  # Nobody saw a version to come.
    return token.decisions.filter(token_version__gt=seen).exclude(tab=act.tab).exists()


def record(
    act: Act,
    choices: Sequence[Choice],
    batch: Batch | None = None,
    *,
    adjudicated: bool = False,
    found: Found | None = None,
) -> list[Decision]:
    """Leaves out each token that is retired, or that another tab has decided otherwise since."""
    found = found or Found(
        tokens_by_id([choice.token_id for choice in choices]),
        successors_of({choice.tag_id for choice in choices}),
    )
    tokens, rows = dict(found.tokens), []
    for choice in choices:
        token = tokens.pop(choice.token_id, None)
        if token is None or token.state == Token.State.RETIRED:
            continue
        tag_id = found.successors.get(choice.tag_id, choice.tag_id)
        agrees = (token.tag_id, token.lemma) == (tag_id, choice.lemma)
        if not agrees and _overrules_unseen(token, act, choice.seen_version):
            continue
        how = Decision.How.CONFIRMED if agrees else Decision.How.CORRECTED
        how = Decision.How.ADJUDICATED if adjudicated else Decision.How.BATCH if batch else how
        decision = Decision(
            token=token,
            how=how,
            tag_id=tag_id,
            lemma=choice.lemma,
            doubt=choice.doubt,
            model_number=choice.model_number,
        )
        rows.append((decision, token.state or Token.State.DECIDED))
    return _append(act, batch, rows)


def undo(act: Act, decisions: QuerySet[Decision], batch: Batch | None = None) -> list[Decision]:
    """Append decisions that restore what was there before, except where a later one stands."""
    standing = list(decisions.filter(STANDING))
    tokens = tokens_by_id([decision.token_id for decision in standing])
    on_them = Decision.objects.filter(STANDING, token__in=list(tokens)).values_list("token")
    latest = dict(on_them.annotate(version=Max("token_version")))
    successors = successors_of({decision.tag_before_id for decision in standing})
    rows = [
        (
            Decision(
                token=tokens[old.token_id],
                how=Decision.How.UNDONE,
                undoes=old,
                tag_id=successors.get(old.tag_before_id, old.tag_before_id),
                lemma=old.lemma_before,
            ),
            old.state_before,
        )
        for old in standing
        if latest.get(old.token_id) == old.token_version
    ]
    return _append(act, batch, rows)
