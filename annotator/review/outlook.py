"""The threshold, and what is expected of the corpus before and after review."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from annotator.review import spot_checks
from corpora import ledger
from corpora.models import Project
from corpora.tally import CERTAIN, EDGES, MEASURES, Counts, Tally
from taggers.arrays import Floats
from taggers.estimate import ErrorRatio, error_ratio

COUNTED_DOUBT: dict[str, str] = {
    Project.Counts.BOTH: "doubt",
    Project.Counts.TAGS: "tag_doubt",
    Project.Counts.LEMMAS: "lemma_doubt",
}
# Spot checks correct the tokens up to here apart from the rest: most errors lie above it, and
# would hide that the tagger is too sure of the tokens that nobody will see.
LOW_DOUBT = 2000
# With less than both of these, doubts have not been tested and no estimate is made.
ENOUGH_CALIBRATION_WORDS = 1000
ENOUGH_SPOT_CHECKS = 100


@dataclass(frozen=True)
class Outlook:
    """Arrays have one item for each of `tally.EDGES`, taken as the threshold."""

    tally: Tally
    # The token column that the threshold applies to.
    measure: str
    edge: int
    tokens_above: Counts
    errors_below: Floats
    likely_errors: float
    spot_checks: int
    estimated: bool

    @property
    def threshold(self) -> int:
        return int(EDGES[self.edge])

    @property
    def words(self) -> int:
        """The text that the target is about: tagged or decided, gold data not counted."""
        return self.tally.unchecked + self.tally.decided

    @property
    def to_review(self) -> int:
        return int(self.tokens_above[self.edge])

    @property
    def errors_left(self) -> float:
        return float(self.errors_below[self.edge])

    def accuracy(self, errors: float) -> float | None:
        return 1 - errors / self.words if self.estimated and self.words else None

    @property
    def accuracy_now(self) -> float | None:
        return self.accuracy(float(self.errors_below[-1]))

    @property
    def likely_accuracy_now(self) -> float | None:
        return self.accuracy(self.likely_errors)

    @property
    def accuracy_after(self) -> float | None:
        return self.accuracy(self.errors_left)


def _ratios(checks: spot_checks.Sample, measure: str, doubt: str) -> Iterator[ErrorRatio]:
    """What spot checks say of low doubts, and of high ones."""
    measures, doubts = (checks.measures[:, MEASURES.index(name)] for name in (measure, doubt))
    for part in (measures <= LOW_DOUBT, measures > LOW_DOUBT):
        yield error_ratio(checks.weights[part], doubts[part] / CERTAIN, checks.wrong[part])


def edge_of(probability: float) -> int:
    """The highest threshold that can be set without passing this one."""
    return int(np.searchsorted(EDGES, round(probability * CERTAIN), "right")) - 1


def outlook(project: Project) -> Outlook:
    """Follows the settings on `project`, saved or not."""
    calibration_words = project.model.calibration_words if project.model else 0
    checks = spot_checks.sample(project)
    return reckon(project, ledger.totals(project.pk), checks, calibration_words)


def reckon(
    project: Project, tally: Tally, sample: spot_checks.Sample, calibration_words: int
) -> Outlook:
    """Reads only the project's settings, and nothing from the database."""
    doubt, checks = COUNTED_DOUBT[project.counts], len(sample.weights)
    measure = "rival" if project.rule == Project.Rule.TWO_TAGS else doubt
    tokens, predicted = tally.tokens_by_bin(measure), tally.errors_by_bin(measure, doubt)
    low, high = _ratios(sample, measure, doubt)
    likely, cautious = (
        np.minimum(predicted * np.where(EDGES <= LOW_DOUBT, below, above), tokens)
        for below, above in zip(low, high, strict=True)
    )
    errors_below = np.cumsum(cautious)
    estimated = calibration_words >= ENOUGH_CALIBRATION_WORDS or checks >= ENOUGH_SPOT_CHECKS

    if project.rule == Project.Rule.FIXED:
        edge = edge_of(project.fixed_threshold)
    elif project.rule == Project.Rule.TWO_TAGS:
        edge = edge_of(project.two_tags_threshold)
    elif estimated:
        allowed = (1 - project.target) * (tally.unchecked + tally.decided)
        edge = max(0, int(np.searchsorted(errors_below, allowed, "right")) - 1)
        edge = min(edge, int(np.flatnonzero(tokens).max(initial=0)))  # Higher ones say the same.
    else:
        edge = 0  # Without an estimate, show everything.
    tokens_above = tokens.sum() - np.cumsum(tokens)
    return Outlook(
        tally, measure, edge, tokens_above, errors_below, likely.sum(), checks, estimated
    )
