"""What a manager should do next. What holds up or spoils other work comes first."""

from collections.abc import Iterator
from typing import NamedTuple

from annotator.audits.models import Audit
from annotator.dashboard.situation import Situation
from annotator.jobs.actions import active_jobs
from annotator.review.models import Queue
from annotator.templatetags.display import percent, share
from corpora.models import Project, Tag, Upload


class Step(NamedTuple):
    text: str
    address: str
    why: str = ""


def _some(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"


def _repairs(now: Situation) -> Iterator[Step]:
    if now.failures:
        text = f"See to {_some(len(now.failures), 'job')} that stopped"
        yield Step(text, f"{now.page('dashboard')}#running")
    if broken := now.project.check_statuses.filter(on=True).exclude(error="").count():
        yield Step(f"Look at {_some(broken, 'check')} that failed", now.page("checks"))
    for campaign in now.campaigns:
        if campaign.problem:
            page = now.page("campaign", campaign.pk)
            yield Step(f"Mend the campaign “{campaign.name}”", page, campaign.problem)


def _starting(now: Situation) -> Iterator[Step]:
    tally = now.outlook.tally
    if now.project.model_id:
        if not (now.outlook.words or tally.untagged):
            yield Step("Upload the text to be tagged", now.page("documents"))
    elif active_jobs(now.project).exists():
        return
    elif not tally.words:
        yield Step("Choose how to start", now.page("start"), "From gold data, or in another way.")
    elif not tally.unchecked and (tally.untagged or not tally.decided):
        yield Step("Get a first model", now.page("start"), "Nothing is tagged yet.")


def _releasing(now: Situation) -> Iterator[Step]:
    if now.audit and now.audit.audit.stage == Audit.Stage.JUDGED:
        yield Step("Make the release", now.page("releases"), "The audit’s report is out.")
    elif now.audit and now.audit.audit.judging and now.audit.complete:
        yield Step("Open the audit’s report", now.page("releases"), "Its whole sample is judged.")


def _staffing(now: Situation) -> Iterator[Step]:
    if busy := [campaign for campaign in now.campaigns if campaign.left]:
        members = now.project.memberships.filter(user__is_active=True).values("user")
        staffed = set(now.project.campaigns.filter(people__in=members).values_list("pk", flat=True))
        for campaign in (campaign for campaign in busy if campaign.pk not in staffed):
            yield Step(f"Give “{campaign.name}” its people", now.page("campaign", campaign.pk))


def _target(now: Situation) -> Iterator[Step]:
    view, target = now.outlook, now.project.target
    if now.project.rule != Project.Rule.TARGET or not view.slips or view.accuracy_after is None:
        return
    if round(view.accuracy_after, 4) < target:  # The threshold has made up for what it can.
        why = (
            f"With {share(view.slips.rate)} of people’s decisions wrong, no threshold gives more "
            f"than {percent(view.accuracy_after)}."
        )
        yield Step(f"Cut people’s slips: {target * 100:g}% is out of reach", now.page("team"), why)


def _answering(now: Situation) -> Iterator[Step]:
    """Others wait for these, or the answer prevents more errors."""
    counts = {"disagreement": now.sizes[Queue.DISPUTES], "flag": now.sizes[Queue.FLAGS]}
    if waiting := " and ".join(_some(count, name) for name, count in counts.items() if count):
        yield Step(f"Adjudicate {waiting}", now.queue(Queue.DISPUTES))
    if count := now.sizes[Queue.AUDIT]:
        yield Step(f"Judge {_some(count, 'word')} for the audit", now.queue(Queue.AUDIT))
    if count := now.project.tags.filter(status=Tag.Status.PROPOSED).count():
        yield Step(f"Accept or reject {_some(count, 'proposed tag')}", now.page("tagset"))
    if count := now.project.proposed_entries.filter(accepted=None).count():
        entries = _some(count, "proposed blacklist entry", "proposed blacklist entries")
        yield Step(f"Look at {entries}", now.page("blacklist"))


def _working(now: Situation) -> Iterator[Step]:
    for queue, text, noun in (
        (Queue.FINDINGS, "Answer {}", "finding"),
        (Queue.REVIEW, "Review {}", "doubtful word"),
        (Queue.HAND, "Tag {} by hand", "word"),
    ):
        if now.sizes[queue]:
            yield Step(text.format(_some(now.sizes[queue], noun)), now.queue(queue))
    if count := now.sizes[Queue.SECOND]:  # They may be on the manager's own decisions.
        yield Step(f"Get {_some(count, 'second opinion')}", now.page("team"))
    if now.sizes[Queue.SPOT] and not now.sizes[Queue.REVIEW]:
        yield Step(f"Answer {_some(now.sizes[Queue.SPOT], 'spot check')}", now.queue(Queue.REVIEW))
    if busy := sum(bool(campaign.left) for campaign in now.campaigns):
        yield Step(f"Finish {_some(busy, 'campaign')}", now.page("campaigns"))


def _changed_since(project: Project, release: Audit) -> bool:
    """The release's own judgements are applied afterwards, and are no reason for another."""
    decided = project.decisions.filter(created__gt=release.frozen).exclude(queue=Queue.AUDIT)
    added = project.uploads.filter(created__gt=release.frozen, state=Upload.State.READY)
    return decided.exists() or added.exists()


def _auditing(now: Situation) -> Iterator[Step]:
    if now.audit or now.progress != 1 or not now.outlook.words:
        return
    if now.release is None:
        why = "No work is left. An audit measures the error rate for a release."
        yield Step("Start an audit", now.page("releases"), why)
    elif _changed_since(now.project, now.release):
        why = "The corpus has changed since its latest release."
        yield Step("Start a new audit", now.page("releases"), why)


RANKED = (_repairs, _starting, _releasing, _staffing, _answering, _target, _working, _auditing)


def steps(now: Situation) -> Iterator[Step]:
    for kind in RANKED:
        yield from kind(now)
