"""The threshold, and what is expected of the corpus before and after review."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotator.opinions.slips import Slips, slips
from annotator.recent import recent
from annotator.review import spot_checks
from corpora import ledger, outside
from corpora.models import Project
from corpora.tally import CERTAIN, EDGES, MEASURES, Counts, Tally
from taggers.arrays import Floats
from taggers.estimate import ErrorRatio, error_ratio, errors_behind_scores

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
# Another tagger's error rate is estimated apart in each band of doubt that these divide.
BANDS = np.array([10, 100, 500, LOW_DOUBT])
# By now there are so many spot checks and second opinions that the last few change nothing.
MANY_DECIDED = 10_000


class Outside(NamedTuple):
    """The part of a project's tally that is another tagger's output, and its spot checks."""

    tally: Tally
    sample: spot_checks.Sample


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
    # Unchecked words with a doubt that carry another tagger's analysis.
    outside_words: int
    # Without them, people's decisions are taken to be right.
    slips: Slips | None = None
    # Doubtful words, between two rounds of spot checks.
    between_rounds: int = 0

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

    def accuracy(self, errors: float, to_decide: int = 0) -> float | None:
        """With these errors of the machine, and those of people."""
        errors += self.slips.rate * (self.tally.decided + to_decide) if self.slips else 0
        return 1 - errors / self.words if self.estimated and self.words else None

    @property
    def accuracy_now(self) -> float | None:
        return self.accuracy(float(self.errors_below[-1]))

    @property
    def likely_accuracy_now(self) -> float | None:
        return self.accuracy(self.likely_errors)

    @property
    def accuracy_after(self) -> float | None:
        return self.accuracy(self.errors_left, self.to_review)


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
    tally = ledger.totals(project.pk)
    kept = outside.tally(project, tally)

    def evidence() -> tuple[list[spot_checks.Sample], Slips | None]:
        sides = (False, True) if kept else (None,)
        return [spot_checks.sample(project, outside=side) for side in sides], slips(project)

    name = f"evidence/{project.model_id}/{project.counts}/{bool(kept)}"
    samples, slipped = recent(project, name, evidence, lambda _: tally.decided > MANY_DECIDED)
    others = Outside(kept, samples[1]) if kept else None
    return reckon(project, tally, samples[0], calibration_words, others, slipped)


def _model_errors(
    tally: Tally, sample: spot_checks.Sample, measure: str, doubt: str
) -> Iterator[Floats]:
    """The likely and the cautious errors up to each edge: the doubts, corrected by spot checks."""
    tokens, predicted = tally.tokens_by_bin(measure), tally.errors_by_bin(measure, doubt)
    for low, high in zip(*_ratios(sample, measure, doubt), strict=True):
        yield np.cumsum(np.minimum(predicted * np.where(EDGES <= LOW_DOUBT, low, high), tokens))


def _outside_errors(part: Outside, measure: str, doubt: str) -> tuple[Floats, Floats]:
    tally, checks = part
    return errors_behind_scores(
        np.searchsorted(BANDS, EDGES),
        tally.tokens_by_bin(measure),
        tally.errors_by_bin(measure, doubt),
        np.searchsorted(BANDS, checks.measures[:, MEASURES.index(measure)]),
        checks.wrong,
    )


def _edge_for(allowed: float, by_machine: Floats, by_people: Floats) -> int:
    """The highest edge that leaves no more errors than allowed.

    Where people's slips put that out of reach, review goes on while it removes more errors than it
    makes. Slips never make it stop sooner.
    """
    alone = max(0, int(np.searchsorted(by_machine, allowed, "right")) - 1)
    errors = (by_machine + by_people)[: alone + 1]
    return int(np.flatnonzero(errors <= max(allowed, errors.min()))[-1])


def reckon(
    project: Project,
    tally: Tally,
    sample: spot_checks.Sample,
    calibration_words: int,
    kept: Outside | None = None,
    slipped: Slips | None = None,
) -> Outlook:
    """Reads only the project's settings, and nothing from the database."""
    doubt, checks = COUNTED_DOUBT[project.counts], len(sample.weights)
    measure = "rival" if project.rule == Project.Rule.TWO_TAGS else doubt
    own, tokens = tally - kept.tally if kept else tally, tally.tokens_by_bin(measure)
    likely, errors_below = _model_errors(own, sample, measure, doubt)
    lacking = max(0, ENOUGH_SPOT_CHECKS - checks) * (calibration_words < ENOUGH_CALIBRATION_WORDS)
    if kept:
        more = _outside_errors(kept, measure, doubt)
        likely, errors_below = likely + more[0], errors_below + more[1]
        checks += len(kept.sample.weights)
        theirs = (ENOUGH_SPOT_CHECKS - checks) * bool(kept.tally.unchecked)
        lacking = max(theirs, lacking * bool(own.unchecked))

    tokens_above, between = tokens.sum() - np.cumsum(tokens), spot_checks.reviews_between(project)
    if project.rule == Project.Rule.FIXED:
        edge = edge_of(project.fixed_threshold)
    elif project.rule == Project.Rule.TWO_TAGS:
        edge = edge_of(project.two_tags_threshold)
    else:
        allowed = (1 - project.target) * (tally.unchecked + tally.decided)
        rate = slipped.rate if slipped else 0.0
        edge = _edge_for(allowed, errors_below, rate * (tally.decided + tokens_above))
        edge = min(edge, int(np.flatnonzero(tokens).max(initial=0)))  # Higher ones say the same.
        edge = min(edge, len(EDGES) - 2)  # A word whose tag was split must always be asked.
        if lacking:  # Without an estimate, show everything.
            edge, between = (
                0,
                spot_checks.reviews_between(project, lacking, int(tokens_above[edge])),
            )
    outside_words = tally.unchecked - own.unchecked
    errors = errors_below, float(likely[-1])
    rest = *errors, checks, not lacking, outside_words, slipped, between
    return Outlook(tally, measure, edge, tokens_above, *rest)
