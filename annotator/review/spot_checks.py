"""Drawing spot checks and reading their answers."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Max, QuerySet

from annotator.accounts.models import User
from annotator.review.models import Queue, SpotCheck
from corpora import ledger
from corpora.models import Decision, Project, Token
from corpora.tally import CERTAIN, EDGES, MEASURES, Tally
from taggers.arrays import Floats, Ints
from taggers.estimate import draw_weight

ROUND = 5
# Older ones describe text that has been reviewed since, and add little precision.
MOST_RECENT = 2000
PREDICTED = ("tag_id", "lemma", *MEASURES)
UPLOAD = "token__sentence__document__upload"


class Draw(NamedTuple):
    bin: int  # of the doubt
    place: int  # among the unchecked tokens of that bin
    probability: float
    weight: float


class Sample(NamedTuple):
    """Answered spot checks, with what the model in use, or another tagger, says of them."""

    weights: Floats
    measures: Ints  # [checks, MEASURES]
    wrong: Floats


def round_is_due(project: Project, person: User) -> bool:
    if not project.reviews_per_spot_check:
        return False
    drawn = project.spot_checks.filter(drawn_for=person)
    since = drawn.aggregate(last=Max("drawn", default=project.created))["last"]
    reviews = project.decisions.filter(created__gte=since, person=person, queue=Queue.REVIEW)
    return reviews.filter(undoes=None).count() >= ROUND * project.reviews_per_spot_check


def draws(tally: Tally, rng: np.random.Generator) -> Iterator[Draw]:
    """A round from all unchecked tokens, with a chance that rises with doubt."""
    counts = tally.tokens_by_bin("doubt")
    if counts.any():
        weights = draw_weight(EDGES / CERTAIN)
        chances = weights / (weights @ counts)
        for b in rng.choice(len(EDGES), ROUND, p=chances * counts).tolist():
            yield Draw(b, int(rng.integers(counts[b])), chances[b], 1 / (chances[b] * counts.sum()))


def draw_round(project: Project, person: User, rng: np.random.Generator | None = None) -> None:
    """Call in `writing`."""
    unchecked = project.tokens.filter(state=Token.State.MACHINE).order_by("doubt", "pk")
    for b, place, chance, weight in draws(
        ledger.totals(project.pk), rng or np.random.default_rng()
    ):
        in_bin = unchecked.filter(doubt__gt=int(EDGES[b - 1]), doubt__lte=int(EDGES[b]))
        token = Token.objects.get(pk=in_bin.values_list("pk", flat=True)[place])
        drawn: dict[str, Any] = {
            "project": project,
            "drawn_for": person,
            "probability": chance,
            "weight": weight,
            "model_id": token.sentence.chunk.model_id,
        }
        predicted = {name: getattr(token, name) for name in PREDICTED}
        SpotCheck.objects.get_or_create(token=token, defaults=drawn | predicted)


def after_decision(decision: Decision) -> None:
    """Any decision on a drawn token is its answer; leaving some out would bias the sample."""
    checks = SpotCheck.objects.filter(token=decision.token)
    if decision.undoes_id:
        checks.filter(answer=decision.undoes_id).update(answer=None)
    elif checks.filter(answer=None).update(answer=decision):
        Token.objects.filter(pk=decision.token_id).update(withheld=True)


def latest(project: Project) -> QuerySet[SpotCheck]:
    """Newest first, without words that have been split or joined since."""
    return project.spot_checks.filter(token__state__lt=Token.State.RETIRED).order_by("-pk")


def answered(project: Project, **conditions: object) -> QuerySet[SpotCheck]:
    """An answer that a flag calls into question, as after its tag was split, is left out."""
    questioned = project.flags.filter(open=True).values("token")
    checks = latest(project).exclude(answer=None).exclude(token__in=questioned)
    return checks.filter(**conditions)[:MOST_RECENT]


def sample(project: Project, *, outside: bool | None = None) -> Sample:
    """All of them, or only those on or off the files that keep another tagger's tags."""
    analyses = ("tag_id", "lemma", "token__tag_id", "token__lemma")
    checks = answered(project, **({} if outside is None else {f"{UPLOAD}__keeps_tags": outside}))
    rows = list(checks.values_list(*analyses, "weight", *MEASURES))
    weights = np.array([row[len(analyses)] for row in rows], float)
    measures = np.array([row[-len(MEASURES) :] for row in rows], int).reshape(-1, len(MEASURES))
    return Sample(weights, measures, errors(project.counts, rows))


def errors(counts: str, analyses: list[tuple[Any, ...]]) -> Floats:
    """1 for each wrong row of (predicted tag, predicted lemma, true tag, true lemma), else 0."""
    tags_count, lemmas_count = counts != Project.Counts.LEMMAS, counts != Project.Counts.TAGS
    wrong = [
        (tags_count and tag != true_tag) or (lemmas_count and true_lemma not in ("", lemma))
        for tag, lemma, true_tag, true_lemma, *_ in analyses
    ]
    return np.array(wrong, float)
