"""Cross-validation: analysing every sentence with a model that did not learn from it."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from taggers.analyser import train_analyser
from taggers.arrays import evenly
from taggers.calibration import Calibration
from taggers.course import Checked
from taggers.holding_out import LEAST_WORDS, checked_words, sentence_key
from taggers.outcomes import Outcome, try_on
from taggers.parallel import side_by_side
from taggers.progress import Progress, ignore
from taggers.recipe import Recipe
from taggers.sentence import Sentence
from taggers.tagged import Candidate
from taggers.usage import Usage
from taggers.word_list import WordList

FOLDS = 4
# Neighbouring sentences share names and topics, so each fold gets this many long runs of them.
_RUNS_A_FOLD = 5
# A fold learns from an even sample beyond this, which bounds the time of a run.
_MOST_CHECKED = 40_000
# The CRF alone takes under a third of the time, and is about a point less accurate.
_QUICK = Recipe(("crf",))


def deal(sentences: Sequence[Sentence], folds: int = FOLDS) -> list[int]:
    """Each sentence's fold. One that repeats an earlier one goes with it."""
    sizes = np.array([checked_words(sentence) for sentence in sentences], np.int64)
    runs = (np.cumsum(sizes) - sizes) * folds * _RUNS_A_FOLD // max(sizes.sum(), 1)
    first: dict[str, int] = {}
    keys = map(sentence_key, sentences)
    return [first.setdefault(k, run % folds) for k, run in zip(keys, runs.tolist(), strict=True)]


def sample(sentences: list[Sentence], most: int) -> list[Sentence]:
    """Evenly spread sentences with about so many checked words, or all if there are fewer."""
    count = len(sentences) * most // max(sum(map(checked_words, sentences)), most, 1)
    return evenly(sentences, count)


def cross_validate(
    sentences: Sequence[Sentence],
    *,
    borrowed: Sequence[Sentence] = (),
    word_list: WordList | None = None,
    recipe: Recipe = _QUICK,
    progress: Progress = ignore,
) -> dict[int, list[list[Candidate]]]:
    """By sentence number, each word's analyses, best first. No checked word is given away.

    `borrowed` sentences are only learned from. A fold with too little beside it is left out.
    """
    if sum(map(checked_words, sentences)) < LEAST_WORDS:
        return {}
    folds, checked = np.array(deal(sentences)), Checked.of(sentences, word_list)
    usage, everything = Usage.learn((), (), 0), np.ones(len(checked.labels), bool)

    def trial(fold: int, progress: Progress) -> tuple[int, list[str], Outcome] | None:
        own = [sentences[number] for number in np.flatnonzero(folds != fold).tolist()]
        room = max(_MOST_CHECKED - sum(map(checked_words, own)), 0)
        rest = sample(list(borrowed), room) + sample(own, _MOST_CHECKED)
        if sum(map(checked_words, rest)) < LEAST_WORDS // 2:
            return None
        learned = Checked.of(rest, word_list)
        analyser = train_analyser(learned, usage, None, 0, progress, recipe=recipe)
        outcome = try_on(analyser, checked, np.flatnonzero(folds == fold), everything, everything)
        return fold, analyser.tagset.tags, outcome

    parts = [partial(trial, fold) for fold in np.unique(folds)]
    trials = list(filter(None, side_by_side(parts, progress)))
    calibration = Calibration.fit([outcome for _, _, outcome in trials])
    analyses = {}
    for fold, tags, outcome in trials:
        words = iter(calibration.apply(outcome.analyses, tags).candidates())
        for number in np.flatnonzero(folds == fold).tolist():
            analyses[number] = [next(words) for _ in sentences[number].forms]
    return analyses
