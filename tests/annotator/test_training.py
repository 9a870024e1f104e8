from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from annotator.review import spot_checks
from annotator.review.outlook import outlook
from annotator.review.queues import Queues
from annotator.tasks import tick
from annotator.training import tasks
from annotator.training.promotion import judge
from corpora.models import Tag, Token
from corpora.versions import decided_sentences
from taggers.sentence import Sentence
from taggers.training import train
from tests.building import (
    VERB,
    add_sample,
    analysis,
    assert_tallies_match_a_recount,
    conllu,
    store,
    upload,
    url,
    work,
)


@pytest.fixture
def retrain(project, admin):
    def retrain():
        admin.post(url("retrain", project))
        work()
        project.refresh_from_db()
        return project.versions.latest("number")

    return retrain


def test_a_batch_of_gold_gives_one_model_that_tags_the_waiting_text(project):
    add_sample(project)
    assert project.versions.get() == project.model
    assert project.model.scores["tags"] > 0.75
    assert not project.tokens.filter(tag=None).exists()
    assert 0 < outlook(project).to_review < outlook(project).words
    assert_tallies_match_a_recount(project)


def test_only_checked_words_with_accepted_tags_are_trained_on(project, tokens, alice):
    Tag.objects.create(project=project, value="X\tX\t", status=Tag.Status.PROPOSED)
    alice.decide(tokens["a2"], VERB, "be")
    alice.decide(tokens["a3"], "X\tX\t")
    alice.undo(tokens["b1"], alice.decide(tokens["b1"]))
    assert decided_sentences(project) == [
        Sentence(["a1", "a2", "a3"], [None, VERB, None], [None, "be", "a3"])
    ]


def test_corrections_teach_the_next_model_and_rollback_undoes_that(project, alice, admin, retrain):
    upload(project, "We saw the zorbs near the river.\n\n" * 12, "new.txt")
    add_sample(project)
    *taught, untouched = project.tokens.filter(form="zorbs").order_by("pk")[:7]
    guess, doubt = analysis(untouched), untouched.doubt
    for token in taught:
        alice.decide(token, "PROPN\tNNP\t", "Zorbs")
    waiting = Queues(project).tokens("review").filter(form="zorbs").count()

    assert retrain() == project.model
    assert (project.model.number, project.model.decided_words) == (2, 6)
    assert analysis(untouched) == ("PROPN\tNNP\t", "Zorbs", "MACHINE")
    assert (waiting, Queues(project).tokens("review").filter(form="zorbs").count()) == (6, 0)

    admin.post(url("use-version", project, 1))
    work()
    assert (analysis(untouched), untouched.doubt) == (guess, pytest.approx(doubt, abs=5))
    assert analysis(taught[0]) == ("PROPN\tNNP\t", "Zorbs", "DECIDED")
    assert_tallies_match_a_recount(project)


def test_a_token_undone_after_a_retrain_gets_the_new_models_analysis(project, alice, retrain):
    upload(project, "We saw the zorbs near the river.\n\n" * 12, "new.txt")
    add_sample(project)
    tokens = list(project.tokens.filter(form="zorbs"))
    decisions = [alice.decide(token, "PROPN\tNNP\t", "Zorbs") for token in tokens]
    retrain()
    alice.undo(tokens[0], decisions[0])
    work()
    assert analysis(tokens[0]) == ("PROPN\tNNP\t", "Zorbs", "MACHINE")


def answer_spot_checks(project, screen, rounds):
    rng = np.random.default_rng(0)
    for _ in range(rounds):
        spot_checks.draw_round(project, screen.user, rng)
    for check in project.spot_checks.all():
        screen.decide(check.token, check.tag.value, check.lemma, queue="spot")


@pytest.mark.parametrize(("rounds", "verdict"), [(6, "worse"), (0, "vetoed")])
def test_a_worse_model_is_kept_but_not_promoted(
    project, alice, retrain, monkeypatch, rounds, verdict
):
    def train_on_shuffled_tags(sentences, **options):
        rng = np.random.default_rng(0)
        return train([s._replace(tags=rng.permutation(s.tags).tolist()) for s in sentences])

    add_sample(project)
    answer_spot_checks(project, alice, rounds)
    tagged = list(project.tokens.order_by("pk").values_list("tag", "doubt"))
    monkeypatch.setattr(tasks, "train", train_on_shuffled_tags)
    assert retrain().verdict == verdict
    assert project.model.number == 1
    assert list(project.tokens.order_by("pk").values_list("tag", "doubt")) == tagged


def test_spot_checks_come_to_speak_of_the_promoted_model(project, alice, retrain):
    add_sample(project)
    answer_spot_checks(project, alice, 2)
    version = retrain()
    assert (version.verdict, version.spot_check_accuracy) == ("unverified", 1)
    assert set(project.spot_checks.values_list("model", flat=True)) == {version.pk}


@pytest.mark.parametrize(
    ("checks", "errors", "verdict"),
    [(100, 2, "verified"), (99, 2, "vetoed"), (99, 1.2, "unverified")],
)
def test_gold_vetoes_only_a_gross_regression_and_only_without_spot_checks(checks, errors, verdict):
    new, old = ({str(i): (20, n) for i in range(100)} for n in (errors, 1))
    assert judge(np.ones(checks), (np.zeros(checks),) * 2, (new, old)) == verdict


@pytest.mark.parametrize(
    ("decisions", "hours", "settings", "runs"),
    [
        (2, 1, (3, 24), False),
        (3, 1, (3, 24), True),
        (1, 25, (3, 24), True),
        (0, 25, (3, 24), False),
        (3, 25, (0, 0), False),
    ],
)
def test_retraining_starts_after_enough_decisions_or_on_schedule(
    project, tokens, alice, decisions, hours, settings, runs
):
    project.retrain_decisions, project.retrain_hours = settings
    project.save()
    project.jobs.create(kind="train", state="done", created=timezone.now() - timedelta(hours=hours))
    for token in list(tokens.values())[:decisions]:
        alice.decide(token)
    tick()
    assert project.jobs.filter(kind="train", state="queued").exists() is runs


def test_training_without_gold_fails_with_its_cause(project, admin):
    admin.post(url("retrain", project))
    work()
    assert "nothing to train on" in admin.get(url("dashboard", project)).text


def test_gold_without_lemmas_gives_a_project_without_lemmas(project, alice):
    store(project, conllu("cats/_/NOUN sleep/_/VERB"), gold=True)
    store(project, "cats sleep", "a.txt")
    work()
    tagged = project.tokens.filter(state=Token.State.MACHINE).order_by("pk")
    assert [analysis(token)[:2] for token in tagged] == [("NOUN\t\t", ""), ("VERB\t\t", "")]
    assert alice.load()["lemmas"] is False
