"""The threshold, and what is expected of the corpus before and after review."""

from dataclasses import dataclass

import numpy as np

from annotator.review import spot_checks
from corpora import ledger
from corpora.models import Project
from corpora.tally import CERTAIN, EDGES, Counts, Tally
from taggers.estimate import ErrorRatio, Floats, error_ratio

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


def _ratios(project: Project, measure: str, doubt: str) -> tuple[ErrorRatio, ErrorRatio, int]:
    """What spot checks say of low and of high doubts, and how many there are."""
    analyses = ("tag_id", "lemma", "token__tag_id", "token__lemma")
    numbers = ("weight", measure, doubt)
    rows = list(spot_checks.answered(project).values_list(*analyses, *numbers))
    wrong = spot_checks.errors(project.counts, rows)
    table = np.array([row[len(analyses) :] for row in rows], float).reshape(-1, len(numbers))
    weights, measures, doubts = table.T
    low, high = (
        error_ratio(weights[part], doubts[part] / CERTAIN, wrong[part])
        for part in (measures <= LOW_DOUBT, measures > LOW_DOUBT)
    )
    return low, high, len(rows)


def edge_of(probability: float) -> int:
    """The highest threshold that can be set without passing this one."""
    return int(np.searchsorted(EDGES, round(probability * CERTAIN), "right")) - 1


def outlook(project: Project) -> Outlook:
    """Follows the settings on `project`, saved or not."""
    tally, doubt = ledger.totals(project.pk), COUNTED_DOUBT[project.counts]
    measure = "rival" if project.rule == Project.Rule.TWO_TAGS else doubt
    tokens, predicted = tally.tokens_by_bin(measure), tally.errors_by_bin(measure, doubt)
    low, high, checks = _ratios(project, measure, doubt)
    likely, cautious = (
        np.minimum(predicted * np.where(EDGES <= LOW_DOUBT, below, above), tokens)
        for below, above in zip(low, high, strict=True)
    )
    errors_below = np.cumsum(cautious)
    calibrated = project.model and project.model.calibration_words >= ENOUGH_CALIBRATION_WORDS
    estimated = bool(calibrated) or checks >= ENOUGH_SPOT_CHECKS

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
