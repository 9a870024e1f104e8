"""The background processes of `tagsift serve`."""

import logging
import subprocess
import sys
import time
from contextlib import suppress

from django.db import DatabaseError, close_old_connections

from annotator.celery import CONTROL_QUEUE
from annotator.jobs.actions import release_jobs, worker_name
from annotator.jobs.models import ACTIVE, LAB_QUEUE, QUEUES, Job

logger = logging.getLogger(__name__)

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8000
ROLES = (*QUEUES, CONTROL_QUEUE, "beat")
# The laboratory's worker stays for this long, as one experiment often leads to another.
LINGER_SECONDS = 120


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
    """Keeps one process running for each role, and for the laboratory while it has work."""

    def __enter__(self) -> "Workers":
        self.processes = {role: _start(role) for role in ROLES if role != LAB_QUEUE}
        self._wanted_until = 0.0
        return self

    def _follow_experiments(self) -> None:
        close_old_connections()
        if Job.objects.filter(ACTIVE, kind=Job.Kind.LAB).exists():
            self._wanted_until = time.monotonic() + LINGER_SECONDS
            if LAB_QUEUE not in self.processes:
                self.processes[LAB_QUEUE] = _start(LAB_QUEUE)
        elif LAB_QUEUE in self.processes and time.monotonic() >= self._wanted_until:
            _end(self.processes.pop(LAB_QUEUE), crashed=False)

    def tend(self) -> None:
        with suppress(DatabaseError):
            self._follow_experiments()
        for role, process in self.processes.items():
            if process.poll() is not None:
                logger.error("The %s worker ended (%s); starting another", role, process.returncode)
                _end(process, crashed=True)
                self.processes[role] = _start(role)

    def __exit__(self, *exception: object) -> None:
        for process in self.processes.values():
            _end(process, crashed=False)
