"""Spot checks come faster while the lack of an estimate is what keeps words in the queue."""

import pytest

from annotator.review.outlook import outlook
from annotator.review.spot_checks import MOST_ROUNDS, rounds_after
from corpora.models import ModelVersion
from tests.building import add_tagged_text


@pytest.fixture
def text(project):
    tokens = add_tagged_text(project, [{f"w{i}": 0.5, f"x{i}": 0.001} for i in range(200)])
    ModelVersion.objects.update(calibration_words=0)
    project.rule = "target"
    project.save()
    project.refresh_from_db()
    return tokens


def test_the_checks_are_spread_over_the_words_that_need_review(project, text, alice):
    assert (outlook(project).to_review, outlook(project).between_rounds) == (400, 10)
    alice.batch([text[f"w{i}"] for i in range(20)], queue="review")
    alice.load()
    assert 5 < project.spot_checks.count() <= 10
    project.reviews_per_spot_check = 0
    assert outlook(project).between_rounds == 0
    project.reviews_per_spot_check, project.rule = 10, "fixed"
    assert outlook(project).between_rounds == 50
    project.rule, project.model.calibration_words = "target", 1000
    assert outlook(project).between_rounds == 50


def test_reviews_beyond_a_round_count_towards_the_next():
    assert [rounds_after(reviews, 12) for reviews in (11, 12, 20, 1000)] == [0, 1, 2, MOST_ROUNDS]
