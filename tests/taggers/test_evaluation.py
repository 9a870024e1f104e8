import dataclasses
import json

import pytest

from taggers.evaluation import Scores, evaluate, tag_is_right
from taggers.training import train
from tests.taggers.synthetic import sentence


@pytest.fixture(scope="module")
def model():
    return train([sentence("dogs/N++Plur/dog bark/V++Pres/bark")] * 5).model


@pytest.mark.parametrize(
    ("predicted", "gold", "right"),
    [
        ("N\tPlur", "N\tPlur", True),
        ("N\tPlur", "N\tSing", False),
        ("N\tPlur", "N\t", True),
        ("N\t", "N\tPlur", True),
        ("N\tPlur", "N\t_", False),
        ("N\tPlur", "V\t", False),
    ],
)
def test_only_fields_that_both_tags_fill_are_compared(predicted, gold, right):
    assert tag_is_right(predicted, gold) is right


def test_counts_each_kind_of_error(model):
    gold = [
        sentence("dogs/N+NNS+Sing/dog bark/V+VB+Pres/barking"),
        sentence("hogs/N++/hog bark"),
        sentence("dogs//dog bark/N++"),
    ]
    scores = evaluate(model, gold)
    assert (scores.words, scores.tag_errors, scores.errors) == (5, 2, 3)
    assert (scores.tags, scores.lemmas, scores.analyses) == pytest.approx((2 / 4, 3 / 4, 2 / 5))
    assert (scores.known_tags, scores.unknown_tags) == pytest.approx((1 / 3, 1))
    assert scores.field_accuracy == [3 / 4, None, 1 / 2]
    assert 0 < scores.expected_tag_errors < scores.expected_errors < 5
    assert Scores(**json.loads(json.dumps(dataclasses.asdict(scores)))) == scores


def test_the_gold_tags_are_not_shown_to_the_model(model):
    assert evaluate(model, [sentence("dogs/V++Pres bark/N++Plur")]).tags == 0


@pytest.mark.parametrize("gold", [[], [sentence("dogs bark")]])
def test_nothing_to_measure_gives_none(model, gold):
    scores = evaluate(model, gold)
    assert (scores.words, scores.tags, scores.lemmas, scores.analyses) == (0, None, None, None)
    assert (scores.errors, scores.expected_errors) == (0, 0)
