"""What the review screen needs of a campaign."""

import numpy as np
from django.db.models import QuerySet

from annotator.accounts.access import Role, manages, role_in
from annotator.accounts.models import User
from annotator.campaigns import practice
from annotator.campaigns.models import Campaign
from annotator.campaigns.naming import Tags
from annotator.campaigns.selection import Text, sampled_ids
from corpora.models import Project, Tag
from corpora.search import QueryError
from taggers.arrays import Ints


def campaigns_of(project: Project, person: User) -> QuerySet[Campaign]:
    """Closed ones too, as a decision may arrive late."""
    return (
        project.campaigns.all()
        if manages(person, project)
        else project.campaigns.filter(people=person)
    )


def needs_practice(campaign: Campaign, person: User) -> bool:
    """Whoever began while there were no examples is not stopped when some turn up."""
    return (
        campaign.open
        and role_in(person, campaign.project) == Role.MINI
        and not campaign.practices.filter(person=person).exclude(finished=None).exists()
        and not campaign.project.decisions.filter(person=person, queue=campaign.queue).exists()
        and bool(practice.examples(campaign, person))
    )


def waiting(campaign: Campaign) -> Ints:
    """The ids of the tokens that are left to inspect, in the order in which they are asked.

    The most doubtful come first, so that a campaign that is cut short has done the most good. A
    sample keeps the order of its draw, so that any part of it is a fair sample too.
    """
    text = Text(campaign.project, wait=False)
    if campaign.is_sample:
        ids = sampled_ids(campaign)
        return ids[np.isin(ids, text.at("id", text.left_in(campaign)))]
    try:
        slots = np.flatnonzero(text.left_in(campaign))
    except QueryError:  # The campaign's page says what is wrong.
        return np.empty(0, np.int64)
    return text.at("id", slots)[np.argsort(~text.at("tag_doubt", slots), kind="stable")]


def allowed_tags(campaign: Campaign) -> list[Tag]:
    """For a mini editor, as the tagset is today."""
    return Tags(campaign.project).allowed(campaign)
