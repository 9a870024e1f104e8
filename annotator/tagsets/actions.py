"""Changing a project's tags. The tags change at once, and a job makes the annotation follow."""

from collections.abc import Callable
from itertools import count

from django.db.models import Max, Q
from django.utils import timezone

from annotator.accounts.models import Membership, User
from annotator.audits.status import check_retagging
from annotator.campaigns import following as campaigns
from annotator.checks.schedule import check_now
from annotator.documents.partial import check_whole
from annotator.jobs.actions import request_job, start_over
from annotator.jobs.models import ACTIVE, Job
from annotator.review.actions import flag_rejected, raise_flags
from annotator.rules import following as rules
from annotator.tagsets import blacklist
from annotator.tagsets.models import TagChange
from annotator.tagsets.plans import Kind, Plan
from corpora import ledger, tag_counts
from corpora.database import update_rows
from corpora.models import Project, Tag, Upload
from corpora.refusal import Refused
from taggers import tags

Status = Tag.Status


def last_change(project: Project) -> int:
    latest: int = project.tag_changes.aggregate(pk=Max("pk", default=0))["pk"]
    return latest


def check_timing(plan: Plan) -> None:
    project = plan.project
    # Even a new tag can change which of the project's a file's tag is taken for.
    advice = "The rest of its tags must be read as the first were. Finish its import, or delete it."
    check_whole(project, advice, keeps_tags=True)
    if not plan.touched:
        return
    if plan.merged or plan.questioned:
        check_retagging(project)
    loading = project.jobs.filter(ACTIVE, kind__in=(Job.Kind.LEXICON, Job.Kind.IMPORT))
    if project.uploads.filter(state=Upload.State.IMPORTING).exists() or loading.exists():
        raise Refused("A file is being imported. Change the tagset when that has ended.")
    # Merges may queue up, but what a split leaves to choose from must hold until it is done.
    pending = project.tag_changes.filter(finished=None).exclude(questioned=[], restored=[]).first()
    if pending and (plan.merged or not plan.moves):
        raise Refused(f"“{pending.summary}” has not reached all words yet. Let it finish first.")


def _free(change: TagChange, value: str) -> None:
    """Set aside the row that holds this name, if any. Decisions may refer to it, so it stays."""
    rows = change.project.tags
    if row := rows.filter(value=value).first():
        first = next(field for field in tags.fields(value) if field)
        aside = (value.replace(first, f"{first} (old{f' {n}' * (n > 1)})", 1) for n in count(1))
        row.value = next(name for name in aside if not rows.filter(value=name).exists())
        row.save(update_fields=["value"])
        if row.successor_id:
            change.reused[value] = row.pk


def _add(change: TagChange, plan: Plan) -> None:
    rows = plan.project.tags
    held = rows.filter(status__in=[Status.REPLACED, Status.IMPORTING])
    holders = dict(held.values_list("value", "status"))
    for row in plan.added:
        if holders.get(row.value) == Status.REPLACED:
            _free(change, row.value)
    rows.bulk_create(
        [Tag(project=plan.project, **row._asdict()) for row in plan.added],
        update_conflicts=True,  # with a tag that an unfinished import has brought
        unique_fields=["project", "value"],
        update_fields=["description", "guideline", "status"],
    )
    described = [(*row[1:], tag.pk) for tag, row in plan.described.items()]
    update_rows(Tag, ["description", "guideline"], described)


def _rename(change: TagChange, moves: dict[Tag, str]) -> None:
    """Each row keeps its id, so nothing that refers to it needs a change."""
    for value in change.project.tags.filter(value__in=moves.values()).values_list(
        "value", flat=True
    ):
        _free(change, value)
    update_rows(Tag, ["value"], [(value, tag.pk) for tag, value in moves.items()])
    Tag.objects.bulk_create(
        Tag(project=change.project, value=tag.value, status=Status.REPLACED, successor=tag)
        for tag in moves
    )


def _merge(change: TagChange, tag: Tag, value: str) -> None:
    rows = change.project.tags
    into = rows.get(value=value)
    rows.filter(Q(pk=tag.pk) | Q(successor=tag)).update(status=Status.REPLACED, successor=into)
    into.description = into.description or tag.description
    into.guideline = into.guideline or tag.guideline
    into.save(update_fields=["description", "guideline"])
    change.merged.append(tag.pk)


def _set_status(rows: list[Tag], status: Tag.Status) -> None:
    Tag.objects.filter(pk__in=[tag.pk for tag in rows]).update(status=status)


def retirements(project: Project, tag_ids: list[int]) -> list[TagChange]:
    """The latest change that put each of these tags in question."""
    changes = project.tag_changes.exclude(questioned=[]).order_by("pk")
    latest = {tag_id: change for change in changes for tag_id, _ in change.questioned}
    return list({latest[tag_id] for tag_id in tag_ids if tag_id in latest})


def flag_imported(tag: Tag, token_ids: list[int]) -> None:
    """Question checked tokens that arrive with a retired or rejected tag."""
    if changes := retirements(tag.project, [tag.pk]):
        raise_flags(tag.project_id, token_ids, changes[0].person_id, changes[0].note)
        return
    managers = tag.project.memberships.filter(role=Membership.Role.MANAGER).values("user")
    if person := User.objects.filter(Q(pk__in=managers) | Q(is_admin=True)).order_by("pk").first():
        flag_rejected(tag, token_ids, person.pk)


def _write(plan: Plan, change: TagChange) -> None:
    project, merged = plan.project, set(plan.merged)
    rules.follow(plan)
    campaigns.follow(plan)
    for entry, patterns in blacklist.rewrites(plan):
        blacklist.rewrite(entry, patterns)
    _add(change, plan)
    _rename(change, {tag: value for tag, value in plan.moves.items() if tag not in merged})
    for tag in plan.merged:
        _merge(change, tag, plan.moves[tag])
    _set_status(plan.accepted + plan.restored, Status.ACCEPTED)
    _set_status(plan.retired, Status.RETIRED)
    change.restored = [tag.pk for tag in plan.restored]
    for retirement in retirements(project, change.restored):
        retirement.withdrawn, retirement.awaits_answers = True, False
        retirement.save()
    change.questioned = [
        [tag.pk, [project.tags.get(value=value).pk for value in heirs]]
        for tag, heirs in plan.questioned.items()
    ]


def change_tagset(
    project: Project, manager: User, make_plan: Callable[[], Plan], seen: int | None = None
) -> TagChange:
    """Plan and apply under the project's lock. `seen` is the `last_change` at the preview."""
    # Counting may take a second, which correctors should not wait for.
    touched = [tag.pk for tag in make_plan().touched]
    tokens = tag_counts.use_of(project, touched).total if touched else 0
    with ledger.writing(project.pk):
        if seen not in (None, last_change(project)):
            raise Refused("The tagset has changed since the preview. Look at it again.")
        plan = make_plan()
        check_timing(plan)
        change = TagChange(project=project, person=manager, kind=plan.kind, tokens=tokens)
        change.summary, change.note = plan.summary, plan.note
        _write(plan, change)
        if change.merged or change.questioned or change.restored:
            request_job(project.pk, Job.Kind.TAGSET)
        else:
            change.finished = change.created
            if plan.touched:
                check_now(project)
        if change.reused:
            start_over(project, Job.Kind.TRAIN)
        if change.reused or not change.finished:
            start_over(project, Job.Kind.TAG)
        change.save()
    return change


def _log(tag: Tag, manager: User, kind: Kind, verb: str, tokens: int = 0) -> None:
    summary, now = f"{verb} the proposal {tag.label}", timezone.now()
    tag.project.tag_changes.create(
        person=manager, kind=kind, summary=summary, tokens=tokens, finished=now
    )


def accept_tag(tag: Tag, manager: User) -> bool:
    """False if it is no proposal any more."""
    with ledger.writing(tag.project_id):
        proposal = Tag.objects.filter(pk=tag.pk, status__in=[Status.PROPOSED, Status.REJECTED])
        if accepted := bool(proposal.update(status=Status.ACCEPTED)):
            _log(tag, manager, Kind.ACCEPT, "Accepted")
    return accepted


def reject_tag(tag: Tag, manager: User) -> int | None:
    """Flag the tokens that carry it, and tell how many. None if it is no proposal any more."""
    with ledger.writing(tag.project_id):
        proposal = Tag.objects.filter(pk=tag.pk, status=Status.PROPOSED)
        if not proposal.update(status=Status.REJECTED):
            return None
        decisions = tag.project.decisions.filter(tag=tag, token__tag=tag)
        token_ids = list(decisions.values_list("token", flat=True).distinct())
        flag_rejected(tag, token_ids, manager.pk)
        _log(tag, manager, Kind.REJECT, "Rejected", len(token_ids))
    return len(token_ids)
