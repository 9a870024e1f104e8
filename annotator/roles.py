"""What a process of each role does until it is told to stop."""

import logging
import os
import warnings
from typing import Any

from celery.exceptions import SecurityWarning, WorkerTerminate
from celery.signals import worker_shutting_down
from django.db import Error as DatabaseTrouble
from django.db import close_old_connections, connection

from annotator import celery
from annotator.jobs.models import LAB_QUEUE
from annotator.serving import BEAT, SEARCH, free_jobs, stop_signal
from corpora import search
from taggers.training import warm_up

logger = logging.getLogger(__name__)


def _leave_the_job(**details: Any) -> None:
    """Celery would wait for it, and training can take an hour. Jobs survive being left."""
    raise WorkerTerminate(0)


def _work(queue: str) -> None:
    # Celery's warning about running as root concerns pickled messages; these are JSON.
    warnings.simplefilter("ignore", SecurityWarning)
    worker_shutting_down.connect(_leave_the_job)
    if queue == "training":
        warm_up()
    quiet = ["--loglevel=ERROR", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    try:
        celery.app.start(
            ["--quiet", "worker", "--pool=solo", f"--queues={queue}", f"--hostname={queue}", *quiet]
        )
    finally:
        connection.close()
        free_jobs(os.getpid(), crashed=False)


def _keep_search_copies() -> None:
    """On a web machine, where no worker does so."""
    stop = stop_signal()
    while not stop.is_set():
        try:
            close_old_connections()
            if search.tend():
                continue  # A copy is still behind.
        except DatabaseTrouble as error:
            logger.error("The search copies could not be refreshed: %s", error)
        stop.wait(celery.TICK_SECONDS)


def play(role: str) -> None:
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks would load every view.
    if hasattr(os, "nice"):
        os.nice(15 if role == LAB_QUEUE else 5)  # Correctors come first, and experiments last.
    if role == BEAT:
        celery.app.start(["--quiet", "beat", "--loglevel=ERROR"])
    elif role == SEARCH:
        _keep_search_copies()
    else:
        _work(role)
