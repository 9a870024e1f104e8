"""Renaming, merging, splitting and retiring. The `tokens` are nouns whose rival is ADJ."""

from uuid import uuid4

import pytest
from django.core.files.base import ContentFile

from annotator.documents.actions import upload_file
from annotator.jobs.actions import cancel_job, request_job
from annotator.jobs.models import Job
from annotator.jobs.running import claim
from annotator.review.models import SpotCheck
from annotator.tagsets.tasks import train_if_answered
from annotator.training.actions import put_in_use
from corpora import ledger, pretagging, versions
from corpora.models import Chunk, Edit, ModelVersion, Tag, Token
from corpora.retagging import Retagger
from corpora.tagset import assignable, resolve
from corpora.tally import CERTAIN
from tests.annotator.tag_changes import (
    Changes,
    Fixed,
    apply_all,
    columns,
    confirm,
    offers,
    preview,
    refusal,
)
from tests.building import (
    ADJ,
    NOUN,
    VERB,
    analysis,
    assert_tallies_match_a_recount,
    conllu,
    exported,
    store,
    tag,
    upload,
    url,
    work,
)

NAME, MASS, COUNT = "NOUN\tN\t", "NOUN\tNM\t", "NOUN\tNC\t"


@pytest.fixture
def change(manager, project):
    return Changes(manager, project)


@pytest.fixture
def gold(project, tokens):
    store(
        project, conllu("milk/milk/NOUN/NN red/red/ADJ/JJ go/go/VERB/VB"), "gold.conllu", gold=True
    )
    Job.objects.all().delete()
    return {token.form: token for token in project.tokens.filter(state=Token.State.GOLD)}


def waiting(project):
    return set(project.jobs.filter(state=Job.State.QUEUED).values_list("kind", flat=True))


def learned(project):
    sentences = versions.gold_sentences(project) + versions.decided_sentences(project)
    return {form: tag for s in sentences for form, tag in zip(s.forms, s.tags, strict=True) if tag}


def flagged(project):
    return sorted(project.flags.filter(open=True).values_list("token__form", flat=True))


def in_use(project):
    return {tag.value for tag in assignable(project)}


def fresh(token):
    token.refresh_from_db()
    return token


def newer_model(project, **values):
    sizes = {"gold_words": 0, "decided_words": 0, "calibration_words": 0, "has_lemmas": True}
    return ModelVersion.objects.create(
        project=project, number=project.versions.count() + 1, **sizes, **values
    )


def test_a_preview_counts_and_changes_nothing(manager, project, tokens, gold, alice):
    alice.decide(tokens["a1"])
    project.lexicon.create(form="milk", tag=tag(project, NOUN))
    project.blacklist.create(form="the", tag="NN")
    shown = preview(manager, project, "rename", NOUN, **columns(NAME)).context["preview"]
    assert (shown.use.gold, shown.use.decided, shown.use.unchecked) == (1, 1, 5)
    assert "milk" in shown.examples
    assert (shown.lexicon_entries, [r.patterns for r in shown.rewrites]) == (1, [["N"]])
    assert in_use(project) == {NOUN, ADJ, VERB}
    assert not project.tag_changes.exists()


def test_a_rename_reaches_tokens_export_files_models_and_the_log(
    change, project, tokens, gold, alice
):
    alice.decide(tokens["a1"])
    change.rename(NOUN, NAME)
    assert analysis(gold["milk"]) == (NAME, "milk", "GOLD")
    assert b"\tNN\t" not in exported(project)
    assert resolve(project.pk, [NOUN])[NOUN].value == NAME
    model = Fixed({NOUN: 0.9, VERB: 0.1})
    model.retag(project)
    assert offers(fresh(tokens["b1"]).candidates) == [(NAME, 90), (VERB, 10)]
    assert model.heard.count(NOUN) == 2
    logged = project.tag_changes.get()
    assert (logged.summary, logged.person.username, logged.tokens) == (
        "Renamed NOUN NN to NOUN N",
        "manager",
        7,
    )
    assert waiting(project) == {Job.Kind.CHECK}


def test_after_renaming_back_models_of_either_name_work(change, project, tokens):
    change.rename(NOUN, NAME)
    between = newer_model(project)
    change.rename(NAME, NOUN)
    for version, name in ((project.model, NOUN), (between, NAME)):
        Fixed({VERB: 0.5}).retag(project)
        Fixed({name: 0.9}).retag(project, version)
        assert analysis(tokens["a1"])[0] == NOUN
    assert in_use(project) == {NOUN, ADJ, VERB}


def test_a_reused_name_keeps_its_old_meaning_only_for_older_models(change, project, tokens):
    change.rename(NOUN, NAME)
    change.rename(VERB, NOUN)
    Fixed({NOUN: 0.7, VERB: 0.2}).retag(project)
    assert offers(fresh(tokens["a1"]).candidates) == [(NAME, 70), (NOUN, 20)]
    Fixed({NOUN: 0.7, NAME: 0.2}).retag(project, newer_model(project))
    assert offers(fresh(tokens["a1"]).candidates) == [(NOUN, 70), (NAME, 20)]


def test_a_training_under_way_starts_over_when_a_name_changes_hands(change, project, tokens):
    change.rename(NOUN, NAME)
    request_job(project.pk, Job.Kind.TRAIN)
    run = claim(project.jobs.get(kind=Job.Kind.TRAIN))
    change("add", **columns(NOUN))
    assert not run.mine.exists()
    assert Job.Kind.TRAIN in waiting(project)


def test_a_merge_moves_tokens_lexicon_and_spot_checks_but_no_decision(
    change, project, tokens, gold, alice
):
    noun, adjective = tag(project, NOUN), tag(project, ADJ)
    decision = alice.decide(tokens["a2"])
    for form, row in (("red", noun), ("red", adjective), ("milk", noun)):
        project.lexicon.create(form=form, tag=row)
    drawn = dict.fromkeys(
        ["probability", "weight", "doubt", "tag_doubt", "lemma_doubt", "rival"], 1
    )
    SpotCheck.objects.create(
        project=project, token=tokens["c1"], drawn_for=alice.user, tag=noun, **drawn
    )
    change.merge(NOUN, ADJ)
    assert not project.tokens.filter(tag=noun).exists()
    assert analysis(tokens["a2"]) == (ADJ, "a2", "DECIDED")
    assert sorted(project.lexicon.values_list("form", "tag")) == [
        ("milk", adjective.pk),
        ("red", adjective.pk),
    ]
    assert project.spot_checks.get().tag == adjective
    assert project.decisions.get().tag == noun
    assert not flagged(project)
    assert waiting(project) == {Job.Kind.TAG, Job.Kind.TRAIN, Job.Kind.CHECK}
    # b1 was NOUN 40% and ADJ 30%.
    assert (offers(fresh(tokens["b1"]).candidates), tokens["b1"].doubt, tokens["b1"].rival) == (
        [(ADJ, 70)],
        3000,
        0,
    )
    alice.undo(tokens["a2"], decision)
    assert (analysis(tokens["a2"])[0], tokens["a2"].doubt) == (ADJ, 1500)
    assert_tallies_match_a_recount(project)


def test_an_old_models_doubt_between_merged_tags_is_gone(change, project, tokens):
    change.merge(NOUN, ADJ)
    assert not Chunk.objects.exclude(model=None).exists()
    Fixed({NOUN: 0.6, ADJ: 0.39}).retag(project)
    assert (fresh(tokens["a1"]).doubt, tokens["a1"].tag_doubt, tokens["a1"].rival) == (100, 100, 0)
    Fixed({VERB: 0.4, NOUN: 0.3, ADJ: 0.3}).retag(project)
    assert (analysis(tokens["a1"])[0], tokens["a1"].doubt, tokens["a1"].rival) == (ADJ, 4000, 4000)


def test_merges_queue_up_and_successors_stay_flat(change, project, tokens):
    change.wait = False
    change.rename(NOUN, NAME)
    change.merge(NAME, ADJ)
    change.merge(ADJ, VERB)
    assert {t.successor.value for t in project.tags.filter(status=Tag.Status.REPLACED)} == {VERB}
    assert exported(project).count(b"VERB\tVB") == 6
    work(Job.Kind.TAGSET)
    assert {analysis(token)[0] for token in tokens.values()} == {VERB}


def test_a_proposal_can_be_merged_into_the_tag_that_it_means(change, project, tokens, alice):
    project.tags.create(value=NAME, status=Tag.Status.PROPOSED, description="a noun")
    alice.decide(tokens["a1"], NAME)
    change.merge(NAME, NOUN)
    assert learned(project) == {"a1": NOUN}
    assert tag(project, NOUN).description == "a noun"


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


@pytest.fixture
def mixed(project):
    """Gold with three columns, and gold that has only XPOS."""
    full = "cat/cat/NOUN/NN/Number=Sing cats/cat/NOUN/NN/Number=Plur go/go/VERB/VB red/red/ADJ/JJ"
    store(project, conllu(full), "full.conllu", gold=True)
    store(project, conllu("dog/dog/_/NN run/run/_/VB big/big/_/JJ"), "xpos.conllu", gold=True)


def test_partial_tags_follow_a_rename_and_a_merge(change, manager, project, mixed):
    singular, renamed = "NOUN\tNN\tNumber=Sing", "NOUN\tN\tNumber=Sing"
    alone = preview(manager, project, "rename", singular, **columns(renamed))
    assert "Rename it in all tags" in refusal(alone)
    change.rename(singular, renamed, everywhere=True)
    change.merge("ADJ\tJJ\t_", "VERB\tVB\t_")
    tags = learned(project)
    assert (tags["dog"], tags["cats"], tags["big"]) == ("\tN\t", "NOUN\tN\tNumber=Plur", "\tVB\t")
    assert in_use(project) == {renamed, tags["cats"], "VERB\tVB\t_"}


def test_a_partial_tag_is_in_question_only_if_it_may_now_be_wrong(change, project, mixed):
    change.split("VERB\tVB\t_", "AUX\tVB\t_", keep=True)
    change("retire", "NOUN\tNN\tNumber=Sing")
    assert flagged(project) == ["cat", "go"]
    change("retire", "ADJ\tJJ\t_")
    assert flagged(project) == ["big", "cat", "go", "red"]
    assert "\tJJ\t" not in in_use(project)
    change("restore", "ADJ\tJJ\t_")
    assert learned(project)["big"] == "\tJJ\t"


@pytest.mark.parametrize(
    ("entry", "act", "after"),
    [
        (("the", "NOUN NN"), ("rename", NOUN, NAME), ["NOUN N"]),
        (("the", "NOUN"), ("rename", NOUN, NAME), ["NOUN"]),
        (("the", "NN"), ("merge", NOUN, ADJ), ["ADJ JJ"]),
        (("", "NN"), ("merge", NOUN, ADJ), ["NN"]),
        (("the", "NN"), ("split", NOUN, MASS, COUNT, VERB), ["NOUN NC", "NOUN NM"]),
    ],
)
def test_blacklist_entries_stay_on_their_tags(change, project, tokens, entry, act, after):
    project.blacklist.create(form=entry[0], tag=entry[1])
    getattr(change, act[0])(*act[1:])
    assert sorted(project.blacklist.values_list("tag", flat=True)) == after
    assert Job.Kind.CHECK in waiting(project)


@pytest.mark.parametrize(
    ("kind", "value", "fields", "cause"),
    [
        ("add", None, {"UPOS": "NOUN", "XPOS": "NN()"}, "has NOUN NN already"),
        ("add", None, {"UPOS": "_"}, "Type the tag"),
        ("add", None, columns(MASS), "Bring it back first"),
        ("rename", NOUN, columns(ADJ), "merge them"),
        ("rename", NOUN, columns(NOUN), "its name already"),
        ("split", NOUN, columns(NOUN, "-1") | {"keep": True}, "at least two"),
        ("retire", MASS, {}, "not among the tags in use"),
        ("restore", NOUN, {}, "not retired"),
    ],
)
def test_a_change_that_makes_no_sense_is_refused(
    manager, project, tokens, kind, value, fields, cause
):
    project.tags.create(value=MASS, status=Tag.Status.RETIRED)
    assert cause in refusal(preview(manager, project, kind, value, **fields, apply="", seen=0))
    assert not project.tag_changes.exists()


def test_a_preview_that_is_outdated_is_shown_again_and_not_applied(
    change, manager, project, tokens
):
    shown = preview(manager, project, "split", NOUN, **columns(MASS, "-1"), keep=True)
    assert confirm(manager, shown).status_code == 302
    work(Job.Kind.TAGSET)
    assert confirm(manager, shown).context["outdated"]
    assert project.tag_changes.count() == 1


def test_changes_wait_for_an_import(manager, project, tokens):
    upload(project, conllu("x/x/NOUN/NN"), gold=True)
    assert "being imported" in refusal(preview(manager, project, "retire", NOUN))


def test_a_cancelled_split_holds_up_others_until_it_is_continued(
    change, manager, project, tokens, gold
):
    change.wait = False
    change.split(NOUN, MASS, COUNT)
    cancel_job(job := project.jobs.get(kind=Job.Kind.TAGSET))
    assert "Let it finish" in refusal(preview(manager, project, "retire", MASS))
    assert url("run-job-again", project, job.pk) in manager.get(url("tagset", project)).text
    manager.post(url("run-job-again", project, job.pk))
    work(Job.Kind.TAGSET)
    assert flagged(project) == ["milk"]


def test_a_chunk_with_a_word_that_has_no_prediction_stays_stale(project, tokens):
    predictions = Fixed({VERB: 0.9}).predict(project)
    del predictions[tokens["a2"].pk]
    Token.objects.filter(pk=tokens["c1"].pk).update(state=Token.State.RETIRED)
    apply_all(project, predictions)
    assert (analysis(tokens["a1"])[0], analysis(tokens["a2"])[0]) == (VERB, NOUN)
    assert Chunk.objects.get().model is None


def test_predictions_from_before_a_retirement_are_not_applied(change, project, tokens):
    predictions = Fixed({VERB: 0.9}).predict(project)
    change("retire", VERB)
    apply_all(project, predictions)
    assert (analysis(tokens["a1"])[0], Chunk.objects.get().model) == (NOUN, None)


def test_a_document_that_is_being_deleted_is_not_tagged(project, tokens):
    predictions, chunk = Fixed({VERB: 0.9}).predict(project), Chunk.objects.get()
    project.documents.update(deleting=True)
    with ledger.writing(project.pk):
        pretagging.apply(chunk, project.model, predictions)
    assert analysis(tokens["a1"])[0] == NOUN


def test_a_merge_reaches_words_that_edits_hide_or_move(change, project, tokens, alice, monkeypatch):
    noun, retag = tag(project, NOUN), Retagger.retag
    Token.objects.filter(pk=tokens["c1"].pk).update(state=Token.State.RETIRED)

    def retag_and_join(retagger, chunk_id):
        undecided = retag(retagger, chunk_id)
        if not Edit.objects.exists():  # As if a1 came from a chunk that is still to be done.
            project.documents.get().edits.create(person=alice.user, client_id=uuid4())
            Token.objects.filter(pk=tokens["a1"].pk).update(tag=noun)
        return undecided

    monkeypatch.setattr(Retagger, "retag", retag_and_join)
    change.merge(NOUN, VERB)
    assert not Token.everything.filter(tag=noun).exists()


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
