"""The job that trains a model, and its schedule."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from annotator.jobs.actions import hours_have_passed, request_job
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.running import Run, Unfinished
from annotator.review.models import Queue
from annotator.review.rescoring import errors_on
from annotator.review.spot_checks import answered
from annotator.starting.borrowing import borrowed_sentences
from annotator.tagsets.history import history_of
from annotator.tagsets.tasks import train_if_answered
from annotator.training import takeover
from annotator.training.actions import (
    decisions_for_update,
    give_up_recipe,
    last_full_training,
    learnable_words,
    new_decisions,
    put_in_use,
)
from annotator.training.genres import unchecked_sentences
from annotator.training.promotion import PROMOTED, Verdict, judge
from annotator.training.schedule import FIRST_WORDS
from corpora import lexicon, training_data, versions
from corpora.helpers import helpers_of, lost_since
from corpora.models import ModelVersion, Project
from taggers import updating
from taggers.helping.training import Tell, train_with
from taggers.model import Helper, Model, ModelError
from taggers.progress import Progress
from taggers.sentence import Sentence
from taggers.training import Trained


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
    # A change of encoder can be one for speed over accuracy, and a removed helper is gone for good.
    comparable = old and old.encoder in (version.encoder, project.encoder) and not lost_since(old)
    if not old or not comparable or not (old_model := _usable(old)):
        version.verdict = Verdict.UNVERIFIED if old else Verdict.FIRST
        return
    checks = list(answered(project).select_related("token"))
    weights = np.array([check.weight for check in checks], float)
    errors = (
        errors_on(project, checks, model),
        errors_on(project, checks, old_model, history_of(old)),
    )
    version.verdict = judge(weights, errors, (version.held_out, (old.base or old).held_out))
    version.spot_checks = len(checks)
    if checks:
        version.spot_check_accuracy = 1 - float(np.average(errors[0], weights=weights))


def _helpers(project: Project, *, quick: bool) -> list[Helper]:
    """An update goes without a helper whose model was not promoted, or was rolled back."""
    helpers, last = helpers_of(project), last_full_training(project)
    if not (quick and last and project.model):
        return helpers
    return [x for x in helpers if x.key in project.model.helpers or x.key not in last.helpers]


def _train(run: Run, sentences: list[Sentence]) -> tuple[Trained, bool]:
    project, recipe = run.project, versions.recipe_of(run.project)
    encoder = project.encoder if recipe.reads_encoder else ""
    quick = bool(run.job.quick and project.model and project.model.encoder == encoder)

    def learn(
        old: Model | None, sentences: Sequence[Sentence], tell: Tell, progress: Progress
    ) -> tuple[Trained, bool]:
        return updating.retrain(
            old,
            sentences,
            reviewed=training_data.answers_in(project, Queue.REVIEW),
            untagged=lambda: training_data.untagged_sentences(project),
            untagged_words=training_data.untagged_words(project),
            encoder=encoder or None,
            unchecked=lambda: tell(unchecked_sentences(project, recipe)),
            word_list=lexicon.word_list(project),
            recipe=recipe,
            progress=progress,
        )

    old = _usable(project.model) if quick else None
    return train_with(_helpers(project, quick=quick), old, sentences, learn, run.report)


def retrain(run: Run) -> None:
    project = run.project
    run.job.refresh_from_db(fields=["quick"])  # A full training may have been asked for since.
    gold, decided = training_data.gold_sentences(project), training_data.decided_sentences(project)
    trained, updated = _train(run, borrowed_sentences(project) + gold + decided)
    version = versions.new_version(project, trained, gold, decided)
    if updated and project.model:
        version.base = project.model.base or project.model
    try:
        _assess(version, trained.model)
        promoted = version.verdict in PROMOTED
        contests = takeover.compare(project, trained.model) if promoted else []
        with run.step(1):
            if updated and not Project.objects.filter(pk=project.pk, model=project.model).exists():
                raise Unfinished  # Someone rolled back meanwhile: start again from their choice.
            versions.add(version)
            if promoted:
                put_in_use(version)
                takeover.settle(contests, version)
            versions.drop_old_updates(project)
            run.end()
            if not promoted:
                give_up_recipe(version)
    except Exception:
        if not project.versions.filter(file=version.file.name).exists():
            version.file.delete(save=False)
        raise


def retrain_if_due(project: Project) -> None:
    """Train once there is enough to learn from, afresh on schedule, and update in between."""
    train_if_answered(project)
    jobs = project.jobs.filter(kind=Job.Kind.TRAIN)
    if jobs.filter(ACTIVE).exists():
        return
    # A project that began with a borrowed model may only ever have had updates.
    full = jobs.filter(quick=False).order_by("created").last() or jobs.order_by("created").first()
    if (
        full
        and hours_have_passed(full, project.retrain_hours)
        and project.decisions.filter(created__gte=full.created).exists()
    ):
        quick = False
    elif 0 < decisions_for_update(project) <= new_decisions(project):
        quick = project.model_id is not None
    else:
        return
    if project.model_id or learnable_words(project) >= FIRST_WORDS:
        request_job(project.pk, Job.Kind.TRAIN, quick=quick)
