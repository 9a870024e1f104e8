"""Keeping what campaigns have in writing on the right tags. What they keep by id follows anyway."""

import regex

from annotator.campaigns.models import LONGEST_NAME
from annotator.campaigns.naming import Tags
from annotator.tagsets.blacklist import Moves
from annotator.tagsets.plans import Plan
from corpora.tagset import label

# Only where a suggested name or guideline has a tag: in people's prose, `A` or `,` may be no tag.
_NAMED = (
    r"(?m)(?<=^|^All | against |^Watch for | that should be | tagged )"
    r"\L<names>(?=$| against |: | that should be |\.\r?$)"
)


def follow(plan: Plan) -> None:
    """Call before the tags are changed."""
    if not (plan.touched and (campaigns := plan.project.campaigns.all())):
        return
    moves, short = Moves(plan), Tags(plan.project).short
    names = {
        old: label(new) for tag, new in plan.moves.items() for old in (tag.label, short(tag.pk))
    }

    def renamed(text: str) -> str:
        return regex.sub(_NAMED, lambda old: names[old[0]], text, names=names) if names else text

    for campaign in campaigns:
        query = campaign.query and moves.query(campaign.query)
        name = query if campaign.name == campaign.query else renamed(campaign.name)
        campaign.name, campaign.query = name[:LONGEST_NAME], query
        campaign.guideline = renamed(campaign.guideline)
        campaign.save(update_fields=["name", "query", "guideline"])
