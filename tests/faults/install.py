"""An installation of real processes, each of which can be killed."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from itertools import count

from tests.services import LOOPBACK, free_port
from tests.support import ROOT, environment, wait_for

# Long enough for a machine on which other tests keep every core busy.
PATIENCE_SECONDS = 300


class Install:
    """Without services: SQLite and the embedded broker. With them, no two share a data folder."""

    def __init__(self, folder, postgres=None, redis=None):
        self.folder, self.postgres, self.redis = folder, postgres, redis
        self.traps, self.port = folder / "traps", free_port()
        self.address, self.pids, self._numbers = f"http://{LOOPBACK}:{self.port}", {}, count()
        self.roles = {
            "web": ["web", f"--port={self.port}", "--processes=1"],
            **{role: ["worker", role] for role in ("documents", "training", "control")},
            "beat": ["beat"],
        }
        self.settings = {}
        if postgres:
            self.roles["more documents"] = self.roles["documents"]
            self.settings = {"DATABASE_URL": postgres.create("t"), "CELERY_BROKER_URL": redis.url}

    def __enter__(self):
        self.traps.mkdir()
        shared = {"DJANGO_SETTINGS_MODULE": "annotator.settings", "TRAPS": str(self.traps)}
        self._nursery = subprocess.Popen(
            [sys.executable, "-m", "tests.faults.nursery"],
            # A pool of threads does not survive a fork.
            env=environment(self.folder / "home") | shared | {"OPENBLAS_NUM_THREADS": "1"},
            cwd=ROOT,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        return self

    def __exit__(self, kind, *error):
        self._nursery.communicate()
        for log in sorted(self.folder.glob("*.log")) if kind else []:
            print(f"--- {log.name}\n{log.read_text()[-1500:]}", file=sys.stderr)

    @property
    def is_open(self):
        return self._nursery.poll() is None

    def _fork(self, name, function, arguments, settings=None):
        log = self.folder / f"{next(self._numbers):03}-{name}.log"
        home = {"TAGSIFT_HOME": str(log.with_suffix(""))} if self.postgres or settings else {}
        wish = {"function": function, "arguments": arguments, "log": str(log)}
        wish["environment"] = home | (settings or self.settings)
        print(json.dumps(wish), file=self._nursery.stdin, flush=True)
        return int(self._nursery.stdout.readline()), log

    def call(self, function, *arguments, settings=None):
        """Run a function of `inside` in a process of its own, and give what it printed last."""
        _, log = self._fork(function, function, arguments, settings)
        status = log.with_suffix(".log.status")
        assert self.wait(lambda: status.exists() and status.read_text()) == "0", log.read_text()
        return json.loads(log.read_text().splitlines()[-1])

    def wait(self, condition):
        def checked():
            for role, (_, log) in list(self.pids.items()):
                assert not log.with_suffix(".log.status").exists(), f"{role} ended by itself"
            return condition()

        return wait_for(checked, PATIENCE_SECONDS)

    def start(self, *roles):
        for role in roles or self.roles:
            self.pids[role] = self._fork(role, "tagsift", self.roles[role])

    def kill(self, role):
        pid, log = self.pids.pop(role)
        os.kill(pid, signal.SIGKILL)
        self.wait(log.with_suffix(".log.status").exists)

    def set_trap(self, name, step=0):
        (self.folder / "trap").write_text(str(step))
        (self.folder / "trap").rename(self.traps / name)

    @contextmanager
    def trapped(self, name):
        """Gives the role of the process that ran into the trap, and holds it there."""
        sprung = self.wait(lambda: next(self.traps.glob(f"{name}.sprung-*"), None))
        yield next(role for role, (pid, _) in self.pids.items() if sprung.name.endswith(f"-{pid}"))
        sprung.unlink()

    @contextmanager
    def messages_lost(self):
        """All that is sent in the block, and all that waited before it."""
        if self.redis:
            self.redis.crash()
            yield
            self.redis.start()
            return
        pid, _ = self.pids["documents"]
        os.kill(pid, signal.SIGSTOP)  # Call this while it is idle, and so holds no lock.
        yield
        shutil.rmtree(self.folder / "home" / "spool", ignore_errors=True)
        os.kill(pid, signal.SIGCONT)

    @contextmanager
    def disk_full(self):
        """No process of Tagsift can write a byte to any file."""
        pids = [pid for pid, _ in self.pids.values()]
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        for pid in pids:
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, usual[1]))
        yield
        for pid in pids:
            resource.prlimit(pid, resource.RLIMIT_FSIZE, usual)
