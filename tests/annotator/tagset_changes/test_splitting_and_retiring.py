"""Splitting and retiring. The `tokens` are nouns whose rival is ADJ."""

import pytest
from django.core.files.base import ContentFile

from annotator.documents.actions import upload_file
from annotator.jobs.actions import request_job
from annotator.jobs.models import Job
from annotator.tagsets.tasks import train_if_answered
from annotator.training.actions import put_in_use
from corpora.tally import CERTAIN
from tests.annotator.tag_changes import (
    COUNT,
    MASS,
    Fixed,
    flagged,
    fresh,
    in_use,
    learned,
    newer_model,
    offers,
    waiting,
)
from tests.building import (
    ADJ,
    NOUN,
    VERB,
    analysis,
    assert_tallies_match_a_recount,
    conllu,
    store,
    tag,
    work,
)


@pytest.mark.parametrize("keep", [False, True])
def test_a_split_sends_every_token_to_review_and_none_to_training(
    change, project, tokens, gold, alice, keep
):
    project.lexicon.create(form="milk", tag=tag(project, NOUN))
    alice.decide(tokens["a1"])
    heirs = [NOUN, MASS] if keep else [COUNT, MASS]
    change.split(NOUN, *heirs[keep:], keep=keep)
    assert in_use(project) == {*heirs, ADJ, VERB}
    assert flagged(project) == ["a1", "milk"]
    assert project.flags.first().note.endswith(f"Choose NOUN {'NN' if keep else 'NC'} or NOUN NM.")
    assert learned(project) == {"red": ADJ, "go": VERB}
    assert set(heirs) <= set(project.lexicon.values_list("tag__value", flat=True))
    assert offers(fresh(gold["milk"]).candidates) == [(heir, None) for heir in heirs]
    assert analysis(gold["milk"]) == (NOUN, "milk", "GOLD")
    for _ in ("as stored", "as the old model tags"):
        assert (fresh(tokens["c1"]).tag, tokens["c1"].doubt) == (None, CERTAIN)
        assert offers(tokens["c1"].candidates)[:2] == [(heir, None) for heir in heirs]
        Fixed({NOUN: 0.99, ADJ: 0.01}).retag(project)
    assert sorted(alice.forms()) == ["a2", "a3", "b1", "b2", "c1"]
    assert_tallies_match_a_recount(project)

    alice.decide(fresh(gold["milk"]), MASS, queue="flags")
    train_if_answered(project)
    assert Job.Kind.TRAIN not in waiting(project)
    alice.decide(fresh(tokens["a1"]), heirs[0], queue="flags")
    train_if_answered(project)
    assert Job.Kind.TRAIN in waiting(project)
    assert learned(project) == {"milk": MASS, "a1": heirs[0], "red": ADJ, "go": VERB}


def test_only_a_model_trained_after_a_split_may_settle_it_and_only_with_an_heir(
    change, project, tokens
):
    change.split(NOUN, MASS, keep=True)
    Fixed({NOUN: 0.99}).retag(project, newer_model(project, base=project.model))
    Fixed({VERB: 0.99}).retag(project, newer := newer_model(project))
    assert fresh(tokens["a1"]).tag is None
    Fixed({NOUN: 0.99}).retag(project, newer)
    assert (analysis(tokens["a1"])[0], tokens["a1"].doubt) == (NOUN, 100)
    Fixed({NOUN: 0.99}).retag(project)  # A rollback.
    assert fresh(tokens["a1"]).tag is None


def test_a_split_job_that_runs_twice_gives_the_same(change, project, tokens, gold, alice):
    change.split(NOUN, MASS, keep=True)
    alice.decide(fresh(tokens["a1"]), NOUN)
    before = list(project.tokens.order_by("pk").values())
    project.tag_changes.update(finished=None)
    request_job(project.pk, Job.Kind.TAGSET)
    work(Job.Kind.TAGSET)
    assert list(project.tokens.order_by("pk").values()) == before
    assert flagged(project) == ["milk"]


def test_a_retired_tag_is_never_assigned_and_can_be_brought_back(change, project, tokens, gold):
    change("retire", NOUN)
    assert (flagged(project), in_use(project)) == (["milk"], {ADJ, VERB})
    assert waiting(project) == {Job.Kind.TAG, Job.Kind.TRAIN, Job.Kind.CHECK}
    model = Fixed({NOUN: 0.9, VERB: 0.05, "never\tknown\t": 0.05})
    model.retag(project)
    assert (fresh(tokens["a1"]).tag, offers(tokens["a1"].candidates)) == (None, [(VERB, 5)])
    change("restore", NOUN)
    model.retag(project)
    assert (analysis(tokens["a1"])[0], flagged(project), learned(project)["milk"]) == (
        NOUN,
        [],
        NOUN,
    )
    assert_tallies_match_a_recount(project)


def test_bringing_back_a_split_tag_takes_the_split_back(change, project, tokens, gold, alice):
    change.split(NOUN, MASS, COUNT)
    alice.send("flag", gold["milk"], note="mine")
    change("restore", NOUN)
    Fixed({NOUN: 0.9}).retag(project)
    assert analysis(tokens["a1"])[0] == NOUN
    assert [flag.note for flag in project.flags.filter(open=True)] == ["mine"]


def test_another_taggers_tag_stays_but_loses_its_score(change, project, tokens):
    project.uploads.update(keeps_tags=True)
    change.split(NOUN, MASS, COUNT)
    assert (analysis(tokens["a1"])[0], tokens["a1"].doubt) == (NOUN, 0)
    assert offers(tokens["a1"].candidates)[:2] == [(MASS, None), (COUNT, None)]
    assert_tallies_match_a_recount(project)


def test_files_that_bring_a_split_tag_later_are_questioned_too(change, project, tokens):
    change.split(NOUN, MASS, COUNT)
    store(project, conllu("milk/milk/NOUN/NN go/go/VERB/VB"), "gold.conllu", gold=True)
    assert flagged(project) == ["milk"]
    assert project.flags.get().note.endswith("Choose NOUN NM or NOUN NC.")
    table = b"word\tupos\txpos\tscore\ntea\tNOUN\tNN\t0.99\nrun\tVERB\tVB\t0.99\n"
    upload_file(project, "a.tsv", ContentFile(table), gold=False, keeps_tags=True)
    work(Job.Kind.IMPORT)
    assert [project.tokens.get(form=form).doubt for form in ("tea", "run")] == [0, 100]
    assert_tallies_match_a_recount(project)
    change("restore", NOUN)
    assert flagged(project) == []


def test_a_model_from_before_the_answers_does_not_settle_a_split(change, project, tokens, gold):
    change.split(NOUN, MASS, VERB)
    Fixed({VERB: 0.99}).retag(project, newer_model(project))
    assert fresh(tokens["a1"]).tag is None


@pytest.mark.parametrize("answered", [False, True])
def test_new_text_is_asked_about_a_split_while_checked_words_wait(
    change, project, tokens, gold, alice, monkeypatch, answered
):
    change.split(NOUN, MASS, COUNT)
    if answered:
        alice.decide(fresh(gold["milk"]), MASS, queue="flags")
    project.tag_changes.update(awaits_answers=False)
    models = {project.model.pk: Fixed({NOUN: 0.99})}
    put_in_use(newer_model(project))
    monkeypatch.setattr(
        "annotator.training.tagging.load_model", lambda v: models.get(v.pk, Fixed({VERB: 0.99}))
    )
    monkeypatch.setattr("annotator.training.tagging.rescore_spot_checks", lambda *_: None)
    store(project, conllu("tea"), "new.conllu")
    work(Job.Kind.TAG)
    first = offers(project.tokens.get(form="tea").candidates)[0]
    assert first == ((VERB, 99) if answered else (MASS, None))
