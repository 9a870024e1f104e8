"""Training an analyser by a recipe, with the trials that its combiner and its pupil rest on."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from taggers.analyser import Analyser, train_analyser
from taggers.arrays import Floats
from taggers.combining import COMBINERS, Evidence
from taggers.course import Checked
from taggers.encoder import EncoderChoice
from taggers.estimate import makes_more_errors
from taggers.holding_out import choose_folds, sentence_key
from taggers.outcomes import Trial
from taggers.parallel import side_by_side
from taggers.progress import Progress, within
from taggers.recipe import Recipe
from taggers.self_training import Lesson, train_pupil
from taggers.sentence import Sentence, word_count
from taggers.usage import Usage

# To save memory, a larger corpus has its trial after the real training and on a sample of it.
_MOST_WORDS = 400_000

Fold = dict[str, Sentence]


class Finished(NamedTuple):
    analyser: Analyser
    # For each trial, [N, C] by members, combiner and pupil that all lacked the word's answer.
    held_out: list[Floats]
    lesson: Lesson | None


class School(NamedTuple):
    sentences: Sequence[Sentence]
    checked: Checked  # of those
    usage: Usage
    encoder: EncoderChoice | None
    recipe: Recipe
    seed: int

    def _learn(self, checked: Checked, progress: Progress) -> Analyser:
        settings = self.usage, self.encoder, self.seed
        return train_analyser(checked, *settings, progress, recipe=self.recipe)

    def _trial(self, keys: list[str], fold: Fold, progress: Progress) -> Trial:
        rest = [s for s, key in zip(self.sentences, keys, strict=True) if key not in fold]
        rest = rest[:: len(self.checked.labels) // _MOST_WORDS + 1]
        analyser = self._learn(Checked.of(rest, self.checked.word_list), progress)
        numbers = {key: number for number, key in reversed(list(enumerate(keys)))}
        return Trial.of(analyser, self.checked, np.array([numbers[key] for key in fold]))

    def train(
        self, folds: Sequence[Fold], progress: Progress, *others: Callable[[Progress], Any]
    ) -> list[Any]:
        """An analyser of everything, a trial for each fold, and the results of `others`."""
        keys = list(map(sentence_key, self.sentences)) if folds else []
        trials = [partial(self._trial, keys, fold) for fold in folds]
        parts: list[Any] = [partial(self._learn, self.checked), *trials, *others]
        return side_by_side(parts, progress, 1 if len(self.checked.labels) > _MOST_WORDS else None)

    def finish(
        self,
        analyser: Analyser,
        trials: Sequence[Trial],
        unchecked: Sequence[Sentence],
        progress: Progress,
    ) -> Finished:
        """Give the analyser its combiner, and a pupil if one taught on `unchecked` shows a gain."""
        held_out = [trial.poll.mean for trial in trials]
        if trials and self.recipe.combination in COMBINERS:
            polls, due = [x.poll for x in trials], [x.due for x in trials]
            evidence = Evidence(self.recipe.combination, polls, due)
            analyser, held_out = analyser._replace(combiner=evidence.fit()), evidence.crossed()
        if not self.recipe.self_training:
            return Finished(analyser, held_out, None)
        unchecked = self._without_checked(unchecked)
        words, counted = word_count(unchecked), sum(int((x.due > 0).sum()) for x in trials)
        if not words or not counted:
            return Finished(analyser, held_out, Lesson(words, None, kept=False))
        share = len(trials) / (len(trials) + 1)
        parts = [partial(self._advised, unchecked, *x) for x in zip(trials, held_out, strict=True)]
        advised = side_by_side(parts, within(progress, 0, share))
        before, after = (
            np.concatenate(list(map(Trial.wrong, trials, x))).astype(float)
            for x in (held_out, advised)
        )
        if kept := makes_more_errors(np.ones(len(before)), before, after):
            pupil = train_pupil(analyser, unchecked, self.seed, within(progress, share, 1))
            analyser, held_out = analyser._replace(pupil=pupil), advised
        return Finished(
            analyser, held_out, Lesson(words, float((before - after).sum() / counted), kept)
        )

    def analyser(self, unchecked: Sequence[Sentence], progress: Progress) -> Analyser:
        """Both steps, with only the trials that the recipe needs, since nothing is calibrated."""
        first, second = phases(self.recipe, progress)
        thorough = self.recipe.combination in COMBINERS
        needed = thorough or self.recipe.self_training
        folds = choose_folds(self.sentences, thorough=thorough) if needed else []
        analyser, *trials = self.train(folds, first)
        return self.finish(analyser, trials, unchecked, second).analyser

    def _without_checked(self, unchecked: Sequence[Sentence]) -> list[Sentence]:
        """No pupil meets a held-out sentence, or learns a machine's tag for a checked word."""
        own = {tuple(sentence.forms) for sentence in self.sentences}
        return [sentence for sentence in unchecked if tuple(sentence.forms) not in own]

    def _advised(
        self, unchecked: Sequence[Sentence], trial: Trial, held_out: Floats, progress: Progress
    ) -> Floats:
        pupil = train_pupil(trial.analyser, unchecked, self.seed, progress)
        return trial.analyser._replace(pupil=pupil).advised(trial.poll, held_out)


def phases(recipe: Recipe, progress: Progress) -> tuple[Progress, Progress]:
    """For `School.train` and for `School.finish`."""
    between = 0.4 if recipe.self_training else 0.99
    return within(progress, 0, between), within(progress, between, 0.99)
