"""Helpers for tests that run Tagsift as real processes, and for finding the shared data."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
SAMPLE = ROOT / "annotator" / "demo" / "sample"
TAGSIFT = Path(sys.executable).with_name("tagsift")
DATABASE_URLS = {}  # Of the data folders that `new_home` gave a PostgreSQL database.

NO_SHARED = "../shared is absent"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason=NO_SHARED)


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"no {program} on PATH")


def environment(home):
    """Never the developer's own data folder, database or broker."""
    own = ("CELERY_BROKER_URL", "DJANGO_SETTINGS_MODULE")
    places = {"TAGSIFT_HOME": str(home), "DATABASE_URL": DATABASE_URLS.get(home, "")}
    return {k: v for k, v in os.environ.items() if k not in own} | places


def run(home, *arguments, script=TAGSIFT, check=True, cwd=None):
    command = [script, *map(str, arguments)]
    done = subprocess.run(command, env=environment(home), capture_output=True, cwd=cwd, timeout=300)
    assert not check or done.returncode == 0, done.stderr.decode()
    return done


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return result


class Server:
    """`tagsift serve` on loopback, with its real workers."""

    def __init__(self, home, *options, script=TAGSIFT, port=0):
        self.home, self.log = home, home.with_suffix(".log")
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                [script, "serve", "--port", str(port), *options],
                env=environment(home),
                cwd=home.parent,
                stdout=log,
                stderr=log,
            )
        wait_for(lambda: "Ctrl-C" in self.output or self.process.poll() is not None)
        assert self.process.poll() is None, self.output
        links = re.findall(r"http://\S+", self.output)
        self.address, self.way_in = links[0].rstrip("/"), links[-1]

    @property
    def output(self):
        return self.log.read_text()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.send_signal(signal.SIGINT)
        try:
            self.process.wait(30)
        finally:
            self.process.kill()
