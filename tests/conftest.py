import pytest
from django.test import Client

from annotator.accounts.models import User
from corpora.models import Project
from corpora.projects import create_project
from tests.building import Screen, add_tagged_text, member


@pytest.fixture
def project(db):
    return create_project(Project(name="Test", second_opinion_share=0))


@pytest.fixture
def tokens(project):
    """Three sentences under a fixed threshold of 0.1, by form. a2, a3 and b1 are above it."""
    doubts = [{"a1": 0.01, "a2": 0.3, "a3": 0.2}, {"b1": 0.6, "b2": 0.1}, {"c1": 0.001}]
    return add_tagged_text(project, doubts)


@pytest.fixture
def alice(project):
    return Screen(project, member(project, "alice"))


@pytest.fixture
def bob(project):
    return Screen(project, member(project, "bob"))


def _signed_in(user):
    client = Client()
    client.force_login(user)
    client.user = user
    return client


@pytest.fixture
def manager(project):
    return _signed_in(member(project, "manager", "manager"))


@pytest.fixture
def admin(db):
    return _signed_in(User.objects.create(username="admin", is_admin=True))
