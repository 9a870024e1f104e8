"""A project's helper taggers, as training and tagging read them."""

from collections.abc import Sequence
from functools import lru_cache

from corpora import models
from corpora.formats import FormatError
from corpora.models import HelperFile, ModelVersion, Project
from corpora.stored_files import in_memory
from taggers import model_file
from taggers.helping import helpers
from taggers.helping.output import Output
from taggers.helping.translator import MOST_HELPERS
from taggers.model import Helper, Model
from taggers.sentence import Sentence


@lru_cache(maxsize=MOST_HELPERS)
def _load(names: tuple[str, ...], is_model: bool) -> Model | Output:
    if is_model:
        return Model.load(in_memory(names[0]), trusted=True)
    return Output.joined([Output.restore(model_file.read(in_memory(name))) for name in names])


def loaded(helper: models.Helper) -> Helper | None:
    """None while it has no file yet, and if it was removed just now."""
    files = HelperFile.objects.filter(helper=helper.pk, ready=True).order_by("pk")
    if not (names := tuple(files.values_list("file", flat=True))):
        return None
    try:
        return Helper(helper.name, helper.key.hex, _load(names, helper.is_model))
    except FileNotFoundError:
        if names == tuple(files.values_list("file", flat=True)):
            raise FormatError(f"A file of the helper {helper.name} is lost. Remove it.") from None
        return loaded(helper)


def helpers_of(project: Project) -> list[Helper]:
    return list(filter(None, map(loaded, project.helpers.order_by("pk"))))


def for_tagging(project_id: int, model: Model, sentences: Sequence[Sentence]) -> list[Sentence]:
    """With the outside tags that the model reads. A helper that was removed since gives none."""
    if not (keys := {helper.key for helper in model.helpers if helper.is_outside}):
        return list(sentences)
    rows = [row for row in models.Helper.objects.filter(project=project_id) if row.key.hex in keys]
    found = filter(None, map(loaded, rows))
    outputs = {helper.key: helper.source for helper in found if isinstance(helper.source, Output)}
    return helpers.for_tagging(model, outputs, sentences)


def lost_since(version: ModelVersion) -> bool:
    """Whether the version reads a helper that its project does not have."""
    keys = models.Helper.objects.filter(project=version.project_id).values_list("key", flat=True)
    return not set(version.helpers) <= {key.hex for key in keys}
