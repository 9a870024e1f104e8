"""The table of model versions."""

from annotator.tables import Column, Table
from annotator.training.actions import listed
from corpora.models import ModelVersion, Project
from corpora.versions import SELF_TRAINED, making_of
from taggers.recipe import Recipe
from taggers.self_training import Lesson


def recipe_in_words(recipe: Recipe) -> str:
    return recipe.title + f", with self-training ({recipe.mix_title})" * bool(recipe.self_training)


def _kind(version: ModelVersion) -> str:
    if version.base:
        return f"Update of {version.base.number}"
    return f"With {version.encoder}" if version.encoder else "Full"


def _recipe(version: ModelVersion) -> str:
    if not (lesson := version.recipe.get("lesson")):
        return making_of(version)
    return f"{making_of(version).removesuffix(SELF_TRAINED)}. {Lesson(**lesson).verdict}"


def versions_table(project: Project, rows_a_page: int = 25, *, recipes: bool = False) -> Table:
    columns = [
        Column("Version", "number"),
        Column("Training", _kind),
        *([Column("Recipe", _recipe)] if recipes else []),
        Column("Made", "created", "time"),
        Column("Gold words", "gold_words", "number"),
        Column("Decisions", "decided_words", "number"),
        Column("Tags right", lambda v: (v.scores or {}).get("tags"), "accuracy"),
        Column("Lemmas right", lambda v: (v.scores or {}).get("lemmas"), "accuracy"),
        Column("Spot checks", "spot_checks", "number"),
        Column("Of those right", "spot_check_accuracy", "accuracy"),
        Column("Verdict", ModelVersion.get_verdict_display),
    ]
    return Table(
        "models",
        "Model versions",
        columns,
        listed(project),
        empty="There is no model yet.",
        help="Tags and lemmas are scored on gold sentences held out from a full training; a quick "
        "update has no such score. Spot checks score it on your own text.",
        rows_a_page=rows_a_page,
        actions="training/use.html",
    )
