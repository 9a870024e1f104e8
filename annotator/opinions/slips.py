"""How often people's own decisions are wrong, by the second opinions on them."""

from typing import NamedTuple

from annotator.opinions.models import Question
from corpora.models import Project

State = Question.State
# With fewer, one slip would move the estimate by more than most correctors' whole error rate.
ENOUGH = 50
MOST_RECENT = 2000


class Slips(NamedTuple):
    opinions: int
    rate: float


def slips(project: Project) -> Slips | None:
    """A disagreement that awaits its ruling counts as half: leaving it out would flatter."""
    answered = project.questions.filter(
        audit=None, state__in=[State.AGREED, State.DISPUTED, State.RULED]
    )
    rows = list(answered.order_by("-pk").values_list("tag_wrong", "lemma_wrong")[:MOST_RECENT])
    if len(rows) < ENOUGH:
        return None
    tags, lemmas = project.counts != Project.Counts.LEMMAS, project.counts != Project.Counts.TAGS
    wrong = sum(
        0.5 if tag is None else bool((tags and tag) or (lemmas and lemma)) for tag, lemma in rows
    )
    return Slips(len(rows), wrong / len(rows))
