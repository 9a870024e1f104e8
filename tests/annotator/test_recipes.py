"""Choosing how a project's models are made."""

from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from annotator.jobs.actions import request_job
from annotator.training import tasks
from annotator.training.actions import use_recipe
from annotator.training.genres import unchecked_sentences
from corpora.formats import read_gold
from corpora.models import Project
from corpora.versions import load_model, recipe_of
from taggers.model import Helper, Model
from taggers.recipe import Recipe
from taggers.training import train
from tests.building import store, url, work
from tests.support import SAMPLE

GOLD, OTHER = sorted(SAMPLE.glob("gold-*"))[:2]
HMM, BASELINE = Recipe(("hmm",)), Recipe(("unigram",))
FORM = {"members": ["hmm"], "combination": "mean", "self_training": "off", "amount": 1000}


def settled(project, *, update=False):
    if update:
        request_job(project.pk, "train", quick=True)
    work("import", "train")
    project.refresh_from_db()
    return project.model


@pytest.fixture
def trained(project):
    assert not use_recipe(project, HMM)
    add_text(project, "news", 100)
    store(project, GOLD.read_bytes(), gold=True)
    return settled(project)


def add_text(project, genre, words):
    store(project, f"The {genre} is here.\n\n" * (words // 5), f"{genre}.txt")
    work("import")
    project.documents.filter(upload__name=f"{genre}.txt").update(metadata={"Genre": genre})


def test_an_admin_changes_the_recipe_and_rolling_back_brings_the_old_one(project, trained, admin):
    mix = {"self_training": "shares", f"share-{b'news'.hex()}": 2}
    admin.post(
        url("recipe", project), FORM | mix | {"members": ["hmm", "crf"], "combination": "vote"}
    )
    wanted = Recipe(("crf", "hmm"), "vote", True, "shares", (("news", 2),), 1000)
    assert load_model(settled(project)).analyser.recipe == recipe_of(project) == wanted
    page = admin.get(url("models", project)).text
    assert "(Weighted voting). Self-training was not kept: no clear gain" in page
    page = admin.post(url("use-version", project, trained.number), follow=True).text
    assert "Models are made of HMM from now on." in page
    assert settled(project, update=True).base == trained


def test_a_model_without_the_network_names_no_encoder_and_is_updated(project):
    Project.objects.filter(pk=project.pk).update(encoder="never/loaded")
    use_recipe(project, HMM)
    store(project, GOLD.read_bytes(), gold=True)
    first = settled(project)
    assert (first.encoder, settled(project, update=True).base) == ("", first)


def test_a_recipe_that_loses_is_given_up_and_updates_go_on(project, trained, admin, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(tasks, "judge", lambda *_: "worse")
        use_recipe(project, BASELINE)
        assert settled(project) == trained
    assert settled(project, update=True).base == trained
    assert (
        "did worse on spot checks than the model in use" in admin.get(url("models", project)).text
    )
    admin.post(url("use-version", project, 2))
    assert recipe_of(settled(project)) == recipe_of(project) == BASELINE
    assert "did worse on" not in admin.get(url("models", project)).text


def test_updates_go_without_a_helper_whose_model_lost(project, trained, monkeypatch):
    other = train(read_gold(OTHER), recipe=BASELINE).model
    monkeypatch.setattr(tasks, "helpers_of", lambda _: [Helper("Other", "key", other)])
    with monkeypatch.context() as patch:
        patch.setattr(tasks, "judge", lambda *_: "worse")
        assert settled(project, update=True) == trained
    assert project.versions.get(number=2).helpers == {"key": "Other"}
    assert settled(project, update=True).base == trained


def test_a_recipe_chosen_during_a_training_that_loses_stands(project, trained, monkeypatch):
    def judge(*_):
        Project.objects.update(recipe={"members": ["crf"]})
        return "worse"

    monkeypatch.setattr(tasks, "judge", judge)
    use_recipe(project, BASELINE)
    settled(project)
    assert recipe_of(project) == Recipe(("crf",))


@pytest.mark.parametrize(
    ("change", "error"),
    [({"members": []}, "at least one member"), ({"self_training": "shares"}, "at least one genre")],
)
def test_a_form_that_makes_no_recipe_changes_nothing(project, admin, change, error):
    assert error in admin.post(url("recipe", project), FORM | change).text
    assert Project.objects.get().recipe == {}
    # The links of the page that showed the error are relative to this address.
    assert admin.get(url("recipe", project), {"csv": "models"}).status_code == 200


def test_training_goes_on_when_the_chosen_genre_is_gone(project, trained):
    use_recipe(project, Recipe(("hmm",), self_training="shares", genres=[("poems", 1)]))
    assert settled(project).recipe["self_trained"] is False
    assert project.model != trained


def test_a_manager_only_sees_the_recipe(project, manager):
    page = manager.get(url("models", project))
    assert all(field.disabled for field in page.context["form"].fields.values())
    assert "Save and retrain" not in page.text


def test_a_project_self_trains_on_the_chosen_genres_and_never_on_gold(project):
    store(project, GOLD.read_bytes(), gold=True)
    add_text(project, "news", 50)
    add_text(project, "blog", 50)
    for mix, shares, words in (
        ("natural", (), {"news", "blog"}),
        ("shares", [("blog", 1)], {"blog"}),
    ):
        drawn = unchecked_sentences(project, Recipe(self_training=mix, genres=shares))
        assert {(s.forms[1], *set(s.tags)) for s in drawn} == {(word, None) for word in words}


def run_train(tmp_path, *options):
    said = StringIO()
    call_command("train", *map(str, [GOLD, "--model", tmp_path / "m", *options]), stderr=said)
    return Model.load(tmp_path / "m").analyser.recipe, said.getvalue()


def test_the_train_command_takes_a_recipe(tmp_path):
    members = "--member", "hmm", "--member", "unigram", "--combination", "tagpair"
    recipe, said = run_train(tmp_path, *members, "--untagged", OTHER, "--self-train", "balanced")
    assert recipe == Recipe(("hmm", "unigram"), "tagpair", self_training="balanced")
    assert "Self-training was" in said


@pytest.mark.parametrize(
    ("options", "error"),
    [
        (["--self-train"], "--untagged"),
        (["--untagged", OTHER, "--self-train", "poems"], "no genre 'poems'"),
        (["--untagged", OTHER, "--self-train", "a=1,b"], "write shares as"),
        (["--helpers-to-meta-tagger"], "needs --combination stacked"),
        (["--self-train-words", "500"], "needs --self-train"),
        (["--member", "hmm", "--encoder", "absent"], "needs --member net"),
    ],
)
def test_the_train_command_refuses_options_that_make_no_recipe(tmp_path, options, error):
    with pytest.raises(CommandError, match=error):
        run_train(tmp_path, *options)
