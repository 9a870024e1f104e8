"""Keeping findings in step with the tokens. Call these inside `ledger.writing`."""

from collections.abc import Collection

from annotator.checks.blacklist import Blacklist, Hit
from annotator.checks.models import Entry, Finding
from corpora.models import Decision, Project, Token


def _open(project: Project, hits: Collection[Hit]) -> None:
    """A hit that was dismissed stays dismissed; one that was fixed and is back opens again."""
    Finding.objects.bulk_create(
        [Finding(project=project, token_id=token, entry_id=entry) for token, entry in hits],
        ignore_conflicts=True,
    )
    fixed = Finding.objects.filter(token__in={t for t, _ in hits}, state=Finding.State.FIXED)
    back = [finding.pk for finding in fixed if (finding.token_id, finding.entry_id) in hits]
    Finding.objects.filter(pk__in=back).update(state=Finding.State.OPEN, closed_by=None)


def recheck(project: Project, token_ids: Collection[int]) -> None:
    """Open the findings that these tokens deserve now, and drop those that tagging has ended."""
    hits = Blacklist(project).hits_in(Token.objects.filter(pk__in=token_ids))
    _open(project, hits)
    still_open = Finding.objects.filter(token__in=token_ids, state=Finding.State.OPEN)
    ended = [f.pk for f in still_open if (f.token_id, f.entry_id) not in hits]
    Finding.objects.filter(pk__in=ended).delete()


def after_decisions(project: Project, decisions: list[Decision], seen: Collection[int]) -> None:
    """Findings that the person has `seen`, and that a decision does not fix, are dismissed."""
    by_token = {decision.token_id: decision for decision in decisions}
    blacklist = Blacklist(project, project.tags.filter(pk__in={d.tag_id or 0 for d in decisions}))
    hits = {
        (decision.token_id, entry.pk): entry
        for decision in decisions
        for entry in blacklist.hits(decision.token.form, decision.tag_id, decision.lemma)
    }
    for finding in Finding.objects.filter(token__in=by_token):
        decision = by_token[finding.token_id]
        reopens = decision.undoes_id and finding.closed_by_id == decision.undoes_id
        if finding.state != Finding.State.OPEN and not reopens:
            continue
        finding.state, finding.closed_by = Finding.State.OPEN, None
        if (finding.token_id, finding.entry_id) not in hits:
            finding.state, finding.closed_by = Finding.State.FIXED, decision
        elif finding.pk in seen:
            finding.state, finding.closed_by = Finding.State.DISMISSED, decision
        finding.save(update_fields=["state", "closed_by"])
    if forbidden := {hit for hit, entry in hits.items() if entry.level == Entry.Level.FORBIDDEN}:
        _open(project, forbidden)
