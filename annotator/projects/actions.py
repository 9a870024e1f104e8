from django.db import transaction

from annotator.accounts.models import Membership, User
from corpora.models import Project
from corpora.projects import create_project


@transaction.atomic
def start_project(project: Project, manager: User) -> Project:
    create_project(project).memberships.create(user=manager, role=Membership.Role.MANAGER)
    return project
