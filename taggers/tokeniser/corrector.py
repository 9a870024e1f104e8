"""A linear model that overrules the answers of rules where gold data shows them to be wrong."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Floats, Ints
from taggers.compiling import compiled
from taggers.hashing import combine
from taggers.model_file import Contents, Stored, damaged
from taggers.tokeniser.storing import restore_integers, store_integers

# A feature is a tuple of columns [R], whose values count together.
Features = list[tuple[Ints | Bools, ...]]

# The kind of question that the rules alone answer.
SETTLED = 0
KINDS = 4096
# Chinese gold of 100,000 words has about half a million features that get a weight.
_SLOT_BITS = 20
_SLOTS = 2**_SLOT_BITS
# Weights are kept in steps of 1/32, which makes their sums exact.
_STEPS = 32
_LARGEST_WEIGHT = 2**15 - 1
# The log odds of the rules' answer before any gold is seen. One counterexample overturns it for
# that case, which shares all its features, and not for cases that share only a few.
_TRUST = 3.0
# Where the rules are right more often than this, asking the model costs more than it gains.
_LEAST_ERROR_SHARE = 0.01
_EPOCHS = 8
_RATE = 0.2
# Added to AdaGrad's sums, so that a small error makes a small step.
_DAMPING = 0.3
# An answer this nearly certain teaches nothing, which leaves its rare features without weight.
_SMALLEST_ERROR = 0.01


class Questions(NamedTuple):
    """Q questions to be answered with yes or no."""

    kinds: Ints  # [Q] below KINDS / 2
    ruled: Bools  # [Q] the rules' answers
    features: Callable[[Ints], Features]  # of the questions with these indexes

    def cases(self) -> Ints:
        """[Q] the kind together with the rules' answer."""
        return 2 * self.kinds.astype(np.int64) + self.ruled

    def slots(self, asked: Ints) -> Ints:
        """[R, F] where the weights of these questions are."""
        features = [(self.cases()[asked],), *self.features(asked)]
        slots = np.empty((len(asked), len(features)), np.int32)
        for salt, columns in enumerate(features):
            slots[:, salt] = combine(salt, *columns) >> np.uint64(64 - _SLOT_BITS)
        return slots


# Questions with their right answers [Q].
Lesson = tuple[Questions, Bools]


class Corrector:
    def __init__(self, contested: Ints, slots: Ints, weights: Ints) -> None:
        """`contested` are the cases that it is asked about; `slots` are sorted."""
        self._stored = contested, slots, weights
        self._contested = np.zeros(KINDS, bool)
        self._contested[contested] = True
        self._weights = np.zeros(_SLOTS if len(contested) else 0, np.int16)
        self._weights[slots] = weights

    @classmethod
    def idle(cls) -> "Corrector":
        """One that leaves every answer to the rules."""
        return cls(*np.zeros((3, 0), np.int64))

    def scores(self, questions: Questions) -> Floats:
        """[Q] the log odds of yes."""
        scores = np.where(questions.ruled, _TRUST, -_TRUST)
        asked = np.flatnonzero(self._contested[questions.cases()])
        if len(asked):
            scores[asked] += self._weights[questions.slots(asked)].sum(axis=1) / _STEPS
        return scores

    def answers(self, questions: Questions) -> Bools:
        return self.scores(questions) > 0

    @classmethod
    def learn(
        cls, lessons: Sequence[Lesson], least_share: float = _LEAST_ERROR_SHARE, belief: float = 1
    ) -> "Corrector":
        """Logistic regression, on the cases of which the rules get over `least_share` wrong.

        The weights are multiplied by `belief`.
        """
        seen, wrong = np.zeros((2, KINDS))
        for questions, right in lessons:
            seen += np.bincount(questions.cases(), minlength=KINDS)
            wrong += np.bincount(questions.cases(), questions.ruled != right, KINDS)
        contested = (wrong > least_share * seen) & (np.arange(KINDS) // 2 != SETTLED)
        rows = [
            (questions.slots(asked), questions.ruled[asked], right[asked])
            for questions, right in lessons
            if len(asked := np.flatnonzero(contested[questions.cases()]))
        ]
        if not rows:
            return cls.idle()
        weights = belief * _fit(*map(np.concatenate, zip(*rows, strict=True)))
        steps = np.clip(np.rint(weights * _STEPS), -_LARGEST_WEIGHT, _LARGEST_WEIGHT).astype(int)
        return cls(np.flatnonzero(contested), np.flatnonzero(steps), steps[steps != 0])

    def contents(self, name: str) -> Contents:
        contested, slots, weights = self._stored
        return {
            f"{name}.case_steps": _steps(contested, KINDS),
            f"{name}.slot_steps": _steps(slots, _SLOTS),
        } | store_integers(f"{name}.weights", weights)

    @classmethod
    def restore(cls, stored: Stored, name: str) -> "Corrector":
        contested = _from_steps(stored, f"{name}.case_steps", KINDS)
        slots = _from_steps(stored, f"{name}.slot_steps", _SLOTS)
        weights = restore_integers(
            stored, f"{name}.weights", len(slots), _LARGEST_WEIGHT + 1, least=-_LARGEST_WEIGHT
        )
        return cls(contested, slots, weights) if len(contested) else cls.idle()


def _steps(values: Ints, end: int) -> Ints:
    """Sorted values as their differences, which compress well, from -1 up to `end`."""
    return np.diff(values, prepend=-1, append=end)


def _from_steps(stored: Stored, name: str, end: int) -> Ints:
    steps = stored.integers(name, end + 2, least=1)
    if steps.sum() != end + 1:
        raise damaged(f"{name} is out of range")
    return np.cumsum(steps[:-1]) - 1


def _fit(slots: Ints, ruled: Bools, right: Bools) -> Floats:
    """The weight of every slot, by AdaGrad."""
    state = np.zeros((_SLOTS, 2), np.float32)
    priors, targets = np.where(ruled, _TRUST, -_TRUST), right.astype(np.float64)
    for epoch in range(_EPOCHS):
        order = np.argsort(combine(epoch, np.arange(len(slots))))
        _descend(slots, priors, targets, order, state)
    return state[:, 0]


@compiled
def _descend(slots: Ints, priors: Floats, targets: Floats, order: Ints, state: Floats) -> None:
    """One epoch. A row of `state` holds a weight and the sum of its squared gradients."""
    for row in order:
        score = priors[row]
        for column in range(slots.shape[1]):
            score += state[slots[row, column], 0]
        error = targets[row] - 1 / (1 + np.exp(-score))
        if abs(error) > _SMALLEST_ERROR:
            for column in range(slots.shape[1]):
                slot = slots[row, column]
                state[slot, 1] += error * error
                state[slot, 0] += _RATE * error / np.sqrt(state[slot, 1] + _DAMPING)
