"""Training a calibrated model."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from taggers.arrays import bounds_of
from taggers.calibration import Calibration
from taggers.combining import COMBINERS
from taggers.course import Checked
from taggers.encoder import EncoderChoice
from taggers.evaluation import Scores, compare_tags, score
from taggers.holding_out import LEAST_WORDS, checked_words, choose_folds, is_fully_tagged
from taggers.model import Model, ModelError, Schooling
from taggers.progress import Progress, ignore, within
from taggers.recipe import DEFAULT, Recipe
from taggers.school import Fold, School, phases
from taggers.self_training import Lesson, as_it_comes
from taggers.sentence import Sentence, lengths_of
from taggers.tagged import Tagged
from taggers.tokeniser import Tokeniser
from taggers.usage import Usage
from taggers.word_list import WordList


class Trained(NamedTuple):
    model: Model
    scores: Scores | None  # on held-out, fully tagged sentences; None if there are too few
    held_out: dict[str, tuple[int, int]]  # words and tag errors, by a hash of the forms
    lesson: Lesson | None = None  # if the recipe has self-training


def train(
    sentences: Sequence[Sentence],
    *,
    untagged: Sequence[Sequence[str]] = (),
    unchecked: Sequence[Sentence] | None = None,
    word_list: WordList | None = None,
    encoder: str | None = None,
    recipe: Recipe = DEFAULT,
    seed: int = 0,
    progress: Progress = ignore,
) -> Trained:
    """Learn from all that is known in the sentences. The same data and seed give the same model.

    `untagged` holds the forms of sentences like those to be tagged, and `encoder` names a Hugging
    Face model. `unchecked` is the text to self-train on, in the recipe's mix; by default it is
    drawn from `untagged`. Trial models, each trained without some sentences, supply the calibration
    and the scores. `progress` gets the share that is done, and may raise to cancel.
    """
    progress(0.0)
    sentences = [s for s in sentences if checked_words(s) or any(s.lemmas)]
    if not any(map(checked_words, sentences)):
        raise ModelError("There is nothing to train on: no word has a checked tag.")
    choice = EncoderChoice.of(encoder) if encoder and recipe.reads_encoder else None
    if choice:  # Fills the cache for all that follows.
        choice.vectors([s.forms for s in sentences], within(progress, 0, 0.7))
        progress = within(progress, 0.7, 1)
    checked, usage = Checked.of(sentences, word_list), Usage.learn(sentences, untagged, seed)
    unchecked = as_it_comes(untagged, recipe) if unchecked is None else unchecked
    school = School(sentences, checked, usage, choice, recipe, seed)
    folds = choose_folds(sentences, thorough=recipe.combination in COMBINERS)
    first, second = phases(recipe, progress)
    analyser, *trials, tokeniser = school.train(folds, first, lambda _: Tokeniser.learn(sentences))
    analyser, probabilities, lesson = school.finish(analyser, trials, unchecked, second)
    outcomes = [trial.outcome(x) for trial, x in zip(trials, probabilities, strict=True)]
    calibration = Calibration.fit(outcomes)
    tagsets = (trial.analyser.tagset.tags for trial in trials)
    tagged = [calibration.apply(x.analyses, t) for x, t in zip(outcomes, tagsets, strict=True)]
    model = Model(analyser, calibration, tokeniser, Schooling.of(checked))
    progress(1.0)
    return Trained(model, *_score_trials(tagged, folds), lesson)


def _score_trials(
    trials: list[Tagged], folds: list[Fold]
) -> tuple[Scores | None, dict[str, tuple[int, int]]]:
    by_key = {key: sentence for fold in folds for key, sentence in fold.items()}
    lengths = {key: len(s.forms) for key, s in by_key.items() if is_fully_tagged(s)}
    if sum(lengths.values()) < LEAST_WORDS:
        return None, {}
    sentences = [s if key in lengths else Sentence.untagged(s.forms) for key, s in by_key.items()]
    tagged = Tagged.joined(trials)
    wrong = compare_tags(tagged.best()[0], sentences)[1].any(axis=1)
    starts = bounds_of(lengths_of(sentences))[:-1]
    errors = dict(zip(by_key, np.add.reduceat(wrong, starts, dtype=np.int64).tolist(), strict=True))
    return score(tagged, sentences), {key: (words, errors[key]) for key, words in lengths.items()}


def warm_up() -> None:
    """Compile the inner loops, or load them from disk, so that the first real job need not."""
    sentence = Sentence(["A", "word"], ["DET", "NOUN"], ["a", "word"])
    train([sentence]).model.tag([sentence])
