"""Training a model that reads helper taggers' tags."""

from collections.abc import Callable, Sequence
from functools import partial

from taggers.helping.helpers import covered, with_tags
from taggers.helping.translator import MOST_HELPERS
from taggers.holding_out import checked_words
from taggers.model import Helper, Model, ModelError
from taggers.progress import Progress, ignore, within
from taggers.sentence import Sentence
from taggers.training import Trained

# A helper is read once it has tagged this many checked words, or half of them. Fewer cannot teach
# a model what its tags mean.
LEAST_COVERED = 200

Tell = Callable[[Sequence[Sentence]], list[Sentence]]
# Gets a model to update or None, the sentences, and what gives more of them the same helpers' tags.
# Gives the new model, and whether it is an update.
Learn = Callable[[Model | None, Sequence[Sentence], Tell, Progress], tuple[Trained, bool]]


def train_with(
    helpers: Sequence[Helper],
    old: Model | None,
    sentences: Sequence[Sentence],
    learn: Learn,
    progress: Progress = ignore,
) -> tuple[Trained, bool]:
    """What `learn` gives, for a model that reads those helpers that cover enough checked words.

    Beside an outside helper it gets a second model, for sentences that this one never saw.
    """
    if len(helpers) > MOST_HELPERS:
        raise ModelError(f"A model can have {MOST_HELPERS} helper taggers at most.")
    useful: list[int] = []
    if helpers:
        helpers = sorted(helpers, key=lambda helper: not helper.is_outside)
        sentences = with_tags(helpers, sentences, within(progress, 0, 0.05))
        least = max(min(LEAST_COVERED, sum(map(checked_words, sentences)) / 2), 1)
        useful = [k for k in range(len(helpers)) if covered(sentences, k, checked=True) >= least]
        progress = within(progress, 0.05, 1)

    def fit(numbers: list[int], old: Model | None, progress: Progress) -> tuple[Trained, bool]:
        own, told = [helpers[number] for number in numbers], sentences
        if helpers:
            told = [s._replace(helped=[s.helped[k] for k in numbers]) for s in sentences]
        same = old and [x.key for x in old.helpers] == [x.key for x in own]
        trained, updated = learn(old if same else None, told, partial(with_tags, own), progress)
        return trained._replace(model=trained.model.with_helpers(own)), updated

    inside = [number for number in useful if not helpers[number].is_outside]
    if inside == useful:
        return fit(useful, old, progress)
    trained, updated = fit(useful, old, within(progress, 0, 0.5))
    unaided = fit(inside, old.unaided if old and updated else None, within(progress, 0.5, 1))[0]
    model = trained.model.with_helpers(trained.model.helpers, unaided.model)
    return trained._replace(model=model), updated
