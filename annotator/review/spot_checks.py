"""Drawing spot checks and reading their answers."""

from typing import Any

import numpy as np
from django.db.models import Max, QuerySet

from annotator.accounts.models import User
from annotator.review.models import Queue, SpotCheck
from corpora import ledger
from corpora.models import Decision, Project, Token
from corpora.tally import CERTAIN, EDGES, MEASURES
from taggers.estimate import Floats, draw_weight

ROUND = 5
# Older ones describe text that has been reviewed since, and add little precision.
MOST_RECENT = 2000
PREDICTED = ("tag_id", "lemma", *MEASURES)


def round_is_due(project: Project, person: User) -> bool:
    if not project.reviews_per_spot_check:
        return False
    drawn = project.spot_checks.filter(drawn_for=person)
    since = drawn.aggregate(last=Max("drawn", default=project.created))["last"]
    reviews = project.decisions.filter(created__gte=since, person=person, queue=Queue.REVIEW)
    return reviews.filter(undoes=None).count() >= ROUND * project.reviews_per_spot_check


def draw_round(project: Project, person: User, rng: np.random.Generator | None = None) -> None:
    """Draw from all unchecked tokens, with a chance that rises with doubt. Call in `writing`."""
    rng = rng or np.random.default_rng()
    counts = ledger.totals(project.pk).tokens_by_bin("doubt")
    if not counts.any():
        return
    weights = draw_weight(EDGES / CERTAIN)
    chances = weights / (weights @ counts)
    unchecked = project.tokens.filter(state=Token.State.MACHINE).order_by("doubt", "pk")
    for b in rng.choice(len(EDGES), ROUND, p=chances * counts):
        in_bin = unchecked.filter(doubt__gt=int(EDGES[b - 1]), doubt__lte=int(EDGES[b]))
        token = Token.objects.get(
            pk=in_bin.values_list("pk", flat=True)[int(rng.integers(counts[b]))]
        )
        drawn: dict[str, Any] = {
            "project": project,
            "drawn_for": person,
            "probability": chances[b],
            "weight": 1 / (chances[b] * counts.sum()),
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


def answered(project: Project) -> QuerySet[SpotCheck]:
    return project.spot_checks.exclude(answer=None).order_by("-pk")[:MOST_RECENT]


def errors(counts: str, analyses: list[tuple[Any, ...]]) -> Floats:
    """1 for each wrong row of (predicted tag, predicted lemma, true tag, true lemma), else 0."""
    tags_count, lemmas_count = counts != Project.Counts.LEMMAS, counts != Project.Counts.TAGS
    wrong = [
        (tags_count and tag != true_tag) or (lemmas_count and true_lemma not in ("", lemma))
        for tag, lemma, true_tag, true_lemma, *_ in analyses
    ]
    return np.array(wrong, float)
