"""The open campaigns as the dashboard counts them."""

from datetime import timedelta
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from annotator.campaigns.progress import open_campaigns
from annotator.dashboard.models import Summary
from annotator.review.outlook import Outlook
from corpora.models import Project, Token

# Campaigns are searches, which first catch up with everyone's decisions. Above this many words
# that takes too long for a page, which then shows what the scheduler has found.
LARGE = 100_000
OLDEST = timedelta(minutes=2)


class Counted(NamedTuple):
    pk: int
    name: str
    size: int
    left: int
    share: float
    problem: str
    # Of those left, the ones that wait in no queue and in no earlier campaign.
    only_here: int


def counted(project: Project, view: Outlook, findings: QuerySet[Token]) -> list[Counted]:
    if not (campaigns := open_campaigns(project, view)):
        return []
    flagged = project.flags.filter(open=True).values_list("token", flat=True)
    taken, rows = campaigns[0].text.among([*findings.values_list("pk", flat=True), *flagged]), []
    for each in campaigns:
        own = (slots := each.beyond_queue)[~taken[slots]]
        taken[own] = True
        figures = each.size, each.left, each.share, each.problem, len(own)
        rows.append(Counted(each.campaign.pk, each.campaign.name, *figures))
    return rows


def kept(project: Project, view: Outlook) -> list[Counted] | None:
    """None if they must be counted now."""
    if view.tally.words <= LARGE:
        return None
    recent = Summary.objects.filter(project=project, taken__gt=timezone.now() - OLDEST)
    rows = list(map(Counted._make, recent.values_list("campaigns", flat=True).first() or []))
    today = project.campaigns.filter(open=True).values_list("pk", "name")
    return rows if {row[:2] for row in rows} == set(today) else None
