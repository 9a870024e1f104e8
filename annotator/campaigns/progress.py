"""How far campaigns are, and what they have found."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from django.db.models import Count, Q

from annotator.campaigns.models import Campaign
from annotator.campaigns.naming import Tags
from annotator.campaigns.selection import Text
from annotator.review.outlook import Outlook
from corpora.models import Decision, Project, Token
from corpora.search import QueryError
from taggers.arrays import Bools, Ints


class Progress(NamedTuple):
    campaign: Campaign
    text: Text
    slots: Ints  # Those that are left.
    problem: str = ""

    @property
    def left(self) -> int:
        return len(self.slots)

    @property
    def is_all_flagged(self) -> bool:
        return bool(self.text.flagged[self.slots].all())

    @property
    def beyond_queue(self) -> Ints:
        """The slots of those that are left and not doubtful."""
        measure, threshold = self.text.doubtful
        return self.slots[self.text.at(measure, self.slots) <= threshold]

    @property
    def size(self) -> int:
        """New uploads and re-tagging can bring more tokens than it started with."""
        return max(self.campaign.size, self.left)

    @property
    def share(self) -> float:
        return 0.0 if self.problem else 1 - self.left / max(self.size, 1)


def progress_of(text: Text, campaign: Campaign) -> Progress:
    try:
        return Progress(campaign, text, np.flatnonzero(text.left_in(campaign)))
    except QueryError as error:
        return Progress(campaign, text, np.empty(0, np.int64), str(error))


def open_campaigns(project: Project, view: Outlook | None = None) -> list[Progress]:
    if not (campaigns := project.campaigns.filter(open=True).order_by("pk")):
        return []
    text = Text(project, view, wait=False)
    return [progress_of(text, campaign) for campaign in campaigns]


def uncovered(text: Text) -> Bools:
    """The unchecked tokens that no open campaign is going to inspect."""
    free = text.unchecked.copy()
    for campaign in text.project.campaigns.filter(open=True):
        free[progress_of(text, campaign).slots] = False
    return free


class Outcome(NamedTuple):
    decided: Counter[int]  # By person id.
    corrected: Counter[int]
    changes: Counter[tuple[int, int]]  # By the machine's tag and today's.
    flagged: int  # and still waiting for a full editor

    @property
    def tokens(self) -> int:
        return self.decided.total()

    @property
    def errors(self) -> int:
        return self.corrected.total()


def outcome(campaign: Campaign, tags: Tags) -> Outcome:
    """A word that was flagged counts for whoever decided it then."""
    handed, flags = campaign.handed.values("token"), campaign.project.flags
    firsts = Decision.objects.filter(
        Q(queue=campaign.queue) | Q(token__in=flags.values("token")),
        token__in=handed,
        token__state=Token.State.DECIDED,
        state_before=Token.State.MACHINE,
        undone_by=None,
    )
    waiting = flags.filter(open=True, token__in=handed).values("token").distinct().count()
    found = Outcome(Counter(), Counter(), Counter(), waiting)
    rows = firsts.values_list("person", "tag_before", "token__tag").annotate(count=Count("pk"))
    for person, before, after, count in rows:
        said, right = tags.today[[before or 0, after or 0]].tolist()
        found.decided[person] += count
        if said and said != right:
            found.corrected[person] += count
            found.changes[said, right] += count
    return found
