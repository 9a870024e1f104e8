"""Starting experiments, and what a project remembers for them."""

from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet

from annotator.accounts.models import User
from annotator.jobs.actions import wake_on_commit
from annotator.jobs.models import ACTIVE, Job
from annotator.lab.models import LightTagset, Study
from corpora import ledger
from corpora.models import Project
from corpora.refusal import Refused

# All projects share one worker.
MOST_WAITING = 10


def studies(project: Project) -> QuerySet[Study]:
    return Study.objects.filter(job__project=project).select_related("job", "person")


def light_of(project: Project) -> str:
    row = LightTagset.objects.filter(project=project).first()
    return row.patterns if row else ""


def set_light(project: Project, patterns: str) -> None:
    with ledger.writing(project.pk):
        LightTagset.objects.update_or_create(project=project, defaults={"patterns": patterns})


def start(project: Project, person: User, experiment: str, choices: Mapping[str, Any]) -> Study:
    """A second click gives the run that is under way."""
    wanted = {"experiment": experiment, "choices": dict(choices), "light": light_of(project)}
    with ledger.writing(project.pk):
        active = list(studies(project).filter(job__in=project.jobs.filter(ACTIVE)))
        for study in active:
            if all(getattr(study, name) == value for name, value in wanted.items()):
                return study
        if len(active) >= MOST_WAITING:
            raise Refused(f"{MOST_WAITING} experiments are under way. Wait for one, or cancel it.")
        job = project.jobs.create(kind=Job.Kind.LAB)
        wake_on_commit(Job.Kind.LAB)
        return Study.objects.create(job=job, person=person, **wanted)


def delete(study: Study) -> None:
    """Also stops it: its worker finds the job gone."""
    with ledger.writing(study.job.project_id):
        Job.objects.filter(pk=study.job_id).delete()
