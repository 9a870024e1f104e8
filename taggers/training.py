"""Training a calibrated model."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from taggers.analyser import Analyser, train_analyser
from taggers.arrays import bounds_of
from taggers.calibration import Calibration, Outcome
from taggers.evaluation import Scores, compare_tags, score
from taggers.hashing import Pieces
from taggers.holding_out import (
    LEAST_WORDS,
    checked_words,
    choose_folds,
    is_fully_tagged,
    sentence_key,
)
from taggers.model import Model, ModelError
from taggers.progress import Progress, within
from taggers.sentence import Sentence
from taggers.tagged import Tagged
from taggers.tokeniser import Tokeniser


class Trained(NamedTuple):
    model: Model
    scores: Scores | None  # on held-out, fully tagged sentences; None if there are too few
    held_out: dict[str, tuple[int, int]]  # words and tag errors, by a hash of the forms


class _Trial(NamedTuple):
    """What a model made of sentences that it was not trained on."""

    tags: list[str]
    outcome: Outcome


def train(
    sentences: Sequence[Sentence], *, seed: int = 0, progress: Progress | None = None
) -> Trained:
    """Learn from all that is known in the sentences. The same data and seed give the same model.

    Trial models, each trained without some sentences, supply the calibration and the scores.
    `progress` gets the share that is done, and may raise to cancel.
    """
    report = progress or (lambda done: None)
    report(0.0)
    sentences = [s for s in sentences if checked_words(s) or any(s.lemmas)]
    if not any(map(checked_words, sentences)):
        raise ModelError("There is nothing to train on: no word has a checked tag.")
    folds, keys = choose_folds(sentences), list(map(sentence_key, sentences))
    steps = len(folds) + 1
    analyser = train_analyser(sentences, seed, within(report, 0, 1 / steps))
    trials = []
    for step, fold in enumerate(folds, 1):
        rest = [s for s, key in zip(sentences, keys, strict=True) if key not in fold]
        trial = train_analyser(rest, seed, within(report, step / steps, (step + 1) / steps))
        trials.append(_try(trial, list(fold.values()), analyser.tagset.tags))
    calibration = Calibration.fit([trial.outcome for trial in trials])
    scores, held_out = _score_trials(trials, folds, calibration)
    report(1.0)
    return Trained(Model(analyser, calibration, Tokeniser.learn(sentences)), scores, held_out)


def _try(analyser: Analyser, sentences: list[Sentence], full_tags: list[str]) -> _Trial:
    """Words whose checked tag is partial, and so not in `full_tags`, would hide errors."""
    analyses = analyser.analyse([Sentence.untagged(sentence.forms) for sentence in sentences])
    gold_tags = [tag or "" for sentence in sentences for tag in sentence.tags]
    gold_lemmas = Pieces([lemma or "" for sentence in sentences for lemma in sentence.lemmas])
    tags, full = analyser.tagset.tags, set(full_tags)
    rows = zip(analyses.tags.tolist(), analyses.words.tolist(), strict=True)
    lemma_right = np.zeros((len(analyses.words), 2), bool)
    if lemmas := analyses.lemmas:
        lemma_right = lemmas.hashes == gold_lemmas.whole[analyses.words, None]
        lemma_right &= lemmas.probabilities > 0
    outcome = Outcome(
        analyses,
        has_tag=np.array([tag in full for tag in gold_tags], bool),
        has_lemma=gold_lemmas.lengths > 0,
        tag_right=np.array([tags[tag] == gold_tags[word] for tag, word in rows], bool),
        lemma_right=lemma_right,
    )
    return _Trial(tags, outcome)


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
