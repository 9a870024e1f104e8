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


def after_decision(project: Project, decision: Decision, seen: Collection[int]) -> None:
    """Findings that the person has `seen`, and that the decision does not fix, are dismissed."""
    token = decision.token
    blacklist = Blacklist(project, among=project.tags.filter(pk=token.tag_id or 0))
    hits = blacklist.hits(token.form, token.tag_id, token.lemma)
    if decision.undoes_id:
        undone = token.findings.filter(closed_by=decision.undoes_id)
        undone.update(state=Finding.State.OPEN, closed_by=None)
    findings = token.findings.filter(state=Finding.State.OPEN)
    findings.exclude(entry__in=hits).update(state=Finding.State.FIXED, closed_by=decision)
    findings.filter(pk__in=seen).update(state=Finding.State.DISMISSED, closed_by=decision)
    if forbidden := {(token.pk, e.pk) for e in hits if e.level == Entry.Level.FORBIDDEN}:
        _open(project, forbidden)
