from django.db.models import QuerySet

from annotator.jobs.actions import last_job, request_job, start_over
from annotator.jobs.models import Job
from annotator.review.spot_checks import UPLOAD
from annotator.training.promotion import Verdict
from annotator.training.schedule import FIRST_WORDS, decisions_between
from corpora import ledger
from corpora.models import Chunk, ModelVersion, Project, Tag, Token, Upload
from corpora.versions import recipe_of
from taggers.recipe import Recipe


def put_in_use(version: ModelVersion) -> None:
    """Promote a model or roll back to one. Unchecked tokens are tagged again."""
    with ledger.writing(version.project_id):
        Project.objects.filter(pk=version.project_id).update(model=version)
        request_job(version.project_id, Job.Kind.TAG)


def go_back_to(version: ModelVersion) -> None:
    """Put a version in use by hand. Its recipe comes along, or the next update would undo this."""
    with ledger.writing(version.project_id):
        _set_recipe(version.project, recipe_of(version))
        put_in_use(version)


def _set_recipe(project: Project, recipe: Recipe) -> None:
    project.refresh_from_db(fields=["recipe", "model"])
    if recipe != recipe_of(project):
        project.recipe = recipe.changes()
        project.save(update_fields=["recipe"])
        start_over(project, Job.Kind.TRAIN)


def use_recipe(project: Project, recipe: Recipe) -> bool:
    """Have the project's models made in this way from now on. Says whether one is being trained."""
    with ledger.writing(project.pk):
        _set_recipe(project, recipe)
        if project.model:
            due = recipe_of(project.model) != recipe
        else:
            due = learnable_words(project) >= FIRST_WORDS
        if due:
            request_job(project.pk, Job.Kind.TRAIN)
    return due


def give_up_recipe(rejected: ModelVersion) -> None:
    """Go on with the recipe in use, after a model of another one was not promoted.

    Otherwise every update would be one more full training of the recipe that lost, and the model
    in use would learn nothing. Call inside `writing`, once the job has ended.
    """
    project = Project.objects.get(pk=rejected.project_id)
    if (model := project.model) and recipe_of(model) != recipe_of(rejected) == recipe_of(project):
        _set_recipe(project, recipe_of(model))
        if (model.gold_words, model.decided_words) != (rejected.gold_words, rejected.decided_words):
            request_job(project.pk, Job.Kind.TRAIN, quick=True)


def last_full_training(project: Project) -> ModelVersion | None:
    return listed(project).filter(base=None).first()


def rejected_recipe(project: Project) -> ModelVersion | None:
    """The last full training, if it tried another recipe than the project now has, and lost."""
    last = last_full_training(project)
    lost = last and last.verdict in (Verdict.WORSE, Verdict.VETOED)
    return last if last and lost and recipe_of(last) != recipe_of(project) else None


def hand_to_model(upload: Upload) -> None:
    """Have the project's model replace another tagger's output, except on checked tokens."""
    with ledger.writing(upload.project_id):
        if Upload.objects.filter(pk=upload.pk, keeps_tags=True).update(keeps_tags=False):
            # The model may have passed through already, to give doubts alone.
            Chunk.objects.filter(document__upload=upload).update(model=None)
            upload.project.spot_checks.filter(**{UPLOAD: upload}).update(model=None)
            request_job(upload.project_id, Job.Kind.TAG)
    upload.keeps_tags = False


def new_decisions(project: Project) -> int:
    """The decisions made since training last read its data."""
    job = last_job(project, Job.Kind.TRAIN)
    since = (job.started or job.created) if job else project.created
    return project.decisions.filter(created__gte=since).count()


def decisions_for_update(project: Project) -> int:
    """How many new decisions start the next training. Zero means that none do."""
    model = project.model
    return decisions_between(project, model.gold_words + model.decided_words if model else 0)


def learnable_words(project: Project) -> int:
    """The checked words that a training would learn from. It stops counting at FIRST_WORDS."""
    if (gold := ledger.totals(project.pk).gold) >= FIRST_WORDS:
        return gold
    decided = project.decisions.filter(
        token__state=Token.State.DECIDED,
        token__withheld=False,
        token__tag__status=Tag.Status.ACCEPTED,
    )
    return gold + decided.values("token").distinct()[:FIRST_WORDS].count()


def listed(project: Project) -> QuerySet[ModelVersion]:
    """The versions for a table, newest first."""
    versions = project.versions.select_related("base").order_by("-number")
    return versions.defer("held_out", "base__held_out")
