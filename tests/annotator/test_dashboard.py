from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.dashboard import history
from annotator.tasks import tick
from tests.building import VERB, add_tagged_text, url


@pytest.fixture
def text(project):
    return add_tagged_text(project, [{f"w{i}": 0.5, f"x{i}": 0.01} for i in range(112)])


@pytest.fixture
def worked(text, alice, bob):
    """Twelve standing decisions of two seconds each, and 100 tokens left."""
    tick()
    for i in range(12):
        (bob if i < 2 else alice).decide(text[f"w{i}"], *[VERB] * (i % 2))
    alice.undo(text["w20"], alice.decide(text["w20"]))


def test_progress_by_person_and_document(project, worked, manager):
    context = manager.get(url("dashboard", project)).context
    people = [
        (p["person__username"], p["decisions"], p["corrected"], p["per_hour"])
        for p in context["people"]
    ]
    assert people == [("alice", 10, 5, 1800), ("bob", 2, 1, 1800)]
    assert [(row.document.tally.decided, row.to_review) for row in context["documents"]] == [
        (12, 100)
    ]


def test_charts_carry_their_numbers(project, worked, manager):
    context = manager.get(url("dashboard", project)).context
    assert [row[1] for row in context["queue_chart"].table] == ["Tokens to review", "112", "100"]
    assert sum(int(row[1]) for row in context["hourly_chart"].table[1:]) == 12


def test_time_to_finish_counts_the_spot_checks_to_come(project, worked):
    pace = history.pace(project, 100)
    assert (pace.work_left, pace.finish) == (timedelta(seconds=220), None)
    project.decisions.update(created=timezone.now() - timedelta(days=6))
    assert (history.pace(project, 100).finish - timezone.now()).days in (54, 55)


def test_an_empty_project_says_what_to_do_next(project, manager):
    for page in ("dashboard", "documents", "models", "tagset", "review-empty"):
        assert "gold data" in manager.get(url(page, project)).text, page
