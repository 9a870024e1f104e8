"""A project's models as they are stored, numbered and described."""

import io
from dataclasses import asdict
from functools import lru_cache

from django.core.files.base import ContentFile
from django.db.models import Max

from corpora.models import ModelVersion, Project
from corpora.stored_files import delete_on_commit, in_memory
from taggers.holding_out import is_fully_tagged
from taggers.model import Model
from taggers.recipe import Recipe
from taggers.sentence import Sentence
from taggers.tokeniser import Tokeniser
from taggers.training import Trained

# An update is made every few hundred decisions, and each is some megabytes.
UPDATES_KEPT = 10
SELF_TRAINED = ", self-trained"


def recipe_of(holder: Project | ModelVersion) -> Recipe:
    """The one that a project's next full training uses, or that a version was made by."""
    return Recipe.of(holder.recipe)


def making_of(version: ModelVersion) -> str:
    """Its recipe and helper taggers, in words."""
    helpers = f", helped by {', '.join(version.helpers.values())}" if version.helpers else ""
    pupil = SELF_TRAINED if version.recipe.get("self_trained") else ""
    return recipe_of(version).title + helpers + pupil


def tagged_words(sentences: list[Sentence]) -> int:
    return sum(tag is not None for sentence in sentences for tag in sentence.tags)


def calibration_words(model: Model, gold: list[Sentence], decided: list[Sentence]) -> int:
    """The held-out words that vouch for a model's doubts on this project's running text.

    Borrowed sentences do not, nor words that were picked out of their sentences for being hard.
    """
    return min(model.calibration_words, tagged_words([*gold, *filter(is_fully_tagged, decided)]))


def _noted(trained: Trained) -> dict[str, object]:
    """The whole recipe, so that other defaults would not change it, and what self-training gave."""
    lesson = trained.lesson and trained.lesson._asdict()
    pupil = trained.model.analyser.pupil is not None
    return asdict(trained.model.analyser.recipe) | {"lesson": lesson, "self_trained": pupil}


def new_version(
    project: Project, trained: Trained, gold: list[Sentence], decided: list[Sentence]
) -> ModelVersion:
    """Store the model's file. The row still needs its number and verdict, and is not saved."""
    version = ModelVersion(
        project=project,
        has_lemmas=trained.model.has_lemmas,
        encoder=project.encoder if trained.model.analyser.encoder else "",
        recipe=_noted(trained),
        helpers={helper.key: helper.name for helper in trained.model.helpers},
        gold_words=tagged_words(gold),
        decided_words=tagged_words(decided),
        calibration_words=calibration_words(trained.model, gold, decided),
        scores=trained.scores and asdict(trained.scores),
        held_out=trained.held_out,
    )
    content = io.BytesIO()
    trained.model.save(content)
    version.file.save("model", ContentFile(content.getvalue()), save=False)
    return version


def add(version: ModelVersion) -> None:
    """Save a new version under the next number. Call inside `writing`."""
    version.number = version.project.versions.aggregate(n=Max("number", default=0))["n"] + 1
    version.save()


def drop_old_updates(project: Project) -> None:
    """Delete the files of all updates but the latest and the one in use. Call inside `writing`."""
    updates = project.versions.exclude(base=None).exclude(file="")
    in_use = Project.objects.filter(pk=project.pk).exclude(model=None).values("model")
    for old in updates.exclude(pk__in=in_use).order_by("-number")[UPDATES_KEPT:]:
        delete_on_commit(str(old.file.name))
        updates.filter(pk=old.pk).update(file="")


@lru_cache(maxsize=2)
def _load(name: str) -> Model:
    return Model.load(in_memory(name), trusted=True)


def load_model(version: ModelVersion) -> Model:
    return _load(str(version.file.name))


def borrowed_tokeniser(project: Project) -> Tokeniser | None:
    """What splits text as the project does whose model this one has taken, if it has."""
    version = project.versions.filter(verdict=ModelVersion.Verdict.BORROWED).order_by("pk").last()
    return load_model(version).tokeniser if version else None
