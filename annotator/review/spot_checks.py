"""Drawing spot checks and reading their answers."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Max, Min, QuerySet

from annotator.accounts.models import User
from annotator.opinions.slips import is_wrong
from annotator.review.models import Queue, SpotCheck, has_open_flag
from corpora import ledger
from corpora.models import Decision, Project, Token
from corpora.projects import visible_tokens
from corpora.tally import CERTAIN, EDGES, MEASURES, Tally
from taggers.arrays import Floats, Ints
from taggers.estimate import draw_weight

ROUND = 5
# At once. A screen asks for more items only every ten to twenty.
MOST_ROUNDS = 4
# Older ones describe text that has been reviewed since, and add little precision.
MOST_RECENT = 2000
# Counting off a bin of doubt takes a second for each million tokens, so larger ones are tried.
COUNTED_OFF = 2000
# Each finds a token four times in ten.
TRIAL_ROUNDS = 50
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


def reviews_between(project: Project, lacking: int = 0, needed: int = 0) -> int:
    """The doubtful words between two rounds. Zero means that there are no rounds.

    While an estimate is `lacking` some checks, every word is asked. They are paced to be there
    once the words are reviewed that the untested doubts take to be `needed`, and no sooner: no
    model learns from them. How many it takes never depends on their answers, which would bias it.
    """
    usual = ROUND * project.reviews_per_spot_check
    return min(usual, max(ROUND, ROUND * needed // lacking)) if lacking else usual


def rounds_after(reviews: int, between: int) -> int:
    """To the nearest, as a screen asks only now and then, and what is left over is forgotten."""
    return min(round(reviews / between), MOST_ROUNDS) if 0 < between <= reviews else 0


def draw_if_due(project: Project, person: User, between: int) -> None:
    if not between:
        return
    drawn = project.spot_checks.filter(drawn_for=person)
    since = drawn.aggregate(last=Max("drawn", default=project.created))["last"]
    reviews = project.decisions.filter(created__gte=since, person=person, queue=Queue.REVIEW)
    done = reviews.filter(undoes=None)[: MOST_ROUNDS * between].count()
    for _ in range(rounds_after(done, between)):
        draw_round(project, person)


def draws(tally: Tally, rng: np.random.Generator) -> Iterator[Draw]:
    """A round from all unchecked tokens, with a chance that rises with doubt."""
    counts = tally.tokens_by_bin("doubt")
    if counts.any():
        weights = draw_weight(EDGES / CERTAIN)
        chances = weights / (weights @ counts)
        for b in rng.choice(len(EDGES), ROUND, p=chances * counts).tolist():
            yield Draw(b, int(rng.integers(counts[b])), chances[b], 1 / (chances[b] * counts.sum()))


def _by_trial(project: Project, doubts: range, count: int, rng: np.random.Generator) -> int | None:
    """One of the `count` unchecked tokens with these doubts, by trying random ids.

    None where they lie so thinly that counting them off is quicker.
    """
    # In one query, SQLite would scan the table for them.
    first, last = (Token.everything.aggregate(end=end("pk"))["end"] for end in (Min, Max))
    tries = (last - first + 1) // count
    for _ in range(TRIAL_ROUNDS if tries < count else 0):
        ids = rng.integers(first, last + 1, tries // 2 + 1).tolist()
        rows = Token.objects.filter(pk__in=ids).values_list("pk", "project", "state", "doubt")
        unchecked = project.pk, Token.State.MACHINE
        fitting = {row[0] for row in rows if row[1:3] == unchecked and row[3] in doubts}
        if fitting:
            return int(next(pk for pk in ids if pk in fitting))
    return None


def _drawn(project: Project, draw: Draw, count: int, rng: np.random.Generator) -> int | None:
    """A token's id, unless the bin has shrunk since it was counted."""
    low, high = EDGES[draw.bin - 1 : draw.bin + 1].tolist()
    if count > COUNTED_OFF and (pk := _by_trial(project, range(low + 1, high + 1), count, rng)):
        return pk
    in_bin = project.tokens.filter(state=Token.State.MACHINE, doubt__gt=low, doubt__lte=high)
    ids = in_bin.order_by("doubt", "pk").values_list("pk", flat=True)
    return next(iter(ids[draw.place : draw.place + 1]), None)


def draw_round(project: Project, person: User, rng: np.random.Generator | None = None) -> None:
    """It holds the project's lock only to store what it has drawn."""
    tally, rng = ledger.totals(project.pk), rng or np.random.default_rng()
    counts = tally.tokens_by_bin("doubt").tolist()
    drawn = {_drawn(project, x, counts[x.bin], rng) or 0: x for x in list(draws(tally, rng))}
    with ledger.writing(project.pk):
        tokens = visible_tokens(project.pk).select_related("sentence__chunk").in_bulk(drawn)
        checks = [
            SpotCheck(
                project=project,
                token=tokens[pk],
                drawn_for=person,
                probability=draw.probability,
                weight=draw.weight,
                model_id=tokens[pk].sentence.chunk.model_id,
                **{name: getattr(tokens[pk], name) for name in PREDICTED},
            )
            for pk, draw in drawn.items()
            if pk in tokens and tokens[pk].state == Token.State.MACHINE
        ]
        SpotCheck.objects.bulk_create(checks, ignore_conflicts=True)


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
    # Bounded first, or with many flags PostgreSQL would read the token of every one ever drawn.
    newest = project.spot_checks.exclude(answer=None).filter(**conditions).order_by("-pk")
    checks = latest(project).filter(pk__in=newest[: 2 * MOST_RECENT].values("pk"))
    return checks.filter(~has_open_flag("token"))[:MOST_RECENT]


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
    return np.array([is_wrong(counts, row[:2], row[2:4]) for row in analyses], float)
