"""Renaming and merging. The `tokens` are nouns whose rival is ADJ."""

from uuid import uuid4

from annotator.jobs.actions import request_job
from annotator.jobs.models import Job
from annotator.jobs.running import claim
from annotator.review.models import SpotCheck
from corpora.models import Chunk, Edit, Tag, Token
from corpora.retagging import Retagger
from corpora.tagset import resolve
from tests.annotator.tag_changes import (
    NAME,
    Fixed,
    columns,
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
    exported,
    tag,
    work,
)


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
