"""Keeping findings in step with decisions and settings. Call these inside `ledger.writing`."""

from collections.abc import Collection

from annotator.checks import findings
from annotator.checks.blacklist import Blacklisted, Forbidden, objection
from annotator.checks.models import Finding
from corpora.decisions import successors_of
from corpora.models import Decision, Project

State = Finding.State


def _answer(finding: Finding, decision: Decision, *, stands: bool, seen: bool) -> None:
    """`stands` tells that the token now has the analysis that the finding objects to."""
    if decision.undoes_id and finding.closed_by_id == decision.undoes_id:
        finding.state, finding.closed_by, finding.seen = State.OPEN, None, False
    elif finding.state != State.OPEN or (stands and not seen):
        return
    elif decision.undoes_id:  # That is no verdict on the check, so it counts neither way.
        finding.delete()
        return
    else:
        finding.state = State.DISMISSED if stands else State.FIXED
        finding.closed_by, finding.seen = decision, seen
    finding.save(update_fields=["state", "closed_by", "seen"])


def raise_forbidden(project: Project, decisions: list[Decision]) -> None:
    forbidden = Forbidden(project, project.tags.filter(pk__in={d.tag_id or 0 for d in decisions}))
    raised = [
        findings.draft(project, Blacklisted.id, objection(entry, d.token_id), (d.tag_id, d.lemma))
        for d in decisions
        for entry in forbidden.hits(d.token.form, d.tag_id, d.lemma)
    ]
    if raised and findings.is_on(project, Blacklisted.id):
        findings.store(raised)


def after_decisions(decisions: list[Decision], seen: Collection[int]) -> None:
    """Another analysis fixes a finding. The same one dismisses it, if the person has `seen` it."""
    by_token = {decision.token_id: decision for decision in decisions}
    on_them = list(Finding.objects.filter(token__in=by_token))
    merged = successors_of({finding.tag_id for finding in on_them})
    for finding in on_them:
        decision = by_token[finding.token_id]
        objected = merged.get(finding.tag_id, finding.tag_id), finding.lemma
        stands = objected == (decision.tag_id, decision.lemma)
        _answer(finding, decision, stands=stands, seen=finding.pk in seen)


def switch(project: Project, check_id: str, *, on: bool) -> None:
    """What people have fixed and dismissed is kept."""
    project.check_statuses.update_or_create(
        check_id=check_id, defaults={"on": on, "error": "", "has_more": False}
    )
    if not on:
        project.findings.filter(check_id=check_id, state=State.OPEN).delete()
