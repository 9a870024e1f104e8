"""The job that trains a model, and its schedule."""

import numpy as np
from django.db.models import Max

from annotator.jobs.actions import hours_have_passed, last_job, request_job
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.running import Run
from annotator.review.rescoring import errors_on
from annotator.review.spot_checks import answered
from annotator.training.actions import new_decisions, put_in_use
from annotator.training.promotion import PROMOTED, Verdict, judge
from corpora.models import ModelVersion, Project
from corpora.versions import decided_sentences, gold_sentences, load_model, new_version
from taggers.model import Model
from taggers.training import train


def _assess(version: ModelVersion, model: Model) -> None:
    """Give the version its spot-check score and its verdict."""
    project = Project.objects.get(pk=version.project_id)
    if (old := project.model) is None:
        version.verdict = Verdict.FIRST
        return
    checks = list(answered(project).select_related("token"))
    weights = np.array([check.weight for check in checks], float)
    errors = errors_on(project, checks, model), errors_on(project, checks, load_model(old))
    version.verdict = judge(weights, errors, (version.held_out, old.held_out))
    version.spot_checks = len(checks)
    if checks:
        version.spot_check_accuracy = 1 - float(np.average(errors[0], weights=weights))


def retrain(run: Run) -> None:
    gold, decided = gold_sentences(run.project), decided_sentences(run.project)
    trained = train(gold + decided, progress=run.report)
    version = new_version(run.project, trained, gold, decided)
    try:
        _assess(version, trained.model)
        with run.step(1):
            version.number = run.project.versions.aggregate(n=Max("number", default=0))["n"] + 1
            version.save()
            if version.verdict in PROMOTED:
                put_in_use(version)
            run.end()
    except Exception:
        if not run.project.versions.filter(file=version.file.name).exists():
            version.file.delete(save=False)
        raise


def retrain_if_due(project: Project) -> None:
    """Retrain after enough decisions, or on schedule if anything was decided."""
    if project.jobs.filter(ACTIVE, kind=Job.Kind.TRAIN).exists():
        return
    job, decisions = last_job(project, Job.Kind.TRAIN), new_decisions(project)
    enough = 0 < project.retrain_decisions <= decisions
    if enough or (decisions and job and hours_have_passed(job, project.retrain_hours)):
        request_job(project.pk, Job.Kind.TRAIN)
