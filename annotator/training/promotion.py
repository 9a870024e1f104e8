"""Deciding whether a new model replaces the one in use."""

from collections.abc import Mapping, Sequence

import numpy as np

from corpora.models import ModelVersion
from taggers.arrays import Floats
from taggers.estimate import makes_more_errors

Verdict = ModelVersion.Verdict
PROMOTED = (Verdict.FIRST, Verdict.VERIFIED, Verdict.UNVERIFIED)
# With fewer, two models seldom disagree on enough spot checks for a test to show anything.
ENOUGH_SPOT_CHECKS = 100
# Gold is often another kind of text, so it may only veto a model with this many times the errors.
GROSS_REGRESSION = 1.25

HeldOut = Mapping[str, Sequence[int]]


def _grossly_worse(new: HeldOut, old: HeldOut) -> bool:
    shared = new.keys() & old.keys()
    after, before = (np.array([side[key][1] for key in shared], float) for side in (new, old))
    gross = after.sum() > GROSS_REGRESSION * before.sum()
    return bool(gross) and makes_more_errors(np.ones(len(shared)), after, before)


def judge(
    weights: Floats, errors: tuple[Floats, Floats], held_out: tuple[HeldOut, HeldOut]
) -> Verdict:
    """Each pair is (new, old). `weights` and `errors` have one item a spot check."""
    if makes_more_errors(weights, *errors):
        return Verdict.WORSE
    if len(weights) >= ENOUGH_SPOT_CHECKS:
        return Verdict.VERIFIED
    return Verdict.VETOED if _grossly_worse(*held_out) else Verdict.UNVERIFIED
