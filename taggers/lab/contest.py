"""Members that are trained once for each fold, and then combined in any number of ways."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from taggers.analyser import Analyser, Chooser
from taggers.arrays import Floats
from taggers.combination import Poll, mean
from taggers.combining import Evidence, best_tags, combined
from taggers.holding_out import choose_folds
from taggers.lab.corpus import Corpus
from taggers.lab.trial import school_for
from taggers.member import Kind
from taggers.model_file import ModelError
from taggers.progress import Progress, within
from taggers.recipe import Recipe
from taggers.sentence import Sentence
from taggers.text import Text


def _timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """This thread's processor time, which members that train beside it do not add to."""
    started = time.thread_time()
    return work(*arguments), time.thread_time() - started


class _TimedMember:
    def __init__(self, kind: Kind, *lesson: Any) -> None:
        self.member, self.training = _timed(kind.train, *lesson)

    def believe(self, *words: Any) -> Any:
        probabilities, self.tagging = _timed(self.member.believe, *words)
        return probabilities


@dataclass(frozen=True)
class _TimedRecipe(Recipe):
    def kinds(self, *, encoder: bool = False) -> list[Kind]:
        timed: Any = _TimedMember
        return [kind._replace(train=partial(timed, kind)) for kind in super().kinds()]


class Result(NamedTuple):
    tags: list[str]
    training_seconds: float  # of the members, in the folds too if a combiner learns from them
    tagging_seconds: float


class Contest:
    def __init__(
        self,
        members: tuple[str, ...],
        corpus: Corpus,
        learn_from: Sequence[Sentence],
        test_on: Sequence[Sentence],
        progress: Progress,
    ) -> None:
        self._all = _TimedRecipe(members, serial=corpus.recipe.serial)
        school = school_for(self._all, corpus, learn_from)
        folds = choose_folds(learn_from, thorough=True)
        self._analyser, *self._trials = school.train(folds, within(progress, 0, 0.95))
        self.held_out_words = sum(int((trial.due > 0).sum()) for trial in self._trials)
        if not self.held_out_words:
            raise ModelError("Too few words are checked to hold some out. Check a few hundred.")
        self._text = Text.of(test_on)
        self._poll, seconds = _timed(self._analyser.poll, self._text)
        self._reading_seconds = seconds - sum(x.tagging for x in self._analyser.members)
        self._crossed: dict[Recipe, float] = {}

    def _numbers(self, recipe: Recipe) -> list[int]:
        return [self._all.members.index(name) for name in recipe.members]

    def _narrowed(self, poll: Poll, recipe: Recipe) -> Poll:
        members, shares = poll.members[self._numbers(recipe)], [x.share for x in recipe.kinds()]
        return poll._replace(members=members, mean=mean(members, shares, poll.options))

    def _evidence(self, recipe: Recipe) -> Evidence:
        polls = [self._narrowed(trial.poll, recipe) for trial in self._trials]
        return Evidence(recipe.combination, polls, [trial.due for trial in self._trials])

    def crossed(self, recipe: Recipe) -> float:
        """The accuracy on the folds, which have nothing of the test text."""
        if recipe not in self._crossed:
            said: list[Floats]
            if recipe.combination == "mean":
                said = [self._narrowed(trial.poll, recipe).mean for trial in self._trials]
            else:
                said = self._evidence(recipe).crossed()
            errors = sum(int(x.wrong(y).sum()) for x, y in zip(self._trials, said, strict=True))
            self._crossed[recipe] = 1 - errors / self.held_out_words
        return self._crossed[recipe]

    def tested(self, recipe: Recipe) -> Result:
        members = [self._analyser.members[number] for number in self._numbers(recipe)]
        training, combiner = sum(member.training for member in members), None
        if recipe.combination != "mean":
            combiner, seconds = _timed(lambda: self._evidence(recipe).fit())
            of_folds = [[x.training for x in trial.analyser.members] for trial in self._trials]
            training += seconds + float(np.sum(of_folds, axis=0)[self._numbers(recipe)].sum())
        if len(members) == 1 and isinstance(members[0].member, Chooser):
            alone: Analyser = self._analyser._replace(members=[members[0].member], recipe=recipe)
            poll, tagging = _timed(alone.poll, self._text)
        else:
            poll = self._narrowed(self._poll, recipe)
            tagging = self._reading_seconds + sum(member.tagging for member in members)
        probabilities, seconds = _timed(combined, poll, combiner)
        return Result(best_tags(poll, probabilities), training, tagging + seconds)
