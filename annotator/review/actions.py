"""What a corrector can do. Each act is one transaction, and safe to send twice."""

from collections.abc import Collection
from uuid import UUID

from annotator.checks import actions as findings
from annotator.jobs.actions import request_job
from annotator.jobs.models import Job
from annotator.review import spot_checks
from annotator.review.models import Flag
from corpora import ledger
from corpora.decisions import Act, record_decision, undo_decision
from corpora.models import Chunk, Decision, Project, Tag, Token


def _follow(project: Project, decision: Decision, seen_findings: Collection[int] = ()) -> Decision:
    """Bring flags, spot checks and findings in line with the decision."""
    flags = decision.token.flags
    if decision.undoes_id:
        flags.filter(closed_by=decision.undoes_id).update(open=True, closed_by=None)
    else:
        flags.filter(open=True).update(open=False, closed_by=decision)
        _flag_if_rejected(project, decision)
    spot_checks.after_decision(decision)
    findings.after_decision(project, decision, seen_findings)
    return decision


def _flag_if_rejected(project: Project, decision: Decision) -> None:
    """A tag can be rejected while a screen still offers it. The decision stands, with a flag."""
    rejected = project.tags.filter(pk=decision.tag_id or 0, status=Tag.Status.REJECTED).first()
    if rejected:
        flag_rejected(rejected, [decision.token_id], decision.person_id)


def flag_rejected(tag: Tag, token_ids: list[int], person_id: int) -> None:
    note = f"The proposed tag {tag.label} was rejected. Choose another."
    Flag.objects.bulk_create(
        Flag(project_id=tag.project_id, token_id=token_id, person_id=person_id, note=note)
        for token_id in token_ids
    )


def _fresh(token_id: int) -> Token:
    return Token.objects.select_related("sentence").get(pk=token_id)


def decide(
    project: Project,
    token_id: int,
    act: Act,
    *,
    tag: Tag,
    lemma: str,
    seen_version: int,
    seen_findings: Collection[int],
) -> Decision:
    with ledger.writing(project.pk):
        if earlier := project.decisions.filter(client_id=act.client_id).first():
            return earlier
        decision = record_decision(
            _fresh(token_id), act, tag=tag, lemma=lemma, seen_version=seen_version
        )
        return _follow(project, decision, seen_findings)


def undo(project: Project, act: Act, decision: Decision) -> Decision:
    with ledger.writing(project.pk):
        if earlier := project.decisions.filter(undoes=decision).first():
            return earlier
        token = _fresh(decision.token_id)
        undone = _follow(project, undo_decision(token, act, decision))
        # A newer model has passed the token by while it was checked.
        newer = Chunk.objects.filter(
            pk=token.sentence.chunk_id, model__created__gt=decision.created
        )
        if token.state == Token.State.MACHINE and newer.update(model=None):
            request_job(project.pk, Job.Kind.TAG)
        return undone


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
