"""What all changes share: previews, refusals, partial tags, and work under way."""

import pytest

from annotator.jobs.actions import cancel_job
from annotator.jobs.models import Job
from corpora import ledger, pretagging
from corpora.models import Chunk, Tag, Token
from tests.annotator.tag_changes import (
    COUNT,
    MASS,
    NAME,
    Fixed,
    apply_all,
    columns,
    confirm,
    flagged,
    in_use,
    learned,
    preview,
    refusal,
    waiting,
)
from tests.building import (
    ADJ,
    NOUN,
    VERB,
    analysis,
    conllu,
    store,
    tag,
    upload,
    url,
    work,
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
