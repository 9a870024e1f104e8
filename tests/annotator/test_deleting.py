from uuid import uuid4

import pytest
from django.core.files.storage import default_storage

from annotator.checks.models import Finding
from annotator.documents.actions import delete_documents
from annotator.jobs.actions import release_jobs, request_job
from annotator.jobs.models import Job
from annotator.review.models import Flag, SpotCheck
from corpora import ledger
from corpora.models import Batch, Decision, Edit, Note, Token, Upload
from tests.building import (
    VERB,
    assert_tallies_match_a_recount,
    conllu,
    exported,
    prediction,
    retag,
    store,
    url,
    work,
)
from tests.interrupting import interrupt

PARTS = {name: f"# newdoc id = {name}\n" + conllu(f"{name}1 {name}2", f"{name}3") for name in "abc"}
LONG = conllu("a/a/DET b/b/NOUN c/c/VERB d/d/ADV") * 700


def ids(project, *names):
    return list(project.documents.filter(name__in=names).values_list("pk", flat=True))


def delete(project, *names):
    delete_documents(project, ids(project, *names))
    work(Job.Kind.DELETE)


@pytest.mark.parametrize("gone", ["a", "b", "c", "ac"])
def test_an_export_leaves_deleted_documents_out_from_the_first_moment(project, gone):
    stored = store(project, "".join(PARTS.values()))
    left = "".join(text for name, text in PARTS.items() if name not in gone)
    delete_documents(project, ids(project, *gone))
    assert exported(project).decode() == left
    work(Job.Kind.DELETE)
    assert exported(project).decode() == left
    assert project.tokens.count() == 3 * (3 - len(gone))
    assert default_storage.exists(stored.file.name)
    assert_tallies_match_a_recount(project)


def test_the_file_goes_with_its_last_document_and_can_be_uploaded_again(project):
    stored = store(project, "".join(PARTS.values()))
    delete(project, "a")
    delete_documents(project, ids(project, "b", "c"))
    assert store(project, "".join(PARTS.values())).state == Upload.State.READY
    work(Job.Kind.DELETE)
    assert not default_storage.exists(stored.file.name)
    assert exported(project).decode() == "".join(PARTS.values())
    assert_tallies_match_a_recount(project)


def test_all_that_hangs_on_the_tokens_goes_and_other_documents_keep_theirs(project, tokens, alice):
    store(project, conllu("other"), "other.conllu")
    other, token, person = project.tokens.get(form="other"), tokens["a2"], alice.user
    alice.undo(token, alice.decide(token, VERB))
    alice.decide(other)
    alice.decide(tokens["b1"])
    decision = tokens["b1"].decisions.get()
    shared, own = (project.batches.create(person=person, client_id=uuid4()) for _ in range(2))
    Decision.objects.filter(token__in=[other, tokens["b1"]]).update(batch=shared)
    token.decisions.update(batch=own)
    on_token = {"project": project, "token": tokens["b1"]}
    Flag.objects.create(**on_token, person=person, closed_by=decision)
    Finding.objects.create(**on_token, check_id="blacklist", closed_by=decision)
    numbers = dict.fromkeys(["probability", "weight", "doubt", "tag_doubt", "lemma_doubt"], 1)
    SpotCheck.objects.create(**on_token, drawn_for=person, answer=decision, rival=0, **numbers)
    token.notes.create(person=person, client_id=uuid4(), text="Why?")
    retired = Token.everything.create(
        project=project, sentence=token.sentence, position=0, locator=1, space_after=True, state=3
    )
    edit = token.sentence.document.edits.create(person=person, client_id=uuid4())
    edit.tokens.create(token=retired, role="parent", state_before=0)

    delete(project, "file.conllu")
    assert [t.form for t in Token.everything.all()] == ["other"]
    assert [d.token for d in Decision.objects.all()] == [other]
    assert list(Batch.objects.all()) == [shared]
    assert not any(model.objects.exists() for model in (Flag, Finding, SpotCheck, Note, Edit))
    assert_tallies_match_a_recount(project)


def test_a_deletion_killed_halfway_is_finished_by_the_next_worker(project, monkeypatch):
    def die():
        raise SystemExit

    stored = store(project, LONG, gold=True)
    delete_documents(project, ids(project, "file.conllu"))
    interrupt(monkeypatch, die)
    with pytest.raises(SystemExit):
        work(Job.Kind.DELETE)
    assert project.tokens.count() == 1800
    assert_tallies_match_a_recount(project)
    release_jobs(project.jobs.get(kind=Job.Kind.DELETE).worker, crashed=True)
    request_job(project.pk, Job.Kind.DELETE)
    work(Job.Kind.DELETE)
    assert not project.documents.exists()
    assert not ledger.totals(project.pk).numbers.any()
    assert not default_storage.exists(stored.file.name)


def test_a_check_that_is_running_survives_a_deletion(project, monkeypatch):
    def delete_meanwhile():
        delete(project, "file.conllu")

    project.blacklist.create(form="a")
    store(project, LONG, gold=True)
    interrupt(monkeypatch, delete_meanwhile)
    work(Job.Kind.CHECK)
    check = project.jobs.get(kind=Job.Kind.CHECK)
    assert (check.state, check.attempt) == (Job.State.DONE, 1)
    assert not project.tokens.exists()
    assert not project.findings.exists()


def test_predictions_for_a_document_deleted_meanwhile_are_dropped(project, tokens):
    def predict_while_it_goes(form):
        delete(project, "file.conllu")
        return prediction(project, form, 0.9)

    retag(project, predict_while_it_goes)
    assert not ledger.totals(project.pk).numbers.any()


def test_a_model_is_trained_without_deleted_gold_if_any_is_left(project):
    for name in "ab":
        store(project, conllu(f"{name}/{name}/NOUN"), name, gold=True)
    training = project.jobs.filter(kind=Job.Kind.TRAIN)
    for name, trains in [("a", True), ("b", False)]:
        training.delete()
        delete(project, name)
        assert training.exists() == trains


def test_it_asks_first_and_again_if_work_was_done_meanwhile(project, tokens, alice, manager):
    address, form = url("delete-documents", project), {"documents": ids(project, "file.conllu")}
    alice.decide(tokens["a2"])
    page = manager.post(address, form).text
    assert "1 decision</strong>: 1 by alice" in page
    assert f"{url('export-options', project)}?file={project.uploads.get().pk}" in page
    alice.decide(tokens["b1"])
    assert "2 by alice" in manager.post(address, form | {"seen": 1}).text
    manager.get(address, form | {"seen": 2})
    assert not project.documents.get().deleting
    manager.post(address, form | {"seen": 2})
    assert project.documents.get().deleting
