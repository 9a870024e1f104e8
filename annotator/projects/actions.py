from django.db import transaction

from annotator.accounts.models import Membership, User
from annotator.review.actions import flag_rejected
from corpora import ledger
from corpora.models import Project, Tag
from corpora.projects import create_project


@transaction.atomic
def start_project(project: Project, manager: User) -> Project:
    create_project(project).memberships.create(user=manager, role=Membership.Role.MANAGER)
    return project


def accept_tag(tag: Tag) -> None:
    Tag.objects.filter(pk=tag.pk).update(status=Tag.Status.ACCEPTED)


def reject_tag(tag: Tag, manager: User) -> int:
    """Reject a proposal, and flag the tokens that carry it. Returns how many those are."""
    with ledger.writing(tag.project_id):
        proposal = Tag.objects.filter(pk=tag.pk, status=Tag.Status.PROPOSED)
        if not proposal.update(status=Tag.Status.REJECTED):
            return 0
        decisions = tag.project.decisions.filter(tag=tag, token__tag=tag)
        token_ids = list(decisions.values_list("token", flat=True).distinct())
        flag_rejected(tag, token_ids, manager.pk)
    return len(token_ids)
