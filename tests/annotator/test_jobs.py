import pytest
from django.utils import timezone
from kombu import Connection, Producer

from annotator import tasks
from annotator.jobs import actions
from annotator.jobs.actions import cancel_job, request_job, unresolved_failures
from annotator.jobs.models import Job
from annotator.jobs.running import MAX_CRASHES, Superseded, claim
from annotator.jobs.transport import Transport
from annotator.training import tagging
from corpora.models import Chunk
from tests.building import add_sample, at_once, conllu, upload, work


@pytest.fixture
def job(project):
    request_job(project.pk, Job.Kind.CHECK)
    return project.jobs.get()


def states(project):
    return list(project.jobs.order_by("pk").values_list("state", flat=True))


def test_requests_coalesce_while_waiting(project, job):
    request_job(project.pk, Job.Kind.CHECK)
    work()
    assert states(project) == ["done"]


def test_requests_during_a_run_give_one_more_run(project, job):
    run = claim(job)
    request_job(project.pk, Job.Kind.CHECK)
    request_job(project.pk, Job.Kind.CHECK)
    run.end()
    assert states(project) == ["done", "queued"]


@pytest.mark.django_db(transaction=True)
def test_of_workers_woken_together_one_gets_the_job(project, job):
    copies = [Job.objects.get() for _ in range(4)]
    runs = at_once(*[lambda copy=copy: claim(copy) for copy in copies])
    assert sum(run is not None for run in runs) == 1


def test_a_silent_workers_job_is_taken_over_and_it_can_write_no_more(project, job):
    silent = claim(job)
    assert not actions.claimable().exists()
    project.jobs.update(lease_until=timezone.now())
    assert claim(actions.claimable().get())
    with pytest.raises(Superseded), silent.step(0.5):
        pass
    silent.end()
    assert states(project) == ["running"]


def test_a_cancelled_job_stops_at_its_next_report(job):
    run = claim(job)
    cancel_job(job)
    with pytest.raises(Superseded):
        run.report(0.5)


def test_the_sweeper_makes_up_for_a_lost_message(job, monkeypatch):
    woken = []
    monkeypatch.setattr(actions, "wake", woken.append)
    tasks.tick()
    assert woken == ["documents"]


@pytest.mark.django_db(transaction=True)
def test_a_broken_broker_loses_no_request(project, monkeypatch):
    monkeypatch.setattr(actions, "wake", lambda queue: 1 / 0)
    request_job(project.pk, Job.Kind.CHECK)
    assert states(project) == ["queued"]


def test_a_job_that_keeps_failing_is_given_up_with_its_cause(project, job, monkeypatch):
    tries = []
    with monkeypatch.context() as patch:
        patch.setitem(tasks.HANDLERS, Job.Kind.CHECK, lambda run: tries.append(1) or 1 / 0)
        work()
    assert len(tries) == MAX_CRASHES
    assert "ZeroDivisionError" in unresolved_failures(project).get().error
    request_job(project.pk, Job.Kind.CHECK)
    work()
    assert not unresolved_failures(project).exists()


@pytest.mark.usefixtures("one_trial")
def test_a_long_sweep_takes_turns_and_still_finishes(project, monkeypatch):
    monkeypatch.setattr(actions, "TURN_SECONDS", 0)
    monkeypatch.setattr(tagging, "CHUNKS_A_BATCH", 1)
    upload(project, "The river runs past the town.\n\n" * 400, "long.txt")
    add_sample(project)
    assert sum(job.attempt for job in project.jobs.filter(kind=Job.Kind.TAG)) > 3
    assert not Chunk.objects.filter(document__upload__gold=False, model=None).exists()


def test_a_failed_import_is_not_hidden_by_a_namesake_in_the_same_batch(project):
    upload(project, "broken", "a.conllu")
    upload(project, conllu("fine"), "a.conllu")
    work()
    assert unresolved_failures(project).count() == 1


def test_a_half_written_message_does_not_stop_the_embedded_broker(tmp_path):
    folders = dict.fromkeys(["data_folder_in", "data_folder_out", "control_folder"], str(tmp_path))
    (tmp_path / "0_x.documents.msg").touch()
    with Connection(transport=Transport, transport_options=folders) as connection:
        queue = connection.SimpleQueue("documents")
        with pytest.raises(queue.Empty):
            queue.get_nowait()
        Producer(connection).publish("wake", routing_key="documents")
        assert queue.get_nowait().payload == "wake"
