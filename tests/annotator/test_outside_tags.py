"""Projects that start from another tagger's output."""

from types import SimpleNamespace

import numpy as np
import pytest
from django.core.files.base import ContentFile

from annotator.documents.actions import upload_file
from annotator.jobs.actions import request_job
from annotator.review import spot_checks
from annotator.review.outlook import outlook
from annotator.training import takeover
from annotator.training.actions import hand_to_model
from corpora import candidates, training_data, versions
from corpora.models import Decision, Token
from corpora.outside import second_opinion
from corpora.prediction import Prediction
from taggers.sentence import Sentence
from tests.building import (
    NOUN,
    VERB,
    add_common_text,
    analysis,
    assert_tallies_match_a_recount,
    conllu,
    prediction,
    retag,
    store,
    tag,
    url,
    work,
)
from tests.support import SAMPLE


@pytest.fixture
def scored(project):
    """1,000 words of which the other tagger is all but sure."""
    add_common_text(project, [{f"w{i}": 0.0005 for i in range(1000)}])
    project.uploads.update(keeps_tags=True)
    project.rule, project.target = "target", 0.95
    return project.uploads.get()


def check(project, screen, count, wrong=0):
    """Draw and answer this many more spot checks. Quicker than the screen would."""
    rng, start = np.random.default_rng(0), project.spot_checks.exclude(answer=None).count()
    while project.spot_checks.count() < start + count:
        spot_checks.draw_round(project, screen.user, rng)
    checks = list(project.spot_checks.filter(answer=None).order_by("pk")[:count])
    screen.decide(checks[0].token, queue="spot")
    project.spot_checks.filter(pk__in=[c.pk for c in checks]).update(answer=Decision.objects.last())
    Token.objects.filter(spot_check__in=checks[:wrong]).update(tag=tag(project, VERB))


def test_scores_are_not_believed_until_spot_checks_bear_them_out(project, scored, alice, manager):
    assert (outlook(project).to_review, outlook(project).accuracy_now) == (1000, None)
    assert "cannot be taken at their word" in manager.get(url("dashboard", project)).text
    check(project, alice, 99)
    assert not outlook(project).estimated
    check(project, alice, 1)
    assert outlook(project).to_review == 0
    assert 0.98 < outlook(project).accuracy_now < 0.995


def test_errors_behind_sure_scores_are_found_and_everything_stays_in_view(project, scored, alice):
    check(project, alice, 100, wrong=10)
    seen = outlook(project)
    assert seen.likely_accuracy_now == pytest.approx(0.9, abs=0.01)
    assert seen.accuracy_now < seen.likely_accuracy_now
    assert seen.to_review == seen.tally.unchecked


def test_their_errors_are_not_held_against_the_projects_own_model(project, scored, alice):
    check(project, alice, 100, wrong=50)
    theirs = outlook(project).likely_errors
    store(project, conllu("own " * 1000), "own.conllu")
    made = prediction(project, "own", 0.01)
    retag(project, lambda form: made)
    assert outlook(project).likely_errors - theirs == pytest.approx(10, abs=1)
    assert outlook(project).outside_words == 999


def test_words_picked_out_of_their_sentences_do_not_vouch_for_a_models_doubts():
    whole, picked = Sentence(["a"], [NOUN], [None]), Sentence(["a", "b"], [NOUN, None], [None] * 2)
    model = SimpleNamespace(calibration_words=5000)
    assert versions.calibration_words(model, [whole] * 10, [whole] * 5 + [picked] * 2000) == 15


def test_answers_picked_by_their_scores_do_not_calibrate_the_model(project, scored, alice):
    alice.decide(project.tokens.first())
    assert training_data.answers_in(project, "review") == []
    assert len(training_data.decided_sentences(project)) == 1


@pytest.mark.parametrize(
    ("checks", "theirs", "ours", "wins"),
    [(60, 12, 2, True), (60, 12, 10, False), (60, 2, 12, False), (49, 12, 2, False)],
)
def test_the_model_takes_over_only_when_clearly_better(
    project, scored, alice, manager, monkeypatch, checks, theirs, ours, wins
):
    check(project, alice, checks, wrong=theirs)
    errors = (np.arange(checks)[::-1] < ours).astype(float)  # The latest check comes first.
    monkeypatch.setattr(takeover, "errors_on", lambda *arguments, counts: errors)
    takeover.settle(takeover.compare(project, None), project.model)
    assert project.uploads.get().keeps_tags is not wins
    assert scored.comparison.model_accuracy == pytest.approx(1 - ours / checks)
    assert ("Your model, since version 1" in manager.get(url("start", project)).text) is wins


def test_a_file_whose_own_checks_favour_the_other_tagger_is_left_to_it(
    project, scored, alice, monkeypatch
):
    check(project, alice, 60, wrong=20)
    other = store(project, conllu("good"), "good.conllu")
    project.uploads.update(keeps_tags=True)
    moved = project.spot_checks.exclude(answer=None).latest("pk").token
    Token.objects.filter(pk=moved.pk).update(sentence=other.documents.get().sentences.get())
    errors = (np.arange(60) == 0).astype(float)
    monkeypatch.setattr(takeover, "errors_on", lambda *arguments, counts: errors)
    wins = {contest.upload: contest.model_wins for contest in takeover.compare(project, None)}
    assert wins == {scored: True, other: False}


def test_errors_among_words_that_are_reviewed_by_now_win_the_model_nothing(
    project, scored, alice, monkeypatch
):
    check(project, alice, 90, wrong=30)
    project.spot_checks.filter(token__tag=tag(project, VERB)).update(doubt=5000)
    monkeypatch.setattr(takeover, "errors_on", lambda *arguments, counts: np.zeros(90))
    (contest,) = takeover.compare(project, None)
    assert (contest.spot_checks, contest.outside_accuracy, contest.model_wins) == (60, 1, False)


def test_a_second_opinion_is_the_models_chance_against_the_given_analysis():
    values = {1: NOUN, 2: VERB, 3: "\tNN\t", 4: "\tXX\t"}
    model = Prediction(
        1, "a", candidates.pack([(1, "a", 70), (2, "b", 20)]), 3000, 2900, 2500, 2000
    )

    def about(tag_id, lemma):
        return second_opinion(Prediction(tag_id, lemma, "", 0, 0, 0, 0), model, values)

    assert about(1, "a")[3:] == about(3, "")[3:] == model[3:]
    assert about(2, "b") == (2, "b", "2\tb\t\n1\ta\t70", 8000, 8000, 8000, 7100)
    assert about(4, "a")[3:6] == (10_000, 10_000, 2500)
    assert about(None, "").doubt == 0


@pytest.mark.usefixtures("one_trial")
def test_a_model_doubts_tags_without_scores_and_changes_none_until_asked(project, alice):
    text = conllu("The/the/DET/DT river/river/VERB/VB ././PUNCT/.", "Sure/sure/VERB/VB")
    kept = upload_file(project, "a.conllu", ContentFile(text.encode()), gold=False, keeps_tags=True)
    work()
    assert alice.forms("hand") == ["The", "river", ".", "Sure"]
    the, river, _, sure = project.tokens.order_by("pk")
    Token.objects.filter(pk=sure.pk).update(candidates=f"{sure.tag_id}\tsure\t99")
    given = [analysis(token) for token in (the, river, sure)]

    store(project, (SAMPLE / "gold-river-ferry.conllu").read_bytes(), gold=True)
    work()
    assert [analysis(token) for token in (the, river, sure)] == given
    assert 0 < the.doubt < 5000 < river.doubt
    assert sure.doubt == 0
    project.refresh_from_db()
    drawn = {"drawn_for": alice.user, "probability": 1, "weight": 1}
    said = {name: getattr(river, name) for name in spot_checks.PREDICTED} | {"doubt": 1}
    spot = project.spot_checks.create(token=river, **drawn, **said)
    request_job(project.pk, "tag")
    work()
    spot.refresh_from_db()
    assert (spot.tag, spot.doubt) == (river.tag, river.doubt)

    hand_to_model(kept)
    work()
    spot.refresh_from_db()
    assert analysis(river)[0].startswith("NOUN")
    assert (spot.tag, spot.doubt) == (river.tag, river.doubt)
    assert_tallies_match_a_recount(project)


def test_a_new_model_that_wins_takes_the_file(project, alice, monkeypatch):
    text = conllu("river/river/VERB/VB").encode()
    kept = upload_file(project, "a.conllu", ContentFile(text), gold=False, keeps_tags=True)
    won = takeover.Contest(kept, 60, 0.5, 0.9, model_wins=True)
    monkeypatch.setattr(takeover, "compare", lambda project, model: [won])
    store(project, conllu("lake/lake/NOUN/NN"), gold=True)
    work()
    assert analysis(project.tokens.get(state=0))[0] == NOUN
