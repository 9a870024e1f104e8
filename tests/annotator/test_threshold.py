import pytest

from annotator.review.outlook import outlook
from annotator.review.payload import threshold_json
from tests.building import add_common_text, conllu, store, url

SETTINGS = {
    "rule": "fixed",
    "counts": "both",
    "target": 99,
    "fixed_threshold": 0.25,
    "two_tags_threshold": 0.06,
}


@pytest.fixture
def text(project):
    """1,000 tokens whose doubts predict 0.8 + 5 + 10 + 25 errors."""
    doubts = [0.001] * 800 + [0.05] * 100 + [0.2] * 50 + [0.5] * 50
    add_common_text(project, [{f"w{i}": doubt} for i, doubt in enumerate(doubts)])
    project.rule = "target"


@pytest.mark.parametrize(
    ("target", "to_review"), [(0.9, 0), (0.97, 50), (0.99, 100), (0.993, 200), (1, 1000)]
)
def test_the_target_asks_for_the_fewest_tokens_that_cautiously_reach_it(
    project, text, target, to_review
):
    project.target = target
    assert outlook(project).to_review == to_review
    assert outlook(project).accuracy_after >= target


def test_the_estimate_is_more_cautious_than_the_doubts(project, text):
    assert outlook(project).likely_accuracy_now == pytest.approx(1 - 0.0408 * 1.03, abs=5e-4)
    assert outlook(project).accuracy_now == pytest.approx(1 - 0.0408 * 1.26, abs=5e-4)


def test_gold_data_does_not_count_towards_the_target(project, text):
    store(project, conllu("a/a/DET " * 100) * 100, gold=True)
    assert outlook(project).to_review == 100


def test_with_too_little_data_everything_is_shown_and_the_page_says_so(project, text, manager):
    project.model.calibration_words = 200
    project.model.save()
    assert (outlook(project).to_review, outlook(project).accuracy_now) == (1000, None)
    assert "too little gold data" in manager.get(url("threshold", project)).text
    sent = threshold_json(project, outlook(project))["threshold"]
    assert sent["awaits"] == {"checks": 100, "done": 0}
    project.rule = "fixed"
    assert "awaits" not in threshold_json(project, outlook(project))["threshold"]


def test_a_setting_is_previewed_before_it_is_applied(project, tokens, manager, alice):
    preview = manager.post(url("threshold", project), SETTINGS, headers={"HX-Request": "true"})
    assert preview.context["chosen"].to_review == 2
    assert len(alice.forms()) == 3
    manager.post(url("threshold", project), SETTINGS)
    assert alice.forms() == ["b1", "a2"]


@pytest.mark.parametrize(
    "bad",
    [
        {"fixed_threshold": 0.255},
        {"fixed_threshold": 6},
        {"target": 0.99},
        {"target": "nan"},
        {"rule": "x"},
    ],
)
def test_a_setting_that_cannot_be_met_exactly_is_refused(project, tokens, manager, bad):
    assert (
        manager.post(url("threshold", project), SETTINGS | bad).context["form"].errors.keys()
        == bad.keys()
    )
    project.refresh_from_db()
    assert (project.fixed_threshold, project.target) == (0.1, 0.99)
