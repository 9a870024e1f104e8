"""Training a calibrated model."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from taggers.analyser import train_analyser
from taggers.arrays import bounds_of
from taggers.calibration import Calibration
from taggers.course import Checked
from taggers.encoder import EncoderChoice
from taggers.evaluation import Scores, compare_tags, score
from taggers.holding_out import (
    LEAST_WORDS,
    checked_words,
    choose_folds,
    is_fully_tagged,
    sentence_key,
)
from taggers.model import Model, ModelError, Schooling
from taggers.outcomes import Outcome, try_on
from taggers.parallel import side_by_side
from taggers.progress import Progress, ignore, within
from taggers.recipe import DEFAULT, Recipe
from taggers.sentence import Sentence
from taggers.tagged import Tagged
from taggers.tokeniser import Tokeniser
from taggers.usage import Usage
from taggers.word_list import WordList

# To save memory, a larger corpus has its trial after the real training and on a sample of it.
_MOST_WORDS = 400_000


class Trained(NamedTuple):
    model: Model
    scores: Scores | None  # on held-out, fully tagged sentences; None if there are too few
    held_out: dict[str, tuple[int, int]]  # words and tag errors, by a hash of the forms


class _Trial(NamedTuple):
    """What a model made of sentences that it was not trained on."""

    tags: list[str]
    outcome: Outcome


def train(
    sentences: Sequence[Sentence],
    *,
    untagged: Sequence[Sequence[str]] = (),
    word_list: WordList | None = None,
    encoder: str | None = None,
    recipe: Recipe = DEFAULT,
    seed: int = 0,
    progress: Progress = ignore,
) -> Trained:
    """Learn from all that is known in the sentences. The same data and seed give the same model.

    `untagged` holds the forms of sentences like those to be tagged, and `encoder` names a Hugging
    Face model. Trial models, each trained without some sentences, supply the calibration and the
    scores. `progress` gets the share that is done, and may raise to cancel.
    """
    progress(0.0)
    sentences = [s for s in sentences if checked_words(s) or any(s.lemmas)]
    if not any(map(checked_words, sentences)):
        raise ModelError("There is nothing to train on: no word has a checked tag.")
    choice = EncoderChoice.of(encoder) if encoder else None
    if choice:  # Fills the cache for all that follows.
        choice.vectors([s.forms for s in sentences], within(progress, 0, 0.7))
        progress = within(progress, 0.7, 1)
    checked, usage = Checked.of(sentences, word_list), Usage.learn(sentences, untagged, seed)
    folds, keys = choose_folds(sentences), list(map(sentence_key, sentences))
    words, learn = len(checked.labels), partial(train_analyser, recipe=recipe)
    numbers = {key: number for number, key in reversed(list(enumerate(keys)))}

    def trial(fold: dict[str, Sentence], progress: Progress) -> _Trial:
        rest = [s for s, key in zip(sentences, keys, strict=True) if key not in fold]
        rest = rest[:: words // _MOST_WORDS + 1]
        analyser = learn(Checked.of(rest, word_list), usage, choice, seed, progress)
        held_out, all_words = np.array([numbers[key] for key in fold]), np.ones(words, bool)
        return _Trial(
            analyser.tagset.tags, try_on(analyser, checked, held_out, all_words, all_words)
        )

    parts: list[Any] = [partial(learn, checked, usage, choice, seed)]
    parts += [*(partial(trial, fold) for fold in folds), lambda _: Tokeniser.learn(sentences)]
    most = 1 if words > _MOST_WORDS else None
    analyser, *trials, tokeniser = side_by_side(parts, within(progress, 0, 0.99), most)
    calibration = Calibration.fit([trial.outcome for trial in trials])
    scores, held_out = _score_trials(trials, folds, calibration)
    progress(1.0)
    return Trained(Model(analyser, calibration, tokeniser, Schooling.of(checked)), scores, held_out)


def _score_trials(
    trials: list[_Trial], folds: list[dict[str, Sentence]], calibration: Calibration
) -> tuple[Scores | None, dict[str, tuple[int, int]]]:
    by_key = {key: sentence for fold in folds for key, sentence in fold.items()}
    lengths = {key: len(s.forms) for key, s in by_key.items() if is_fully_tagged(s)}
    if sum(lengths.values()) < LEAST_WORDS:
        return None, {}
    sentences = [s if key in lengths else Sentence.untagged(s.forms) for key, s in by_key.items()]
    tagged = Tagged.joined([calibration.apply(x.outcome.analyses, x.tags) for x in trials])
    wrong = compare_tags(tagged.best()[0], sentences)[1].any(axis=1)
    starts = bounds_of([len(sentence.forms) for sentence in sentences])[:-1]
    errors = dict(zip(by_key, np.add.reduceat(wrong, starts, dtype=np.int64).tolist(), strict=True))
    return score(tagged, sentences), {key: (words, errors[key]) for key, words in lengths.items()}


def warm_up() -> None:
    """Compile the inner loops, or load them from disk, so that the first real job need not."""
    sentence = Sentence(["A", "word"], ["DET", "NOUN"], ["a", "word"])
    train([sentence]).model.tag([sentence])
