"""Reading the log for what a model's tags have become."""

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
    return History(names, splits)
