"""The background processes of `tagsift serve`."""

import logging
import subprocess
import sys
from contextlib import suppress

from django.db import DatabaseError, close_old_connections

from annotator.celery import CONTROL_QUEUE
from annotator.jobs.actions import release_jobs, worker_name
from annotator.jobs.models import QUEUES

logger = logging.getLogger(__name__)

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8000
ROLES = (*QUEUES, CONTROL_QUEUE, "beat")


def _start(role: str) -> "subprocess.Popen[bytes]":
    # The pipe closes however this process ends, and the worker follows. In a session of its own,
    # the worker does not get the terminal's Ctrl-C.
    command = [sys.executable, "-P", "-m", "annotator.cli", "worker", role]
    return subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)


def _end(process: "subprocess.Popen[bytes]", *, crashed: bool) -> None:
    process.kill()  # Jobs are made to survive this.
    process.communicate()
    with suppress(DatabaseError):  # Then its lease runs out instead.
        close_old_connections()
        release_jobs(worker_name(process.pid), crashed=crashed)


class Workers:
    """Keeps one process running for each role."""

    def __enter__(self) -> "Workers":
        self.processes = {role: _start(role) for role in ROLES}
        return self

    def restart_ended(self) -> None:
        for role, process in self.processes.items():
            if process.poll() is not None:
                logger.error("The %s worker ended (%s); starting another", role, process.returncode)
                _end(process, crashed=True)
                self.processes[role] = _start(role)

    def __exit__(self, *exception: object) -> None:
        for process in self.processes.values():
            _end(process, crashed=False)
