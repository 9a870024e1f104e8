"""A person at one of a project's queues, and what they may do there."""

from dataclasses import dataclass
from functools import cached_property

from django.core.exceptions import PermissionDenied

from annotator.accounts.access import Role, role_in
from annotator.accounts.models import User
from annotator.campaigns import work
from annotator.campaigns.models import Campaign
from annotator.opinions.waiting import ADJUDICATING, BLIND
from annotator.review.models import Queue
from corpora.decisions import STANDING
from corpora.models import Project, Tag, Token
from corpora.refusal import Refused

CAMPAIGN = "campaign-"


@dataclass(frozen=True)
class Seat:
    project: Project
    person: User
    queue: str  # A `Queue`, a campaign's queue, or a place outside the review screen.

    @cached_property
    def role(self) -> str | None:
        return role_in(self.person, self.project)

    @property
    def is_mini(self) -> bool:
        return self.role == Role.MINI

    @property
    def adjudicates(self) -> bool:
        return self.role in ADJUDICATING

    @property
    def is_blind(self) -> bool:
        return self.queue in BLIND

    @cached_property
    def campaign(self) -> Campaign | None:
        if not self.queue.startswith(CAMPAIGN):
            return None
        own = work.campaigns_of(self.project, self.person)
        return own.filter(pk=self.queue.removeprefix(CAMPAIGN)).first()

    @cached_property
    def tags(self) -> list[Tag] | None:
        """Those that the person can choose among, unless it is all of them."""
        if not self.is_mini:
            return None
        return work.allowed_tags(self.campaign) if self.campaign else []

    def check_open(self) -> None:
        """Before items are handed out."""
        if self.queue.startswith(CAMPAIGN) and self.campaign is None:
            raise PermissionDenied("You are not among this campaign's people.")
        if self.is_mini and self.campaign is None:
            raise PermissionDenied("A mini editor works only in their campaigns.")
        if self.queue == Queue.DISPUTES and not self.adjudicates:
            raise PermissionDenied("Only adjudicators and managers settle disagreements.")

    def check_handed(self, token: Token) -> None:
        if self.is_mini and not (
            self.campaign and self.campaign.handed.filter(token=token).exists()
        ):
            raise Refused("A mini editor works only on the words of their campaigns.")

    def check_choice(self, token: Token, tag: Tag | None) -> None:
        """A mini editor keeps to the campaign's tags and overrules nobody. Call in `writing`."""
        if self.tags is None:
            return
        if tag is None or (tag.successor or tag) not in self.tags:
            raise Refused("This tag is not one of the campaign's. Flag the word instead.")
        last = token.decisions.filter(STANDING).order_by("token_version").last()
        if last and last.person_id != self.person.pk:
            raise Refused(f"{last.person} has decided this word meanwhile.")
