"""What weighted spot checks say about a tagger."""

import math
from typing import NamedTuple

import numpy as np

from taggers.arrays import Floats

# Before any spot check, doubts count as much as this many errors that they predicted exactly.
# That allows them to be off by half, as they can be on text unlike the gold data.
PRIOR_ERRORS = 4.0
# Standard deviations added for caution: the truth is no worse about four times in five.
CAUTION = 0.84
# One-sided test at the 5% level.
SIGNIFICANT = 1.645
# Keeps the chance of drawing the surest token at about a twentieth of the most doubtful one's.
DRAW_FLOOR = 0.002


class ErrorRatio(NamedTuple):
    """Errors made for each error that doubt predicts."""

    likely: float
    cautious: float


def draw_weight(doubt: Floats) -> Floats:
    """A token's relative chance of a spot check. The root minimises the estimate's variance."""
    weights: Floats = np.sqrt(doubt + DRAW_FLOOR)
    return weights


def error_ratio(weight: Floats, doubt: Floats, wrong: Floats) -> ErrorRatio:
    """Gamma-Poisson estimate from checks [n] weighted by inverse probability.

    Weights are scaled so that the weighted error count has a Poisson count's variance.
    """
    spread = float(np.sum(weight**2 * doubt))
    scale = float(weight @ doubt) / spread if spread else 0.0
    made = PRIOR_ERRORS + scale * float(weight @ wrong)
    predicted = PRIOR_ERRORS + scale * float(weight @ doubt)
    return ErrorRatio(made / predicted, (made + CAUTION * math.sqrt(made)) / predicted)


def makes_more_errors(weight: Floats, new: Floats, old: Floats) -> bool:
    """Paired test on the errors [n] that two taggers made on the same items."""
    difference = weight * (new - old)
    return bool(difference.sum() > SIGNIFICANT * math.sqrt(float(difference @ difference)))
