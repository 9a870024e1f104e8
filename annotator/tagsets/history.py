"""Reading the log for what a model's tags have become."""

from annotator.tagsets.models import TagChange
from corpora.models import ModelVersion
from corpora.succession import History


def history_of(version: ModelVersion) -> History:
    """What `corpora.pretagging.predict` must know beside the model."""
    # An update keeps what its base has learned of a tag that was split since.
    trained = (version.base or version).created
    changes = version.project.tag_changes.exclude(finished__lt=trained).order_by("pk")
    names: dict[str, int] = {}
    splits = []
    for change in changes:
        if change.created > version.created:
            names = change.reused | names
        if not change.withdrawn:
            splits += [(tag_id, heirs) for tag_id, heirs in change.questioned if heirs]
    # Trained before the answers, it gives a split tag's words whichever choice it knows already.
    for change in version.project.tag_changes.filter(awaits_answers=True, finished__lt=trained):
        splits += [(heir, heirs) for _, heirs in change.questioned for heir in heirs]
    return History(names, splits)


def witnesses(version: ModelVersion) -> set[ModelVersion]:
    """Models from before each split whose words this one may not know, as many have no tag yet."""
    project, trained = version.project, (version.base or version).created
    splits = project.tag_changes.filter(kind=TagChange.Kind.SPLIT, withdrawn=False)
    found = set()
    for split in splits.filter(finished__lt=trained):
        older = project.versions.filter(base=None, created__lt=split.created).order_by("pk")
        borrowed = older.filter(verdict=ModelVersion.Verdict.BORROWED)
        if project.flags.filter(created=split.created, open=True).exists() or (
            borrowed.exists() and project.loans.exists()
        ):
            found.add(older.last())
    return {witness for witness in found if witness}
