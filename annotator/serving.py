"""The processes that `serve`, `web` and `worker` keep running beside their own."""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

from django.db import Error as DatabaseTrouble
from django.db import close_old_connections

from annotator.celery import CONTROL_QUEUE
from annotator.jobs.actions import release_jobs, worker_name
from annotator.jobs.models import ACTIVE, LAB_QUEUE, QUEUES, Job

logger = logging.getLogger(__name__)

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8000
WORKERS = (*QUEUES, CONTROL_QUEUE)
TAGGER, BEAT, SEARCH, WEB = "documents", "beat", "search", "web"
# The laboratory's worker stays for this long, as one experiment often leads to another.
LINGER_SECONDS = 120
# A process that ends as soon as it starts must not keep a core busy with starting.
RESTART_SECONDS = 5
STOP_SECONDS = 6


def stop_signal() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    return stop


def follow_parent() -> None:
    """The pipe on standard input closes however the parent ends."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    threading.Thread(target=wait, daemon=True).start()


def free_jobs(pid: int, *, crashed: bool) -> None:
    with suppress(DatabaseTrouble):  # Then their leases run out instead.
        close_old_connections()
        release_jobs(worker_name(pid), crashed=crashed)


class Child:
    def __init__(self, role: str, listener: socket.socket | None) -> None:
        shared = [listener.fileno()] if listener and role == WEB else []
        self.role, self.started = role, time.monotonic()
        command = [sys.executable, "-P", "-m", "annotator.cli", "child", role, *map(str, shared)]
        # In a session of its own, it does not get the terminal's Ctrl-C.
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, start_new_session=True, pass_fds=shared
        )

    @property
    def ended(self) -> bool:
        return self.process.poll() is not None

    def stop(self) -> None:
        """Jobs are made to survive a kill. Requests get time to finish."""
        self.process.terminate() if self.role == WEB else self.process.kill()

    def clear_away(self, *, crashed: bool) -> None:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(STOP_SECONDS)
        self.process.kill()
        self.process.communicate()
        if self.role in QUEUES:
            free_jobs(self.process.pid, crashed=crashed)


class Children:
    """Keeps a process running for each of `roles`, but the laboratory's only while it has work."""

    def __init__(self, roles: Sequence[str], listener: socket.socket | None = None) -> None:
        self.roles, self.listener = roles, listener
        self._wanted_until = 0.0

    def __enter__(self) -> "Children":
        self.running = [Child(role, self.listener) for role in self.roles if role != LAB_QUEUE]
        return self

    def _follow_experiments(self) -> None:
        close_old_connections()
        present = [child for child in self.running if child.role == LAB_QUEUE]
        if Job.objects.filter(ACTIVE, kind=Job.Kind.LAB).exists():
            self._wanted_until = time.monotonic() + LINGER_SECONDS
            missing = self.roles.count(LAB_QUEUE) - len(present)
            self.running += [Child(LAB_QUEUE, None) for _ in range(missing)]
        elif time.monotonic() >= self._wanted_until:
            self._end(present)

    def _end(self, children: list[Child]) -> None:
        self.running = [child for child in self.running if child not in children]
        for child in children:
            child.stop()
        for child in children:
            child.clear_away(crashed=False)

    def tend(self) -> None:
        if LAB_QUEUE in self.roles:
            with suppress(DatabaseTrouble):
                self._follow_experiments()
        for place, child in enumerate(self.running):
            if child.ended and time.monotonic() >= child.started + RESTART_SECONDS:
                status = child.process.returncode
                logger.error("The %s worker ended (%s); starting another", child.role, status)
                child.clear_away(crashed=True)
                self.running[place] = Child(child.role, self.listener)

    def tend_until(self, stop: threading.Event) -> None:
        while not stop.wait(1):
            self.tend()

    def __exit__(self, *exception: object) -> None:
        self._end(self.running)
