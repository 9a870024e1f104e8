"""What a process of each role does until it is told to stop."""

import logging
import os
import time
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

from celery.exceptions import SecurityWarning, WorkerTerminate
from celery.signals import worker_shutting_down
from django.db import Error as DatabaseTrouble
from django.db import close_old_connections, connection

from annotator import celery
from annotator.celery import CONTROL_QUEUE
from annotator.serving import BEAT, SEARCH, TAGGER, free_jobs, stop_signal
from corpora import search
from taggers.training import warm_up

logger = logging.getLogger(__name__)

# Correctors come first, and then those who take the project's lock that correctors wait for.
NICENESS, NICEST = {TAGGER: 8, CONTROL_QUEUE: 12, "training": 15}, 19
SESSION_GROUP = Path("/proc/self/autogroup")
GROUP_TRIES = 10  # Linux takes one such change in a tenth of a second.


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


def _give_way(niceness: int) -> None:
    """Linux shares the cores between sessions first, and each of PostgreSQL's processes has one."""
    os.nice(niceness)
    for _ in range(GROUP_TRIES if os.getsid(0) == os.getpid() and SESSION_GROUP.exists() else 0):
        with suppress(OSError):
            SESSION_GROUP.write_text(str(niceness))
            return
        time.sleep(0.1)


def play(role: str) -> None:
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks would load every view.
    if hasattr(os, "nice"):
        _give_way(NICENESS.get(role, NICEST))
    if role == BEAT:
        celery.app.start(["--quiet", "beat", "--loglevel=ERROR"])
    elif role == SEARCH:
        _keep_search_copies()
    else:
        _work(role)
