"""Teaching a trained model the newest decisions, in a fraction of the time that training takes."""

from collections.abc import Callable, Sequence

import numpy as np

from taggers.analyser import Revision, train_analyser
from taggers.arrays import Bools, Ints, distinct
from taggers.course import Checked
from taggers.hashing import Index
from taggers.model import Model, Schooling
from taggers.outcomes import try_on
from taggers.progress import Progress, ignore, within
from taggers.recipe import DEFAULT, Recipe
from taggers.sentence import Sentence
from taggers.tagset import UNKNOWN
from taggers.training import Trained, train
from taggers.word_list import WordList

# Training afresh is due once the checked words have grown by this share since it was last done...
_MOST_GROWTH = 0.25
# ...or the untagged text by this factor.
_MOST_TEXT_GROWTH = 2
# Earlier sentences are gone through again with the new ones, so that they are not unlearned:
# this many words of fully checked ones, and this many partly checked ones.
_REVISED_WORDS, _REVISED_DECIDED = 3000, 400


def update(
    model: Model,
    sentences: Sequence[Sentence],
    *,
    reviewed: Sequence[Sentence] = (),
    untagged_words: int = 0,
    word_list: WordList | None = None,
    recipe: Recipe | None = None,
    seed: int = 0,
    progress: Progress = ignore,
) -> Model | None:
    """A model that also knows what is new in `sentences`, which are all that is checked now.

    Gives None if so much has changed that it should be trained afresh. `untagged_words` is how
    much untagged text that training would get. `reviewed` repeats sentences with only those
    answers that were asked for because of their doubt. These also calibrate; a word that someone
    sought out because it was wrong would make every doubt far too high. `recipe` is the one that
    is wanted, if that may be another than the model's. Its combiner and its pupil stay as they are.
    """
    old, checked = model.analyser, Checked.of(sentences, word_list)
    known, fingerprints = checked.labels != UNKNOWN, checked.fingerprints()
    new = known & (Index(model.schooling.fingerprints).find(fingerprints) < 0)
    trained_on = model.schooling.trained_on
    if (
        max(known.sum() - trained_on, new.sum()) > _MOST_GROWTH * trained_on
        or untagged_words > _MOST_TEXT_GROWTH * old.usage.words
        or not set(old.tagset.tags) <= set(checked.tagset.tags)
        or model.has_lemmas != any(checked.lemmas)
        or not _same(old.word_list, word_list)
        or recipe not in (None, old.recipe)
    ):
        return None
    # The model has not seen these answers yet, so they show what its doubts are worth.
    fresh = distinct(checked.text.sentence_numbers()[new])
    asked = Index(Schooling.of(Checked.of(reviewed)).fingerprints).find(fingerprints) >= 0
    calibration = model.calibration.updated(try_on(old, checked, fresh, new, new & asked))
    random = np.random.default_rng([seed, int(known.sum())])
    revision = Revision(old, _to_revise(checked, fresh, known, random))
    seed, learning = int(random.integers(2**31)), within(progress, 0.1, 1)
    analyser = train_analyser(
        checked, old.usage, old.encoder, seed, learning, revision, recipe=old.recipe
    )
    return Model(analyser, calibration, model.tokeniser, Schooling.of(checked, trained_on))


def retrain(
    model: Model | None,
    sentences: Sequence[Sentence],
    *,
    reviewed: Sequence[Sentence],
    untagged: Callable[[], Sequence[Sequence[str]]],
    untagged_words: int,
    encoder: str | None,
    unchecked: Callable[[], Sequence[Sentence]] | None = None,
    word_list: WordList | None = None,
    recipe: Recipe = DEFAULT,
    seed: int = 0,
    progress: Progress = ignore,
) -> tuple[Trained, bool]:
    """Update the model if that will do, and else train afresh. Also tells if it was an update."""
    if model:
        model = update(
            model,
            sentences,
            reviewed=reviewed,
            untagged_words=untagged_words,
            word_list=word_list,
            recipe=recipe,
            seed=seed,
            progress=progress,
        )
    if model:
        return Trained(model, None, {}), True
    trained = train(
        sentences,
        untagged=untagged(),
        unchecked=unchecked() if unchecked and recipe.self_training else None,
        word_list=word_list,
        encoder=encoder,
        recipe=recipe,
        seed=seed,
        progress=progress,
    )
    return trained, False


def _same(old: WordList | None, new: WordList | None) -> bool:
    return old.same_as(new) if old and new else old is new


def _to_revise(checked: Checked, fresh: Ints, known: Bools, random: np.random.Generator) -> Ints:
    bounds = checked.text.bounds
    others = random.permutation(np.setdiff1d(checked.text.sentence_numbers()[known], fresh))
    decided = checked.decided[bounds[others]]
    whole = others[~decided]
    words = np.cumsum(np.diff(bounds)[whole])
    whole = whole[: np.searchsorted(words, _REVISED_WORDS) + 1]
    return np.sort(np.concatenate([fresh, others[decided][:_REVISED_DECIDED], whole]))
