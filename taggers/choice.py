"""A conditional logit: at most one of a group of options is right, and perhaps none.

R options have D features each, and `groups` [R] says which choice each belongs to. With one
option a group this is logistic regression.
"""

from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Floats, Ints

_LARGEST_SCORE = 30.0
_MOST_STEPS = 50
_SMALLEST_STEP = 1e-3
# Far from the optimum the loss is nearly flat, and a full step would overshoot by far.
_LARGEST_STEP = 2.0


class Fitted(NamedTuple):
    """A Gaussian belief about D weights."""

    weights: Floats  # [D]
    precision: Floats  # [D, D]

    @classmethod
    def near(cls, weights: Floats, stiffness: float) -> "Fitted":
        return cls(weights, stiffness * np.eye(len(weights)))


def _odds(features: Floats, weights: Floats) -> Floats:
    # Not a matrix product, whose rounding depends on how many rows there are.
    scores = np.zeros(len(features))
    for column, weight in zip(features.T, weights, strict=True):
        scores += weight * column
    odds: Floats = np.exp(np.clip(scores, -_LARGEST_SCORE, _LARGEST_SCORE))
    return odds


def probabilities(features: Floats, groups: Ints, weights: Floats) -> Floats:
    """[R] the probability that each option is the right one."""
    odds = _odds(features, weights)
    return odds / (1 + np.bincount(groups, odds)[groups])


def fit(features: Floats, groups: Ints, right: Bools, prior: Fitted) -> Fitted:
    """The belief after seeing which options were `right` [R], by Newton's method."""
    groups = np.unique(groups, return_inverse=True)[1]

    def loss(weights: Floats) -> float:
        odds, moved = _odds(features, weights), weights - prior.weights
        likelihood = np.log(odds[right]).sum() - np.log1p(np.bincount(groups, odds)).sum()
        return float(moved @ prior.precision @ moved / 2 - likelihood)

    weights, precision, lowest = *prior, loss(prior.weights)
    for _ in range(_MOST_STEPS):
        weighted = features * probabilities(features, groups, weights)[:, None]
        means = np.stack([np.bincount(groups, column) for column in weighted.T], axis=1)
        gradient = weighted.sum(axis=0) - features[right].sum(axis=0)
        precision = prior.precision + np.einsum("ri,rj->ij", weighted, features)
        precision -= np.einsum("gi,gj->ij", means, means)
        step = np.linalg.solve(precision, gradient + prior.precision @ (weights - prior.weights))
        step /= max(np.abs(step).max() / _LARGEST_STEP, 1)
        while np.abs(step).max() > _SMALLEST_STEP and (lower := loss(weights - step)) > lowest:
            step /= 2
        if np.abs(step).max() <= _SMALLEST_STEP:
            break
        weights, lowest = weights - step, lower
    return Fitted(weights, precision)
