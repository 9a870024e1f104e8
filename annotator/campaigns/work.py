"""What the review screen needs of a campaign."""

from django.db.models import QuerySet

from annotator.accounts.access import manages
from annotator.accounts.models import User
from annotator.campaigns.models import Campaign
from annotator.review.outlook import outlook
from corpora import search
from corpora.models import Project, Tag, Token
from corpora.tagset import IN_USE
from taggers.arrays import Ints


def campaigns_of(project: Project, person: User) -> QuerySet[Campaign]:
    """Closed ones too, as a decision may arrive late."""
    return (
        project.campaigns.all()
        if manages(person, project)
        else project.campaigns.filter(people=person)
    )


def needs_practice(campaign: Campaign, person: User) -> bool:
    return False


def waiting(campaign: Campaign) -> Ints:
    """The ids of the tokens that are left to inspect, in the order in which they are asked."""
    view = outlook(campaign.project)
    found = search.search(campaign.project, campaign.query, doubtful=(view.measure, view.threshold))
    return found.targets("id").compress(found.targets("state") == Token.State.MACHINE)


def allowed_tags(campaign: Campaign) -> list[Tag]:
    """For a mini editor, as the tagset is today."""
    today = {tag.successor or tag for tag in campaign.tags.select_related("successor")}
    return sorted((tag for tag in today if tag.status in IN_USE), key=lambda tag: tag.value)
