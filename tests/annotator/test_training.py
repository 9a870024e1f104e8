from datetime import timedelta
from uuid import uuid4

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from annotator.jobs.actions import request_job
from annotator.projects.forms import SettingsForm
from annotator.review import spot_checks
from annotator.review.outlook import outlook
from annotator.review.queues import Queues
from annotator.tasks import tick
from annotator.training.promotion import judge
from corpora import training_data, versions
from corpora.models import Tag, Token
from corpora.pretagging import stale_chunks
from corpora.training_data import decided_sentences
from taggers import updating
from taggers.sentence import Sentence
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
from tests.support import SAMPLE
from tests.tiny_encoder import make_encoder, needs_encoder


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

    train = updating.train
    add_sample(project)
    answer_spot_checks(project, alice, rounds)
    tagged = list(project.tokens.order_by("pk").values_list("tag", "doubt"))
    monkeypatch.setattr(updating, "train", train_on_shuffled_tags)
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
    ("decisions", "hours", "settings", "quick"),
    [
        (2, 1, (3, 24), []),
        (3, 1, (3, 24), [True]),
        (1, 25, (3, 24), [False]),
        (3, 25, (3, 24), [False]),
        (0, 25, (3, 24), []),
        (3, 25, (0, 0), []),
    ],
)
def test_retraining_starts_after_enough_decisions_or_on_schedule(
    project, tokens, alice, decisions, hours, settings, quick
):
    project.retrain_decisions, project.retrain_hours = settings
    project.save()
    project.jobs.create(kind="train", state="done", created=timezone.now() - timedelta(hours=hours))
    for token in list(tokens.values())[:decisions]:
        alice.decide(token)
    tick()
    assert [job.quick for job in project.jobs.filter(kind="train", state="queued")] == quick


def test_updates_do_not_put_off_the_scheduled_training(project, tokens, alice):
    project.jobs.create(kind="train", state="done", created=timezone.now() - timedelta(hours=25))
    alice.decide(tokens["a2"])
    project.jobs.create(kind="train", state="done", quick=True)
    tick()
    assert not project.jobs.get(kind="train", state="queued").quick


def test_a_project_that_only_ever_had_updates_is_trained_afresh_on_schedule(project, tokens, alice):
    yesterday = timezone.now() - timedelta(hours=25)
    project.jobs.create(kind="train", state="done", quick=True, created=yesterday)
    alice.decide(tokens["a2"])
    tick()
    assert not project.jobs.get(kind="train", state="queued").quick


def test_batches_count_as_work_but_say_nothing_of_pace(project, tokens, alice, manager):
    alice.decide(tokens["a1"])
    alice.decide(tokens["a2"], VERB)
    batch = project.batches.create(person=alice.user, client_id=uuid4())
    project.decisions.filter(token=tokens["a2"]).update(batch=batch, how="batch", milliseconds=1)
    (row,) = manager.get(url("dashboard", project)).context["people"].rows
    assert (row.decisions, row.changed, row.per_hour) == (2, 1, 1800)


def test_asking_for_a_full_training_overrules_a_waiting_update(project, admin):
    request_job(project.pk, "train", quick=True)
    admin.post(url("retrain", project))
    request_job(project.pk, "train", quick=True)
    assert not project.jobs.get().quick


def update(project):
    request_job(project.pk, "train", quick=True)
    work()
    project.refresh_from_db()
    return project.model


def test_an_update_lets_like_cases_leave_the_queue(project, alice, manager):
    upload(project, "We saw the zorbs near the river.\n\n" * 30, "new.txt")
    add_sample(project)
    first, zorbs = project.model, Queues(project).tokens("review").filter(form="zorbs")
    assert zorbs.count() == 30
    for token in zorbs[:3]:
        alice.decide(token, "PROPN\tNNP\t", "Zorbs")
    assert update(project).base == first
    assert update(project).base == first
    assert {analysis(t)[:2] for t in project.tokens.filter(form="zorbs")} == {
        ("PROPN\tNNP\t", "Zorbs")
    }
    assert not Queues(project).tokens("review").filter(form="zorbs").exists()
    assert "Update of 1" in manager.get(url("models", project)).text


def test_only_standing_answers_from_the_review_queue_calibrate(project, tokens, alice):
    alice.decide(tokens["a1"], VERB, queue="neighbour")
    alice.decide(tokens["a2"], VERB)
    alice.decide(tokens["a3"], VERB)
    alice.decide(tokens["a3"], queue="findings")
    alice.undo(tokens["b1"], alice.decide(tokens["b1"]))
    tags = [
        tag for sentence in training_data.answers_in(project, "review") for tag in sentence.tags
    ]
    assert (tags[:3], any(tags[3:])) == ([None, VERB, None], False)


def test_a_rollback_during_an_update_stands(project, admin, monkeypatch):
    add_sample(project)
    update(project)
    real, starts = updating.update, []

    def interrupted(model, *arguments, **options):
        starts.append(model)
        admin.post(url("use-version", project, 1))
        return real(model, *arguments, **options)

    monkeypatch.setattr(updating, "update", interrupted)
    assert update(project).number == 3
    assert [model.calibration.caution for model in starts] == [0.91, 0.95]  # updated, and not


def test_only_the_latest_updates_keep_their_files(
    project, admin, monkeypatch, django_capture_on_commit_callbacks
):
    monkeypatch.setattr(versions, "UPDATES_KEPT", 1)
    monkeypatch.setattr("annotator.jobs.actions.wake", lambda queue: None)
    add_sample(project)
    with django_capture_on_commit_callbacks(execute=True):
        files = [version.file.name for version in (project.model, *map(update, [project] * 3))]
    assert list(map(default_storage.exists, files)) == [True, False, True, True]
    assert admin.post(url("use-version", project, 2)).status_code == 404


@pytest.mark.usefixtures("one_trial")
def test_text_that_came_after_the_model_is_learned_at_the_next_update(project):
    for path in sorted(SAMPLE.glob("gold-*"))[:1]:
        store(project, path.read_bytes(), gold=True)
    work()
    store(project, "We saw the zorbs.", "new.txt")
    version = update(project)
    assert (version.base, versions.load_model(version).analyser.usage.words) == (None, 5)


def test_a_lost_model_file_does_not_stop_training(project):
    add_sample(project)
    project.model.file.storage.delete(project.model.file.name)
    versions._load.cache_clear()
    assert (update(project).number, project.model.base) == (2, None)


def set_encoder(client, project, name):
    values = {field: getattr(project, field) for field in SettingsForm.Meta.fields}
    response = client.post(url("settings", project), values | {"encoder": name})
    work()
    project.refresh_from_db()
    return response


@needs_encoder
def test_an_admin_chooses_an_encoder_and_a_manager_cannot(project, admin, manager, tmp_path):
    folder = make_encoder(tmp_path)
    store(project, conllu("cats/cat/NOUN sleep/sleep/VERB"), gold=True)
    store(project, "Cats sleep", "a.txt")
    set_encoder(manager, project, folder)
    assert (project.encoder, project.model.encoder) == ("", "")
    set_encoder(admin, project, folder)
    assert (project.model.number, project.model.encoder) == (2, folder)
    assert not stale_chunks(project, project.model)
    set_encoder(admin, project, str(tmp_path / "absent"))
    assert update(project).number == 2
    assert "no such folder" in admin.get(url("models", project)).text
    set_encoder(admin, project, "")
    assert (project.model.number, project.model.encoder) == (3, "")


def test_an_encoder_is_refused_without_the_extra(project, admin, monkeypatch):
    monkeypatch.setattr("taggers.encoder.find_spec", lambda name: None)
    assert "make encoder" in set_encoder(admin, project, "some/name").text
    assert project.encoder == ""


def test_training_without_gold_fails_with_its_cause(project, admin):
    admin.post(url("retrain", project))
    work()
    assert "nothing to train on" in admin.get(url("dashboard", project)).text


def test_gold_without_lemmas_gives_a_project_without_lemmas(project, alice):
    store(project, conllu("cats/_/NOUN sleep/_/VERB"), gold=True)
    store(project, "Cats sleep", "a.txt")
    work()
    tagged = project.tokens.filter(state=Token.State.MACHINE).order_by("pk")
    assert [analysis(token)[:2] for token in tagged] == [("NOUN\t\t", ""), ("VERB\t\t", "")]
    assert alice.load()["lemmas"] is False
