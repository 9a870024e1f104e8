"""How often people's own decisions are wrong, by the second opinions on them."""

from typing import NamedTuple

from annotator.opinions.agreement import successors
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
    columns = ("tag_wrong", "lemma_wrong", "tag", "ruling__tag")
    rows = list(answered.order_by("-pk").values_list(*columns)[:MOST_RECENT])
    if len(rows) < ENOUGH:
        return None
    tags, lemmas = project.counts != Project.Counts.LEMMAS, project.counts != Project.Counts.TAGS
    today, wrong = successors(project), 0.0
    for tag, lemma, ours, true in rows:
        merged_since = today.get(ours, ours) == today.get(true, true)
        counts = (tags and tag and not merged_since) or (lemmas and lemma)
        wrong += 0.5 if tag is None else bool(counts)
    return Slips(len(rows), wrong / len(rows))
