"""The job that checks every token against the blacklist, and its schedule."""

from annotator.checks.actions import recheck
from annotator.checks.blacklist import Blacklist
from annotator.checks.models import Finding
from annotator.jobs.actions import hours_have_passed, last_job, request_job
from annotator.jobs.models import Job
from annotator.jobs.running import Run
from corpora.models import Project, Token
from corpora.reading import ready_chunks

CHUNKS_A_SCAN = 50
TOKENS_A_STEP = 500


def _out_of_step(blacklist: Blacklist, chunk_ids: list[int]) -> list[int]:
    """The tokens whose findings do not agree with the blacklist. Takes no lock."""
    tokens = Token.objects.filter(sentence__chunk__in=chunk_ids)
    hits = blacklist.hits_in(tokens)
    findings = Finding.objects.filter(token__in=tokens).values_list("token", "entry")
    opened = set(findings.filter(state=Finding.State.OPEN))
    dismissed = set(findings.filter(state=Finding.State.DISMISSED))
    return sorted({token_id for token_id, _ in (hits - dismissed) ^ opened})


def run_checks(run: Run) -> None:
    blacklist = Blacklist(run.project)
    chunk_ids = list(ready_chunks(run.project.pk).values_list("pk", flat=True))
    for first in range(0, len(chunk_ids), CHUNKS_A_SCAN):
        run.report(first / len(chunk_ids))
        token_ids = _out_of_step(blacklist, chunk_ids[first : first + CHUNKS_A_SCAN])
        for start in range(0, len(token_ids), TOKENS_A_STEP):
            with run.step(first / len(chunk_ids)):
                recheck(run.project, token_ids[start : start + TOKENS_A_STEP])


def check_if_due(project: Project) -> None:
    job = last_job(project, Job.Kind.CHECK)
    due = job is None or (not job.active and hours_have_passed(job, project.check_hours))
    if due and project.check_hours and project.blacklist.exists():
        request_job(project.pk, Job.Kind.CHECK)
