"""The job that trains a model, and its schedule."""

from contextlib import suppress

import numpy as np
from django.db.models import Max
from django.utils import timezone

from annotator.jobs.actions import hours_have_passed, request_job
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.running import Run, Unfinished
from annotator.review.models import Queue
from annotator.review.rescoring import errors_on
from annotator.review.spot_checks import answered
from annotator.training.actions import new_decisions, put_in_use
from annotator.training.promotion import PROMOTED, Verdict, judge
from corpora import versions
from corpora.models import ModelVersion, Project
from taggers import updating
from taggers.model import Model, ModelError


def _usable(version: ModelVersion | None) -> Model | None:
    """A model whose file or encoder is lost must not stand in the way of training a new one."""
    with suppress(ModelError, FileNotFoundError):
        if version:
            model = versions.load_model(version)
            model.tag([])
            return model
    return None


def _assess(version: ModelVersion, model: Model) -> None:
    """Give the version its spot-check score and its verdict."""
    project = Project.objects.get(pk=version.project_id)
    old = project.model
    # A change of encoder is an admin's choice, and can be one for speed over accuracy.
    if not old or old.encoder != version.encoder or not (old_model := _usable(old)):
        version.verdict = Verdict.UNVERIFIED if old else Verdict.FIRST
        return
    checks = list(answered(project).select_related("token"))
    weights = np.array([check.weight for check in checks], float)
    errors = errors_on(project, checks, model), errors_on(project, checks, old_model)
    version.verdict = judge(weights, errors, (version.held_out, (old.base or old).held_out))
    version.spot_checks = len(checks)
    if checks:
        version.spot_check_accuracy = 1 - float(np.average(errors[0], weights=weights))


def retrain(run: Run) -> None:
    project = run.project
    run.job.refresh_from_db(fields=["quick"])  # A full training may have been asked for since.
    gold, decided = versions.gold_sentences(project), versions.decided_sentences(project)
    quick = run.job.quick and project.model and project.model.encoder == project.encoder
    trained, updated = updating.retrain(
        _usable(project.model) if quick else None,
        gold + decided,
        reviewed=versions.answers_in(project, Queue.REVIEW),
        untagged=lambda: versions.untagged_sentences(project),
        untagged_words=versions.untagged_words(project),
        encoder=project.encoder or None,
        progress=run.report,
    )
    version = versions.new_version(project, trained, gold, decided)
    if updated and project.model:
        version.base = project.model.base or project.model
    try:
        _assess(version, trained.model)
        with run.step(1):
            if updated and not Project.objects.filter(pk=project.pk, model=project.model).exists():
                raise Unfinished  # Someone rolled back meanwhile: start again from their choice.
            version.number = project.versions.aggregate(n=Max("number", default=0))["n"] + 1
            version.save()
            if version.verdict in PROMOTED:
                put_in_use(version)
            versions.drop_old_updates(project)
            run.end()
    except Exception:
        if not project.versions.filter(file=version.file.name).exists():
            version.file.delete(save=False)
        raise


def retrain_if_due(project: Project) -> None:
    """Train afresh on schedule if anything was decided, and update after enough decisions."""
    jobs = project.jobs.filter(kind=Job.Kind.TRAIN)
    if jobs.filter(ACTIVE).exists():
        return
    full = jobs.filter(quick=False).order_by("created").last()
    since_full = project.decisions.filter(created__gte=full.created if full else timezone.now())
    if full and hours_have_passed(full, project.retrain_hours) and since_full.exists():
        request_job(project.pk, Job.Kind.TRAIN)
    elif 0 < project.retrain_decisions <= new_decisions(project):
        request_job(project.pk, Job.Kind.TRAIN, quick=True)
