"""A second worker tags a part of an upload."""

import pytest
from django.core.files.base import ContentFile

from annotator import tasks
from annotator.documents import arrival
from annotator.documents.actions import upload_file
from annotator.jobs import running, sharing
from annotator.jobs.actions import active_jobs, cancel_job, unresolved_failures
from annotator.jobs.models import Job, Parcel
from corpora import ledger
from corpora.models import Chunk
from tests.annotator.ruling import ByForm, new_model
from tests.annotator.test_long_imports import (  # noqa: F401
    IMPORT,
    as_worker,
    begun,
    said,
    small,
    turn,
)
from tests.building import assert_tallies_match_a_recount, conllu, store, work

pytestmark = pytest.mark.only_on("postgresql")
SHARE = Job.Kind.SHARE
SENTENCES = [f"to walk{i} fish amid 12" for i in range(16)]
TEXT = conllu(*SENTENCES)


@pytest.fixture
def tagged_by(monkeypatch):
    """The second words of the sentences that each worker has tagged."""
    found, tag = {}, ByForm.tag

    def noting(model, sentences):
        found.setdefault(arrival.this_worker(), []).extend(
            f for s in sentences for f in s.forms[1:2]
        )
        return tag(model, sentences)

    monkeypatch.setattr(ByForm, "tag", noting)
    monkeypatch.setattr(sharing, "load_model", lambda version: ByForm())
    monkeypatch.setattr(arrival, "SLOW_MODEL", 1)
    monkeypatch.setattr(sharing, "IDLE_SECONDS", 0)
    as_worker(monkeypatch, "first")
    return found


def second_worker(monkeypatch, handler=sharing.tag_parcels):
    with monkeypatch.context() as patch:
        as_worker(patch, "second")
        patch.setattr(running, "_parked", {})
        patch.setitem(tasks.HANDLERS, SHARE, handler)
        return turn(SHARE)


def arrive(run):
    raise running.Unfinished


def shared(project, monkeypatch):
    """An import that has parcels waiting."""
    stored = begun(project, TEXT)
    assert second_worker(monkeypatch, arrive)
    assert turn()
    return stored


def assert_as_one_worker_would(project, stored):
    assert not Parcel.objects.exists()
    assert not project.jobs.filter(kind=SHARE).exists()
    assert not ledger.totals(project.pk).untagged
    alone = upload_file(
        project, "b.conllu", ContentFile(TEXT.encode()), gold=False, allow_duplicate=True
    )
    work(IMPORT)
    assert said(stored) == said(alone)
    assert_tallies_match_a_recount(project)


def test_two_workers_each_tag_a_part_and_the_result_is_that_of_one(project, monkeypatch, tagged_by):
    stored = shared(project, monkeypatch)
    assert not active_jobs(project).filter(kind=SHARE).exists()
    while second_worker(monkeypatch) and turn():
        pass
    first, second = tagged_by["first"], tagged_by["second"]
    assert min(len(first), len(second)) >= 4
    assert sorted(first + second) == sorted(sentence.split()[1] for sentence in SENTENCES)
    assert_as_one_worker_would(project, stored)


def test_a_worker_alone_takes_no_turn_to_help_itself(project, tagged_by):
    begun(project, TEXT)
    assert project.jobs.filter(kind=SHARE).exists()
    assert not turn(SHARE)
    assert turn()
    assert not Parcel.objects.exists()


@pytest.mark.parametrize("killed", ["first", "second"])
def test_either_worker_may_be_killed(project, monkeypatch, tagged_by, killed):
    stored = shared(project, monkeypatch)
    if killed == "first":
        second_worker(monkeypatch)
        running._parked.clear()
    else:
        assert Parcel.objects.update(taken=True) == sharing.AHEAD
    work(IMPORT)
    assert_as_one_worker_would(project, stored)


def test_what_an_earlier_model_has_tagged_is_not_used(project, monkeypatch, tagged_by):
    shared(project, monkeypatch)
    second_worker(monkeypatch)
    new_model(project)
    work(IMPORT)
    assert set() < set(tagged_by["second"]) < set(tagged_by["first"])


def test_a_sweep_that_keeps_failing_stops_inviting_others(project, monkeypatch):
    store(project, TEXT)
    Chunk.objects.update(model=None)
    monkeypatch.setattr(ByForm, "tag", lambda *_: 1 / 0)
    assert not all(turn(Job.Kind.TAG) for _ in range(30))
    assert "ZeroDivisionError" in unresolved_failures(project).get().error


def test_a_cancelled_import_leaves_no_parcel(project, monkeypatch, tagged_by):
    stored = shared(project, monkeypatch)
    assert Parcel.objects.exists()
    cancel_job(stored.jobs.get())
    assert not Parcel.objects.exists()
    assert not second_worker(monkeypatch)
