"""Recording what a person decided. Call these inside `ledger.writing`, on a freshly read token."""

from dataclasses import asdict, dataclass
from uuid import UUID

from django.db.models import Q

from corpora import ledger
from corpora.models import Decision, Tag, Token

# The decisions that are neither an undo nor undone.
STANDING = Q(undoes=None, undone_by=None)


class Conflict(Exception):
    """The token has changed since the person saw it. Nothing was written."""

    def __init__(self, latest: Decision) -> None:
        super().__init__("the token has changed")
        self.latest = latest


@dataclass(frozen=True)
class Act:
    """Who acted, and what was on their screen."""

    person_id: int
    client_id: UUID
    tab: UUID
    queue: str
    model_number: int | None = None
    doubt: int = 0
    milliseconds: int = 0


def _append(token: Token, act: Act, decision: Decision, state: int) -> Decision:
    """Complete and save the decision, and give the token its analysis."""
    for name, value in asdict(act).items():
        setattr(decision, name, value)
    decision.project_id, decision.token, decision.token_version = (
        token.project_id,
        token,
        token.version + 1,
    )
    decision.tag_before_id, decision.lemma_before = token.tag_id, token.lemma
    decision.state_before = token.state
    decision.save()

    before = ledger.tally_of(token)
    token.tag_id, token.lemma, token.state = decision.tag_id, decision.lemma, state
    token.version = decision.token_version
    token.save(update_fields=["tag", "lemma", "state", "version"])
    sentence = token.sentence
    ledger.record_change(sentence.document_id, [sentence.chunk_id], ledger.tally_of(token) - before)
    return decision


def record_decision(token: Token, act: Act, *, tag: Tag, lemma: str, seen_version: int) -> Decision:
    agrees = (token.tag_id, token.lemma) == (tag.pk, lemma)
    checked = token.state != Token.State.MACHINE
    if checked and not agrees and token.version != seen_version:
        unseen = token.decisions.filter(token_version__gt=seen_version).exclude(tab=act.tab)
        if unseen.exists():
            raise Conflict(token.decisions.latest("token_version"))
    how = Decision.How.CONFIRMED if agrees else Decision.How.CORRECTED
    state = token.state if checked else Token.State.DECIDED
    return _append(token, act, Decision(how=how, tag=tag, lemma=lemma), state)


def undo_decision(token: Token, act: Act, decision: Decision) -> Decision:
    """Append a decision that restores what was there before, unless a later one stands."""
    standing = token.decisions.filter(STANDING)
    if standing.order_by("token_version").last() != decision:
        raise Conflict(token.decisions.latest("token_version"))
    undo = Decision(
        how=Decision.How.UNDONE,
        undoes=decision,
        tag_id=decision.tag_before_id,
        lemma=decision.lemma_before,
    )
    return _append(token, act, undo, decision.state_before)
