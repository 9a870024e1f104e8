"""Getting in between two steps of a job."""


def interrupt(monkeypatch, action, after=1):
    """Do `action` once, when the job has committed so many steps of one item each."""
    calls = iter([*[int] * (after - 1), action])
    monkeypatch.setattr("annotator.jobs.running.STEP_SECONDS", 0)
    monkeypatch.setattr("annotator.documents.arrival.STEP", 1)
    monkeypatch.setattr("annotator.documents.arrival.has_one_writer", lambda: True)
    monkeypatch.setattr("annotator.jobs.running.let_others_write", lambda: next(calls, int)())
