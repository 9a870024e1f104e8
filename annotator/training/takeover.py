"""Testing whether the project's model should replace another tagger's output."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from django.db.models import F

from annotator.review import spot_checks
from annotator.review.models import SpotCheck
from annotator.review.outlook import BANDS
from annotator.review.rescoring import errors_on
from annotator.starting.models import Comparison
from annotator.training.actions import hand_to_model
from corpora import outside
from corpora.models import ModelVersion, Project, Upload
from corpora.projects import visible_documents
from corpora.tally import EDGES
from taggers.arrays import Floats
from taggers.estimate import makes_more_errors
from taggers.model import Model
from taggers.tags import extends

# The test is repeated for each new model, and on fewer checks one of them would soon be lucky.
ENOUGH_SPOT_CHECKS = 50


class Contest(NamedTuple):
    upload: Upload
    spot_checks: int
    outside_accuracy: float
    model_accuracy: float
    model_wins: bool


def _outside_errors(checks: list[SpotCheck]) -> Floats:
    """A tag that leaves a column open is not wrong for that."""
    analyses = []
    for check in checks:
        said, truth = check.tag, check.token.tag
        said = truth if said and truth and extends(truth.value, said.value) else said
        analyses.append((said, check.lemma, truth, check.token.lemma))
    return spot_checks.errors(Project.Counts.BOTH, analyses)


def _weights(project: Project, uploads: list[Upload], checks: list[SpotCheck]) -> Floats:
    """The checks stand for the words that are still unchecked, which are the surer ones."""
    left = outside.summed(visible_documents(project.pk).filter(upload__in=uploads))
    words = np.bincount(np.searchsorted(BANDS, EDGES), left.tokens_by_bin("doubt"))
    bands = np.searchsorted(BANDS, [check.doubt for check in checks])
    weights = np.array([check.weight for check in checks])
    scaled: Floats = weights * words[bands] / np.bincount(bands, weights)[bands]
    return scaled


def _contests(project: Project, uploads: list[Upload], model: Model) -> list[Contest]:
    drawn = spot_checks.answered(project, **{f"{spot_checks.UPLOAD}__in": uploads})
    checks = list(drawn.select_related("tag", "token__tag").annotate(upload=F(spot_checks.UPLOAD)))
    if not checks or not (weights := _weights(project, uploads, list(checks))).any():
        return []
    # Tags and lemmas are both replaced, so both count, whatever the project's target is about.
    ours = errors_on(project, checks, model, counts=Project.Counts.BOTH)
    theirs, count = _outside_errors(list(checks)), int(np.count_nonzero(weights))
    better = count >= ENOUGH_SPOT_CHECKS and makes_more_errors(weights, theirs, ours)
    accuracies = [1 - float(np.average(side, weights=weights)) for side in (theirs, ours)]
    lead, owners = weights * (theirs - ours), np.array([check.upload for check in checks])
    return [
        Contest(
            upload,
            count,
            accuracies[0],
            accuracies[1],
            better and lead[owners == upload.pk].sum() >= 0,
        )
        for upload in uploads
    ]


def compare(project: Project, model: Model) -> list[Contest]:
    """A paired test on spot checks, from which neither side has learned.

    Files that are read alike are taken to come from one tagger, and share their checks. A file
    whose own checks favour that tagger stays as it is all the same.
    """
    by_tagger = defaultdict(list)
    for upload in project.uploads.filter(keeps_tags=True, state=Upload.State.READY):
        by_tagger[upload.format, upload.options.get("preset")].append(upload)
    return [x for uploads in by_tagger.values() for x in _contests(project, uploads, model)]


def settle(contests: list[Contest], version: ModelVersion) -> None:
    """Note the results, and hand over the files that the model won. Call inside `writing`."""
    for contest in contests:
        result = contest._asdict() | {"version": version}
        if Upload.objects.filter(pk=result.pop("upload").pk, keeps_tags=True).exists():
            Comparison.objects.update_or_create(upload=contest.upload, defaults=result)
            if contest.model_wins:
                hand_to_model(contest.upload)
