import numpy as np
import pytest

from annotator.review import spot_checks
from annotator.review.outlook import outlook
from corpora.models import Token
from corpora.training_data import decided_sentences
from tests.building import NOUN, VERB, add_common_text, add_tagged_text


@pytest.fixture
def text(project):
    return add_common_text(project, [{f"w{i}": 0.5, f"x{i}": 0.01} for i in range(300)])


def draw(project, screen, rounds=1):
    rng = np.random.default_rng(0)
    for _ in range(rounds):
        spot_checks.draw_round(project, screen.user, rng)
    return [check.token for check in project.spot_checks.filter(answer=None)]


@pytest.mark.parametrize(("setting", "rounds"), [(2, True), (3, False), (0, False)])
def test_a_labelled_round_comes_after_a_run_of_review(project, text, alice, setting, rounds):
    project.reviews_per_spot_check = setting
    project.save()
    for i in range(10):
        alice.decide(text[f"w{i}"])
    queues = [item["queue"] for item in alice.load()["items"]]
    drawn = project.spot_checks.count()
    assert queues[: drawn + 1] == ["spot"] * drawn + ["review"]
    assert (0 < drawn <= spot_checks.ROUND) is rounds
    alice.load()
    assert project.spot_checks.count() == drawn


def test_a_round_stays_whole_when_the_screen_already_holds_its_sentences(project, alice):
    add_tagged_text(project, [{f"w{i}": 0.5 for i in range(20)}])
    alice.load()
    drawn = {token.pk for token in draw(project, alice, rounds=2)}
    drawn_now = {item["token"] for item in alice.load()["items"] if item["queue"] == "spot"}
    assert drawn_now == drawn


def test_the_recorded_probability_is_the_real_one_and_rises_with_doubt(project, text, alice):
    drawn = draw(project, alice, rounds=20)
    chance = dict(project.spot_checks.values_list("doubt", "probability"))
    assert 0 < chance[100] < chance[5000]
    assert 300 * (chance[100] + chance[5000]) == pytest.approx(1)
    below = sum(token.doubt == 100 for token in drawn) / len(drawn)
    assert below == pytest.approx(300 * chance[100], abs=0.08)


def test_answers_are_never_trained_on(project, text, alice):
    token = draw(project, alice)[0]
    alice.decide(token, VERB, queue="spot")
    assert decided_sentences(project) == []
    neighbour = token.sentence.tokens.exclude(pk=token.pk).get()
    alice.decide(neighbour, NOUN)
    alice.decide(token, NOUN, queue="neighbour")
    (sentence,) = decided_sentences(project)
    assert (sentence.tags[token.position], sentence.lemmas[token.position]) == (None, None)
    assert sentence.tags[neighbour.position] == NOUN


def test_undo_takes_the_answer_back(project, text, alice):
    token = draw(project, alice)[0]
    answer = alice.decide(token, VERB, queue="spot")
    assert outlook(project).spot_checks == 1
    alice.undo(token, answer)
    assert outlook(project).spot_checks == 0
    assert token.form in alice.forms("spot")


def test_errors_among_sure_tokens_lower_the_threshold(project, text, alice):
    project.rule = "target"
    assert outlook(project).to_review == 300
    for token in draw(project, alice, rounds=20):
        if token.doubt == 100:
            alice.decide(token, VERB, queue="spot")
    after = outlook(project)
    assert after.to_review == after.tally.unchecked


def test_a_check_on_a_word_that_was_split_or_flagged_since_no_longer_counts(project, text, alice):
    split, flagged, kept = draw(project, alice)[:3]
    for token in (split, flagged, kept):
        alice.decide(token, queue="spot")
    Token.objects.filter(pk=split.pk).update(state=Token.State.RETIRED)
    alice.send("flag", flagged)
    assert [check.token for check in spot_checks.answered(project)] == [kept]
