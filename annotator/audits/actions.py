"""What a manager does to an audit. Each act takes it from one stage to the next, or refuses."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import Max
from django.utils import timezone

from annotator.audits import figures, planning, status
from annotator.audits.models import Audit
from annotator.documents.partial import check_whole
from annotator.jobs.actions import end_job, request_job
from annotator.jobs.models import Job
from corpora import ledger
from corpora.models import Project
from corpora.refusal import Refused
from corpora.stored_files import delete_on_commit

Stage = Audit.Stage
JOBS = (Job.Kind.FREEZE, Job.Kind.RELEASE)


def check_plan(project: Project, size: int) -> None:
    check_whole(project, "A release would lack it. Let its import finish, or delete it.")
    if not size:
        raise Refused("There are no words to release. Upload text, or release the gold data.")
    if size > planning.MOST_WORDS:
        raise Refused(
            f"That precision needs {size:,} words, and a sample has at most "
            f"{planning.MOST_WORDS:,}. Ask for less precision, or review more first."
        )


def start(
    project: Project,
    margin: float,
    *,
    with_gold: bool = False,
    format: str = "",
    remarks: bool = False,
) -> Audit:
    """The size is fixed here, before any word is drawn or judged."""
    size = planning.expectation(project, with_gold=with_gold).size(margin)
    check_plan(project, size)
    with ledger.writing(project.pk):
        if status.running(project):
            raise Refused("An audit is under way already. Release or abandon it first.")
        if change := project.tag_changes.filter(finished=None).first():
            raise Refused(f"“{change.summary}” has not reached all words yet. Let it finish.")
        audit = Audit(project=project, margin=margin, size=size, seed=secrets.randbits(48))
        audit.with_gold, audit.format, audit.remarks = with_gold, format, remarks
        audit.number = project.audits.aggregate(last=Max("number", default=0))["last"] + 1
        audit.move_to(Stage.FREEZING)
        request_job(project.pk, Job.Kind.FREEZE)
    return audit


@contextmanager
def _at(audit: Audit, *stages: Stage) -> Iterator[None]:
    with ledger.writing(audit.project_id):
        audit.refresh_from_db(fields=[field.name for field in Audit._meta.concrete_fields])
        if audit.stage not in stages:
            raise Refused(f"Nothing was done. This audit's stage is: {audit.get_stage_display()}.")
        yield


def close(audit: Audit) -> None:
    """End the judging and work out the figures, so that nobody changes an answer to suit them."""
    with _at(audit, Stage.JUDGING):
        if not (left := status.progress(audit)).complete:
            raise Refused(
                f"There are no figures before all is judged. Words to judge: {left.open:,}. "
                f"Disagreements to rule on: {left.disputed:,}."
            )
        figures.keep_verdicts(audit)
        audit.figures = figures.of(audit)
        audit.move_to(Stage.JUDGED)


def release(audit: Audit, name: str, description: str = "") -> None:
    with _at(audit, Stage.JUDGED):
        if audit.project.audits.filter(name=name).exists():
            raise Refused(f"There is a release called {name} already.")
        audit.name, audit.note = name, description
        audit.move_to(Stage.RELEASING)
        request_job(audit.project_id, Job.Kind.RELEASE)


def abandon(audit: Audit, reason: str = "") -> None:
    """How far it got stays on record for later statements. A job clears up after it."""
    with _at(audit, Stage.FREEZING, Stage.JUDGING, Stage.JUDGED, Stage.RELEASING):
        jobs = audit.project.jobs.filter(kind__in=JOBS)
        end_job(jobs.filter(kind=Job.Kind.FREEZE), audit.project_id, Job.State.CANCELLED)
        jobs.exclude(finished=None).update(dismissed=True)
        audit.figures = audit.figures or figures.unfinished(audit)
        audit.name, audit.note, audit.ended = "", reason, timezone.now()
        audit.move_to(Stage.ABANDONED)
        request_job(audit.project_id, Job.Kind.RELEASE)


def delete(audit: Audit) -> None:
    """A release's archive, statement and sample. Its name stays taken."""
    with _at(audit, Stage.RELEASED):
        if not audit.applied:
            raise Refused("Its judgements are still being applied. Delete it when that has ended.")
        if audit.archive:
            delete_on_commit(str(audit.archive))
        audit.sample.all().delete()
        audit.archive, audit.statement, audit.facts, audit.tag_names = "", {}, {}, {}
        audit.save()
