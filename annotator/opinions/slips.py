"""How often people's own decisions are wrong, by the second opinions on them."""

from collections.abc import Sequence
from typing import NamedTuple

from annotator.opinions.models import Question
from corpora.decisions import successors_in
from corpora.models import Project

State = Question.State
# With fewer, one slip would move the estimate by more than most correctors' whole error rate.
ENOUGH = 50
MOST_RECENT = 2000


class Slips(NamedTuple):
    opinions: int
    rate: float


def is_counted(counts: str, in_tag: bool, in_lemma: bool) -> bool:
    """Whether these errors make an analysis wrong under a project's `counts`."""
    return (in_tag and counts != Project.Counts.LEMMAS) or (
        in_lemma and counts != Project.Counts.TAGS
    )


def is_wrong(counts: str, said: Sequence[object], true: Sequence[object]) -> bool:
    """Each is a tag and a lemma. Where the true lemma is unknown, none is wrong."""
    return is_counted(counts, said[0] != true[0], true[1] not in ("", said[1]))


def slips(project: Project) -> Slips | None:
    """A disagreement that awaits its ruling counts as half: leaving it out would flatter."""
    answered = project.questions.filter(
        audit=None, state__in=[State.AGREED, State.DISPUTED, State.RULED]
    )
    columns = ("tag_wrong", "lemma_wrong", "tag", "ruling__tag")
    rows = list(answered.order_by("-pk").values_list(*columns)[:MOST_RECENT])
    if len(rows) < ENOUGH:
        return None
    today, wrong = successors_in(project), 0.0
    for tag, lemma, ours, true in rows:
        merged_since = today.get(ours, ours) == today.get(true, true)
        wrong += 0.5 if tag is None else is_counted(project.counts, tag and not merged_since, lemma)
    return Slips(len(rows), wrong / len(rows))
