"""The job that runs a project's checks."""

import logging
from collections.abc import Iterator

from django.utils import timezone

from annotator.checks import known, proposing, schedule
from annotator.checks.base import Check, Scan
from annotator.checks.findings import Update, drafting, is_on, most_objections
from annotator.jobs.running import Run
from corpora import search
from corpora.models import Project

logger = logging.getLogger(__name__)

TOKENS_A_WRITE = 100


def _run_check(run: Run, scan: Scan, check: Check, span: tuple[float, float]) -> Iterator[None]:
    try:
        update = Update(scan, check, (yield from drafting(scan, check)))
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


def run_checks(run: Run) -> Iterator[None]:
    yield from search.catching_up(run.project)
    scan = Scan(run.project, most_objections(run.project))
    checks = [check for check in known.CHECKS if is_on(run.project, check.id)]
    for done, check in enumerate(checks):
        yield from _run_check(run, scan, check, (done / len(checks), (done + 1) / len(checks)))
        yield
    found = yield from proposing.proposing(scan)
    with run.step(1):
        proposing.store(run.project, found)


def check_if_due(project: Project) -> None:
    if schedule.is_due(project):
        schedule.check_now(project)
