import numpy as np
import pytest

from taggers import choice
from taggers.choice import Fitted
from taggers.evaluation import evaluate
from taggers.training import train
from tests.taggers.synthetic import Language, untagged


def test_doubt_predicts_errors_high_and_low(noisy_trained, noisy_text):
    tagged = noisy_trained.model.tag(untagged(noisy_text))
    gold = np.array([tag for s in noisy_text for tag in s.tags])
    wrong, doubt = gold != tagged.best()[0], tagged.tag_doubt
    assert doubt.sum() == pytest.approx(wrong.sum(), rel=0.15)
    assert doubt[doubt < 0.1].sum() == pytest.approx(wrong[doubt < 0.1].sum(), rel=0.4)


def test_runners_up_are_right_as_often_as_they_claim(noisy_trained, noisy_text):
    tagged = noisy_trained.model.tag(untagged(noisy_text))
    gold = [pair for s in noisy_text for pair in zip(s.tags, s.lemmas, strict=True)]
    seconds = [(c[1], pair) for c, pair in zip(tagged.candidates(), gold, strict=True) if c[1:]]
    right = sum(second[:2] == pair for second, pair in seconds)
    assert sum(second.probability for second, _ in seconds) == pytest.approx(right, rel=0.2)
    assert tagged.rival.sum() == pytest.approx(right, rel=0.2)


@pytest.mark.parametrize("count", [1, 3, 10])
def test_without_held_out_data_doubt_errs_on_the_high_side(noisy_language, noisy_text, count):
    model = train(noisy_language.sentences(count)).model
    scores = evaluate(model, noisy_text)
    assert model.calibration_words == 0
    assert scores.expected_errors >= scores.errors


def test_partial_tags_do_not_count_as_calibration():
    full = Language().sentences(40)
    partial = [
        s._replace(tags=[f"{tag[0]}\t" for tag in s.tags]) for s in Language().sentences(40, seed=1)
    ]
    trained = train(full + partial)
    assert (trained.model.calibration_words, trained.scores.words) == (360, 720)


def test_a_choice_model_recovers_its_weights():
    random, truth = np.random.default_rng(0), np.array([1.0, -2.0])
    features, groups = random.normal(size=(30_000, 2)), np.arange(30_000) // 3
    upper = choice.probabilities(features, groups, truth).reshape(-1, 3).cumsum(axis=1)
    drawn = (random.random((10_000, 1)) > upper).sum(axis=1, keepdims=True)
    right = (drawn == np.arange(3)).ravel()
    fitted = choice.fit(features, groups, right, Fitted.near(np.array([-9.0, 9.0]), 0.1))
    assert fitted.weights == pytest.approx(truth, abs=0.08)


def test_a_choice_model_without_data_keeps_its_prior():
    nothing = np.zeros((0, 2)), np.zeros(0, int), np.zeros(0, bool)
    assert choice.fit(*nothing, Fitted.near(np.array([1.0, 2.0]), 1)).weights.tolist() == [1, 2]
