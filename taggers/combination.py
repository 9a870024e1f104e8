"""Combining the members' probabilities, and noting where they disagree."""

import math
from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Floats, Ints, bounds_of
from taggers.compiling import compiled
from taggers.member import Options
from taggers.shortlist import shortlist

# Less likely tags are dropped, unless the word was seen with them or they come second.
_LEAST_PROBABILITY = 3e-3
# No member can veto a tag outright.
_FLOOR = 1e-7


class Beliefs(NamedTuple):
    """R likely tags of N words, by word and best first, with uncalibrated probabilities."""

    bounds: Ints  # [N + 1] each word's rows
    words: Ints  # [R]
    tags: Ints  # [R]
    probabilities: Floats  # [R]
    attested: Bools  # [R] whether the form was seen with the tag in training
    by_member: Floats  # [M, N] each member's own probability for the best tag


def combine_members(members: Floats, shares: Floats, options: Options, attested: Bools) -> Beliefs:
    """The mean in log space of the members' probabilities [M, N, C], weighted by `shares` [M]."""
    combined = np.empty(options.candidates.shape, np.float32)
    _multiply(members, shares, options.counts, combined)
    starts = np.arange(len(combined)) * members.shape[2]
    least, flat = np.full(len(starts), _LEAST_PROBABILITY), combined.ravel()
    places, counts = shortlist(starts, starts + options.counts, flat, attested.ravel(), least, 2)
    bounds = bounds_of(counts)
    return Beliefs(
        bounds,
        np.repeat(np.arange(len(counts)), counts),
        options.candidates.ravel()[places].astype(np.int64),
        flat[places].astype(np.float64),
        attested.ravel()[places],
        members.reshape(len(members), -1)[:, places[bounds[:-1]]].astype(np.float64),
    )


@compiled
def _multiply(members: Floats, shares: Floats, counts: Ints, combined: Floats) -> None:
    for i, count in enumerate(counts):
        total = 0.0
        for c in range(count):
            score = np.float32(0)
            for m in range(len(shares) if count > 1 else 0):
                score += shares[m] * math.log(members[m, i, c] + np.float32(_FLOOR))
            combined[i, c] = math.exp(score)
            total += combined[i, c]
        for c in range(count):
            combined[i, c] /= total
