"""How large a sample must be, and how long judging it takes."""

from copy import copy
from datetime import timedelta
from typing import NamedTuple

from django.db.models import Avg, Count

from annotator.opinions.models import Judgement
from annotator.review.outlook import outlook
from corpora.models import Project
from taggers.sampling import size_for

# Cautious error rates, for where nothing has been measured: of a tagger, and of people.
MACHINE_PRIOR, PEOPLE_PRIOR = 0.1, 0.02
# About a week of judging. All its questions are written in one transaction.
MOST_WORDS = 20_000
# The time for a blind judgement, until the project has enough of its own.
GUESSED_MILLISECONDS = 8000
TIMED_JUDGEMENTS = range(20, 500)


class Expectation(NamedTuple):
    words: int
    rate: float  # Of words with a wrong tag or lemma.
    estimated: bool  # Or else a cautious guess.
    to_review: int
    unscored: int

    def size(self, margin: float) -> int:
        return size_for(margin, self.rate, self.words) if self.words else 0


def expectation(project: Project, *, with_gold: bool) -> Expectation:
    both = copy(project)
    both.counts = Project.Counts.BOTH
    view = outlook(both)
    tally = view.tally
    gold = tally.gold * with_gold
    errors = view.errors_below[-1] if view.estimated else MACHINE_PRIOR * tally.unchecked
    errors += tally.untagged  # Of which nothing is known.
    errors += (view.slips.rate if view.slips else PEOPLE_PRIOR) * tally.decided
    errors += PEOPLE_PRIOR * gold
    words = tally.words - tally.gold + gold
    rate = float(errors / max(words, 1))
    return Expectation(words, rate, view.estimated, outlook(project).to_review, tally.untagged)


def working_time(project: Project, size: int, rate: float) -> timedelta:
    """The rulings included: one for each error, and as many again for judges' slips."""
    timed = Judgement.objects.filter(question__project=project, milliseconds__gt=0)
    latest = timed.order_by("-pk")[: TIMED_JUDGEMENTS.stop]
    pace = latest.aggregate(count=Count("pk"), each=Avg("milliseconds"))
    each = pace["each"] if pace["count"] >= TIMED_JUDGEMENTS.start else GUESSED_MILLISECONDS
    return timedelta(milliseconds=each * size * (1 + min(2 * rate, 1)))
