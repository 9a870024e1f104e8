import numpy as np
import pytest

from taggers.estimate import draw_weight, error_ratio, errors_behind_scores, makes_more_errors


def spot_check(rng, true_ratio, size):
    """Draw from a text in which only the surest tokens' errors are `true_ratio` times too many."""
    doubt = rng.beta(0.15, 8, 50_000)
    risk = np.where(doubt < 0.02, doubt * true_ratio, doubt)
    chance = draw_weight(doubt) / draw_weight(doubt).sum()
    drawn = rng.choice(len(doubt), size, p=chance)
    wrong = (rng.random(size) < risk[drawn]).astype(float)
    return error_ratio(1 / chance[drawn], doubt[drawn], wrong), risk.sum() / doubt.sum()


def test_without_spot_checks_the_estimate_has_a_margin():
    ratio = error_ratio(*[np.array([])] * 3)
    assert ratio == pytest.approx((1.03, 1.26), abs=0.01)


@pytest.mark.parametrize(
    ("checks", "errors", "least", "most"),
    [(100, 0, 0.9, 1.1), (50, 8, 2.5, 4), (4000, 100, 0.5, 0.65)],
)
def test_a_few_checks_can_raise_the_estimate_but_only_many_lower_it(checks, errors, least, most):
    ratio = error_ratio(np.ones(checks), np.full(checks, 0.05), np.arange(checks) < errors)
    assert least < ratio.cautious < most


def test_weights_undo_the_bias_of_drawing_doubtful_tokens_more_often():
    ratio, truth = spot_check(np.random.default_rng(0), true_ratio=10, size=100_000)
    assert truth > 1.8
    assert ratio.likely == pytest.approx(truth, rel=0.06)


def test_the_cautious_estimate_is_usually_above_the_truth():
    rng = np.random.default_rng(0)
    trials = [spot_check(rng, true_ratio=2, size=500) for _ in range(100)]
    assert sum(ratio.cautious >= truth for ratio, truth in trials) >= 70


@pytest.mark.parametrize(
    ("lost", "won", "worse"), [(12, 2, True), (6, 4, False), (0, 0, False), (2, 12, False)]
)
def test_paired_test(lost, won, worse):
    new = np.array([1.0] * lost + [0.0] * won + [1.0] * 50)
    old = np.array([0.0] * lost + [1.0] * won + [1.0] * 50)
    assert makes_more_errors(np.ones(len(new)), new, old) is worse


def test_errors_behind_scores_are_bounded_four_times_in_five_whatever_the_scores_claim():
    rng, tokens, rates = np.random.default_rng(0), np.array([9000, 1000]), np.array([0.1, 0.02])
    bands, checked = np.arange(2), np.repeat(np.arange(2), 300)
    estimates = np.array(
        [
            errors_behind_scores(bands, tokens, tokens * [0.0001, 0.3], checked, wrong)
            for wrong in rng.random((500, len(checked))) < rates[checked]
        ]
    )
    truth = np.cumsum(tokens * rates)
    assert np.median(estimates[:, 0], axis=0) == pytest.approx(truth, rel=0.05)
    assert (estimates[:, 1] >= truth).mean(axis=0) == pytest.approx(0.8, abs=0.06)
