"""What weighted spot checks say about a tagger."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from taggers.arrays import Floats, Ints

# What is believed of the ratio of errors made to errors predicted before any spot check, as a
# mixture of log-normals (share, mean, spread). On text like the gold data it is close to 1, and a
# few lucky checks should not say otherwise. On other text it can be several times higher.
_PRIOR = ((0.8, 0.0, 0.17), (0.2, 0.5, 0.7))
_LOG_RATIOS = np.linspace(-3, 4.5, 1501)
_SHARES, _MEANS, _SPREADS = np.transpose(_PRIOR)[..., None]
_DENSITIES = _SHARES / _SPREADS * np.exp(-np.square((_LOG_RATIOS - _MEANS) / _SPREADS) / 2)
_LOG_PRIOR = np.log(_DENSITIES.sum(axis=0))
# The truth is no worse than the cautious ratio this often.
CAUTION = 0.8
# One-sided test at the 5% level.
SIGNIFICANT = 1.645
# Keeps the chance of drawing the surest token at a fourteenth of the most doubtful one's. Where
# the text follows other conventions than the gold data, most errors left are among the surest.
DRAW_FLOOR = 0.005


class ErrorRatio(NamedTuple):
    """Errors made for each error that doubt predicts."""

    likely: float
    cautious: float


def draw_weight(doubt: Floats) -> Floats:
    """A token's relative chance of a spot check. The root minimises the estimate's variance."""
    weights: Floats = np.sqrt(doubt + DRAW_FLOOR)
    return weights


def error_ratio(weight: Floats, doubt: Floats, wrong: Floats) -> ErrorRatio:
    """Bayesian estimate from checks [n] weighted by inverse probability.

    Weights are scaled so that the weighted error count has a Poisson count's variance.
    """
    spread = float(np.sum(weight**2 * doubt))
    scale = float(weight @ doubt) / spread if spread else 0.0
    made, predicted = scale * float(weight @ wrong), scale * float(weight @ doubt)
    ratios = np.exp(_LOG_RATIOS)
    scores = _LOG_PRIOR + made * _LOG_RATIOS - predicted * ratios
    belief = np.exp(scores - scores.max())
    shares = np.cumsum(belief) / belief.sum()
    return ErrorRatio(*np.interp([0.5, CAUTION], shares, ratios).tolist())


def makes_more_errors(weight: Floats, new: Floats, old: Floats) -> bool:
    """Paired test on the errors [n] that two taggers made on the same items."""
    difference = weight * (new - old)
    return bool(difference.sum() > SIGNIFICANT * math.sqrt(float(difference @ difference)))


def errors_behind_scores(
    bands: Ints, tokens: Ints, predicted: Floats, checked_bands: Ints, wrong: Floats
) -> tuple[Floats, Floats]:
    """The likely and the cautious number of errors up to each of B bins of uncalibrated doubt.

    Bins lie in `bands` [B], and hold `tokens` [B] with `predicted` [B] errors. Each band's error
    rate rests on its own spot checks [n], because a score may say anything: where Frog is surest,
    it departs from the Dutch treebanks more often than where it is a little unsure.
    """
    count = int(bands.max()) + 1
    claimed = np.bincount(bands, predicted) / np.maximum(np.bincount(bands, tokens), 1)
    # Jeffreys's prior, and the scores count as one more check.
    checks = np.bincount(checked_bands, minlength=count) + 2
    rate = (np.bincount(checked_bands, wrong, count) + 0.5 + claimed) / checks
    below = np.cumsum(tokens * (bands == np.arange(count)[:, None]), axis=1)
    likely, variance = rate @ below, (rate * (1 - rate) / (checks + 1)) @ np.square(below)
    cautious = likely + NormalDist().inv_cdf(CAUTION) * np.sqrt(variance)
    return likely, np.maximum.accumulate(np.minimum(cautious, np.cumsum(tokens)))
