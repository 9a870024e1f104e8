import gc
import os

import pytest
from django.test import Client

from annotator.accounts.models import User
from corpora.models import Project
from corpora.projects import create_project
from taggers import holding_out
from tests.building import Screen, add_common_text, member
from tests.support import NO_SHARED

pytest_plugins = ["tests.databases"]
OBJECTS_A_COLLECTION = 20_000  # With Python's 700, collecting takes a thirtieth of the time.


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported stays to the end, so the collector need never search it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(OBJECTS_A_COLLECTION)
        gc.enable()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """In CI a skip is a failure, but for the treebanks, which it cannot install."""
    report = yield
    if report.skipped and os.environ.get("REQUIRE_ALL_TESTS"):
        excused = NO_SHARED in str(report.longrepr) and "browser" not in item.fixturenames
        if not excused:
            report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report


@pytest.fixture
def one_trial(monkeypatch):
    """Calibrate on one trial model, as on a large corpus. Small ones take five, and most time."""
    monkeypatch.setattr(holding_out, "_WORD_BUDGET", 0)


@pytest.fixture
def project(db):
    return create_project(Project(name="Test", second_opinion_share=0))


@pytest.fixture
def tokens(project):
    """Three sentences under a fixed threshold of 0.1, by form. a2, a3 and b1 are above it."""
    doubts = [{"a1": 0.01, "a2": 0.3, "a3": 0.2}, {"b1": 0.6, "b2": 0.1}, {"c1": 0.001}]
    return add_common_text(project, doubts)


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
