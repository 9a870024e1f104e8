"""The job that runs a project's checks."""

import logging

from django.utils import timezone

from annotator.checks import known, proposing, schedule
from annotator.checks.base import Check, Scan
from annotator.checks.findings import Update, is_on
from annotator.jobs.running import Run
from corpora.models import Project

logger = logging.getLogger(__name__)

TOKENS_A_WRITE = 100


def _run_check(run: Run, scan: Scan, check: Check, span: tuple[float, float]) -> None:
    try:
        update = Update(scan, check)
    except Exception as error:  # Its findings stay as they are, and the other checks go on.
        logger.exception("The check %s failed in project %s", check.id, run.project.pk)
        outcome = {"error": f"{type(error).__name__}: {error}", "has_more": False}
    else:
        ids = update.token_ids
        writes = [ids[at : at + TOKENS_A_WRITE] for at in range(0, len(ids), TOKENS_A_WRITE)]
        run.in_steps(writes, update.write, span)
        outcome = {"error": "", "has_more": update.has_more}
    with run.step(span[1]):
        if is_on(run.project, check.id):
            run.project.check_statuses.update_or_create(
                check_id=check.id, defaults=outcome | {"ran": timezone.now()}
            )


def run_checks(run: Run) -> None:
    scan, checks = Scan(run.project), [c for c in known.CHECKS if is_on(run.project, c.id)]
    for done, check in enumerate(checks):
        _run_check(run, scan, check, (done / len(checks), (done + 1) / len(checks)))
    found = proposing.proposals(scan)
    with run.step(1):
        proposing.store(run.project, found)


def check_if_due(project: Project) -> None:
    if schedule.is_due(project):
        schedule.check_now(project)
