"""Files of several batches: reviewed as they arrive, resumed, shared out, and taken back."""

import errno
from contextlib import contextmanager

import pytest
from django.core.files.base import ContentFile
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection, transaction
from django.utils import timezone

from annotator import tasks
from annotator.documents import arrival, waiting
from annotator.documents.actions import delete_documents, upload_file
from annotator.jobs import actions, running
from annotator.jobs.actions import active_jobs, cancel_job, release_jobs, unresolved_failures
from annotator.jobs.models import Job
from annotator.rules import actions as rule_actions
from annotator.rules.models import Rule
from annotator.training import tagging
from annotator.training.actions import put_in_use
from corpora import importing, incoming, ledger, storing
from corpora.incoming import Kind
from corpora.models import Chunk, Intake, Project, Sentence, Token, Totals, Upload
from corpora.prediction import Prediction
from corpora.projects import create_project
from corpora.refusal import Refused
from taggers.tokeniser import Tokeniser
from tests.annotator import ruling
from tests.annotator.tag_changes import preview, refusal
from tests.annotator.test_api import Program
from tests.building import (
    analysis,
    assert_tallies_match_a_recount,
    conllu,
    exported,
    prediction,
    retag,
    store,
    tag,
    text_of,
    upload,
    url,
    work,
)

IMPORT, TAG = Job.Kind.IMPORT, Job.Kind.TAG
SENTENCES = [f"to walk{i} fish amid 12" for i in range(8)]
TEXT = conllu(*SENTENCES)


@pytest.fixture(autouse=True)
def small(project, monkeypatch):
    """A chunk is a sentence, a batch is two chunks, and a turn is one pause."""
    ruling.build(project, monkeypatch, "start")
    monkeypatch.setattr(storing, "CHUNK_WORDS", 5)
    monkeypatch.setattr(importing, "BATCH", 110)
    monkeypatch.setattr(tagging, "CHUNKS_A_BATCH", 2)
    monkeypatch.setattr(actions, "TURN_SECONDS", 0)


def turn(*kinds):
    return tasks.run_next(Job.objects.filter(kind__in=kinds or [IMPORT]))


def words(stored):
    return Token.objects.filter(sentence__document__upload=stored).order_by("pk")


def begun(project, content=TEXT, name="long.conllu"):
    stored = upload(project, content, name)
    while not words(stored).exists():
        assert turn()
    return stored


def said(stored):
    return list(words(stored).values_list("form", *Prediction._fields))


def as_worker(monkeypatch, name):
    for module in (actions, running, arrival):
        monkeypatch.setattr(module, "this_worker", lambda: name)


@pytest.mark.django_db(transaction=True)
def test_the_start_is_reviewed_while_exports_wait_for_the_whole(project, alice):
    before, stored = exported(project), begun(project)
    assert (words(stored).count(), alice.forms()) == (10, ["fish", "fish"])
    assert_tallies_match_a_recount(project)
    assert exported(project) == before
    with pytest.raises(Refused, match="still being imported"):
        delete_documents(project, [stored.documents.get().pk])
    work(IMPORT)
    assert exported(project).count(b"fish") == 2 * len(SENTENCES)
    assert_tallies_match_a_recount(project)
    assert not Intake.objects.exists()


def test_a_bad_last_line_shows_nothing_at_any_time(project, monkeypatch):
    monkeypatch.setattr(incoming, "_WORDS_AT_ONCE", 5)
    stored = upload(project, TEXT + "1\tbroken\n")
    while turn():
        assert not words(stored).exists()
    assert "line 49: expected 10 columns" in unresolved_failures(project).get().error


def test_tags_stored_with_the_words_are_those_of_a_sweep(project):
    rule = Rule(project=project, pattern=ruling.AFTER_TO, tag=tag(project, ruling.VERB))
    rule_actions.save(rule, on=True)
    stored = store(project, TEXT)
    first, overruled = said(stored), set(project.overrulings.values_list("token__form", "rule"))
    assert overruled == {(f"walk{i}", rule.pk) for i in range(8)}
    assert not Chunk.objects.filter(document__upload=stored, model=None).exists()
    ruling.new_model(project)
    assert said(stored) == first


def test_a_rule_that_changes_under_a_batch_has_it_tagged_again(project, monkeypatch):
    rule = Rule(project=project, pattern=ruling.AFTER_TO, tag=tag(project, ruling.VERB))
    rule_actions.save(rule, on=True)
    tag_new = tagging.Tagger.tag_new
    monkeypatch.setattr(
        tagging.Tagger, "tag_new", lambda *a: (tag_new(*a), rule_actions.switch_off(rule))[0]
    )
    stored = store(project, TEXT)
    work(TAG)
    assert not words(stored).filter(tag=rule.tag).exists()


def test_another_worker_goes_on_as_the_first_began(project, alice, monkeypatch):
    text = "They don't fish. We don't walk. " * 4
    store(project, conllu("I/I/ADP/IN do/do/VERB/VB n't/not/ADP/IN"), "split.conllu", gold=True)
    stored = begun(project, text, "long.txt")
    alice.decide(fish := words(stored).get(form="fish"), ruling.VERB)
    assert alice.edit(fish, "split_sentence").status_code == 200
    release_jobs(actions.this_worker(), crashed=True)
    running._parked.clear()
    monkeypatch.setattr(importing, "gold_tokeniser", lambda project: Tokeniser())
    work(IMPORT)
    whole = ["They do n't fish .", "We do n't walk ."] * 4
    assert text_of(project)[-9:] == ["They do n't", "fish .", *whole[1:]]
    assert analysis(fish) == (ruling.VERB, "fish", "DECIDED")
    assert_tallies_match_a_recount(project)


def test_a_sentence_split_while_rows_are_being_added_leaves_no_two_in_one_place(
    project, alice, monkeypatch
):
    stored, settle = begun(project), storing.Store.settle

    def settle_after_a_split(store, new):
        old = Sentence.objects.filter(document__upload=stored).exclude(chunk__in=new.chunks)
        if old.count() == 2:  # As a split that could not see the new rows leaves it.
            old.filter(position=1).update(position=2)
            old.create(document=new.chunks[0].document, chunk=old[0].chunk, **place)
        return settle(store, new)

    place = {"position": 1, "starts_paragraph": False}
    monkeypatch.setattr(storing.Store, "settle", settle_after_a_split)
    work(IMPORT)
    positions = stored.documents.get().sentences.values_list("position", flat=True)
    assert sorted(positions) == list(range(9))


def test_cancelled_before_anyone_has_begun_it_is_absent(project):
    before, stored = ledger.totals(project.pk).words, begun(project)
    cancel_job(stored.jobs.get())
    work(Job.Kind.DISCARD, Job.Kind.DELETE)
    stored.refresh_from_db()
    assert (stored.state, words(stored).count()) == (Upload.State.DISCARDED, 0)
    assert ledger.totals(project.pk).words == before
    assert not unresolved_failures(project).exists()
    assert not running._parked


def test_cancelled_after_a_decision_it_keeps_that_and_can_be_finished(project, alice, manager):
    stored = begun(project)
    alice.decide(fish := words(stored).filter(form="fish")[0], ruling.VERB)
    cancel_job(job := stored.jobs.get())
    work(Job.Kind.DISCARD, Job.Kind.DELETE)
    store(project, conllu("namesake"), "long.conllu")
    assert b"fish" not in exported(project)
    page = manager.get(url("documents", project)).text
    assert "long.conllu has stopped part of the way" in page
    assert "Dismiss" not in page
    manager.post(url("run-job-again", project, job.pk))
    work(IMPORT)
    assert text_of(project)[-9:-1] == SENTENCES
    assert analysis(fish)[2] == "DECIDED"
    assert not unresolved_failures(project).exists()


def test_a_long_import_lets_another_projects_pass_and_reads_its_file_once(project, monkeypatch):
    stored, other = begun(project), create_project(Project(name="Other"))
    later, small = upload(project, conllu("later")), upload(other, conllu("small"))
    with monkeypatch.context() as patch:
        as_worker(patch, "another")
        assert list(actions.claimable().filter(kind=IMPORT)) == [small.jobs.get()]
    opened, stored_file = [], importing.stored_file
    monkeypatch.setattr(importing, "stored_file", lambda u: opened.append(u) or stored_file(u))
    while small.jobs.get().active:
        turn()
    assert stored.jobs.get().active
    work(IMPORT)
    assert opened == [small, later]


def test_what_the_preview_has_checked_is_not_checked_again(project, monkeypatch):
    monkeypatch.setattr(incoming, "LONG_FILE_WORDS", 10)
    waiting.add(project, "long.conllu", ContentFile(TEXT.encode()), Kind.TEXT, {})
    work(Job.Kind.READ)
    monkeypatch.delattr(incoming.Survey, "taking")
    waiting.import_files(project, [waiting.in_preview(project).get().pk])
    work(IMPORT)
    assert text_of(project)[-8:] == SENTENCES


@pytest.mark.parametrize(("slow", "tagged"), [(0, [1, 1, 0, 1]), (1, [1, 1, 1, 1])])
def test_a_slow_model_is_left_to_a_worker_that_has_time(project, monkeypatch, slow, tagged):
    monkeypatch.setattr(arrival, "SLOW_MODEL", slow)
    monkeypatch.setattr(arrival, "has_one_writer", lambda: True)  # Not a batch ahead.
    stored = begun(project)
    with monkeypatch.context() as patch:
        as_worker(patch, "another")
        patch.setattr(running, "_parked", {})
        work(TAG)
    work(IMPORT)
    # As nobody came for the batch that was offered, the import tagged the next itself.
    assert [bool(word.doubt) for word in words(stored)][::10] == tagged
    work(TAG)
    assert not ledger.totals(project.pk).untagged


def during_the_first_batch(monkeypatch, action):
    """Returns the ids of the chunks that get tagged, in order."""
    tagged, batch = [], tagging._Batch

    def interrupted(tagger, chunks):
        is_first, made = not tagged, batch(tagger, chunks)
        tagged.extend(chunk.pk for chunk in chunks)
        if is_first:
            action()
        return made

    monkeypatch.setattr(tagging, "_Batch", interrupted)
    return tagged


def test_two_workers_share_a_sweep_and_tag_no_chunk_twice(project, monkeypatch):
    def second_worker():
        assert active_jobs(project).filter(kind=TAG).count() == 1
        work(TAG)
        assert Chunk.objects.filter(document__upload__gold=False, model=old).count() == 2

    old, stored = project.model, store(project, TEXT)
    tagged = during_the_first_batch(monkeypatch, second_worker)
    ruling.new_model(project)
    assert sorted(tagged) == sorted(set(tagged))
    assert set(stored.documents.values_list("chunks__model", flat=True)) == {project.model.pk}


def test_a_sweep_leaves_alone_what_was_decided_since_it_read_the_chunk(project, alice, monkeypatch):
    token = words(store(project, TEXT))[0]
    retag(project, lambda form: prediction(project, form, 0.77, ruling.VERB))
    during_the_first_batch(monkeypatch, lambda: alice.decide(token, ruling.VERB, "mine"))
    ruling.new_model(project)
    assert analysis(token)[1:] == ("mine", "DECIDED")
    assert_tallies_match_a_recount(project)


def test_steps_are_short_while_people_are_deciding(project, alice):
    token = words(store(project, TEXT))[0]
    alice.decide(token, ruling.VERB)
    assert arrival._step() == arrival.STEP_BESIDE_PEOPLE
    project.decisions.update(created=timezone.now() - arrival.PAUSE)
    assert arrival._step() == arrival.STEP


def test_a_worker_with_the_older_model_never_has_the_last_word(project, monkeypatch):
    old, stored = project.model, store(project, TEXT)
    monkeypatch.setattr(actions, "TURN_SECONDS", 60)
    tagged = during_the_first_batch(monkeypatch, lambda: (put_in_use(old), work(TAG)))
    ruling.new_model(project)
    assert set(stored.documents.values_list("chunks__model", flat=True)) == {old.pk}
    assert len(tagged) == 4


def test_a_decision_made_after_a_batch_was_read_stands(project, alice, monkeypatch):
    fish = words(store(project, TEXT)).filter(form="fish")
    monkeypatch.setattr(ruling.ByForm, "known", {"fish": {ruling.NUM: 0.7}})
    during_the_first_batch(monkeypatch, lambda: alice.batch(list(fish), ruling.VERB))
    ruling.new_model(project)
    assert {analysis(token) for token in fish} == {(ruling.VERB, "fish", "DECIDED")}
    assert_tallies_match_a_recount(project)


@pytest.mark.parametrize("error", [OperationalError("gone"), OSError(errno.ENOSPC, "gone")])
def test_an_outage_is_waited_out_however_long_it_lasts(project, manager, monkeypatch, error):
    def fail(*arguments):
        raise error

    stored = begun(project)
    with monkeypatch.context() as patch:
        patch.setattr(storing, "insert_rows", fail)
        for _ in range(running.MAX_CRASHES + 1):
            stored.jobs.update(held_until=timezone.now())
            work(IMPORT)
    assert "tried again" in manager.get(url("documents", project)).text
    stored.jobs.update(held_until=timezone.now())
    work(IMPORT)
    assert text_of(project)[-8:] == SENTENCES


@pytest.mark.django_db(transaction=True)
def test_a_batch_that_a_database_crash_takes_back_is_stored_again(project, monkeypatch):
    @contextmanager
    def never_on_disk():
        with transaction.atomic():
            yield
            transaction.set_rollback(True)

    def down_as_the_turn_ends(run):
        if running._parked:
            patch.undo()
            raise OperationalError
        return mine(run)

    begun(project)
    mine = running.Run.mine.fget
    monkeypatch.setattr(running, "OUTAGE_SECONDS", 0)
    with monkeypatch.context() as patch:
        patch.setattr(running, "bulk_transaction", never_on_disk)
        patch.setattr(running.Run, "mine", property(down_as_the_turn_ends))
        turn()
    work(IMPORT)
    assert text_of(project)[-8:] == SENTENCES
    assert_tallies_match_a_recount(project)


def test_no_export_or_audit_leaves_a_partial_file_out_unasked(project, manager, monkeypatch):
    monkeypatch.setattr("annotator.management.commands.export.prepare_database", lambda: None)
    stored, cause = begun(project), "long.conllu is not imported whole"
    for options in ([], ["--file", "long.conllu"]):
        with pytest.raises(CommandError, match=cause):
            call_command("export", project.name, *options)
    call_command("export", project.name, "--without-partial")
    api = Program(project, manager.user)
    for query in ({}, {"upload": stored.pk, "without_partial": True}):
        assert cause in api.get("/export", **query).json()["detail"]
    assert api.get("/export", without_partial=True).getvalue() == exported(project)
    page = manager.get(url("export", project), follow=True).text
    assert f"Nothing was exported. {cause}" in page
    assert 'name="without-partial"' in page
    assert manager.get(url("export", project), {"without-partial": ""}).streaming
    assert cause in manager.post(url("releases", project), {"margin": 5}).text
    assert not project.audits.exists()


def test_the_tagset_waits_for_the_rest_of_another_taggers_output(project, alice, manager):
    content = ContentFile(conllu(*["to/to/ADP/IN fish/fish/VERB/VB a b c"] * 8).encode())
    stored = upload_file(project, "long.conllu", content, gold=False, keeps_tags=True)
    while not words(stored).exists():
        assert turn()
    alice.decide(words(stored)[0], ruling.VERB)
    cancel_job(job := stored.jobs.get())
    work(Job.Kind.DISCARD)
    retiring = preview(manager, project, "retire", ruling.VERB)
    assert "long.conllu is not imported whole" in refusal(retiring)
    manager.post(url("run-job-again", project, job.pk))
    work(IMPORT)
    assert not refusal(preview(manager, project, "retire", ruling.VERB))


@pytest.mark.only_on("postgresql")
def test_statistics_are_renewed_as_a_project_grows(project, monkeypatch):
    monkeypatch.setattr(ledger, "FEW_WORDS", 0)
    store(project, TEXT)
    with connection.cursor() as cursor:
        cursor.execute("SELECT reltuples FROM pg_class WHERE relname = 'corpora_token'")
        assert cursor.fetchone()[0] > project.tokens.count() / 2
    assert Totals.objects.get(project=project).analysed
