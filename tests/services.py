"""A PostgreSQL and a Redis of one's own, on loopback, for tests and benchmarks.

with Postgres() as database, Redis() as broker:
    settings = {"DATABASE_URL": database.create("tagsift"), "CELERY_BROKER_URL": broker.url}
"""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support import wait_for

LOOPBACK = "127.0.0.1"


def _postgres_folder():
    debian = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    initdb = max(debian, key=lambda path: float(path.parts[-3]), default=shutil.which("initdb"))
    return initdb and Path(initdb).parent


POSTGRES, REDIS = _postgres_folder(), shutil.which("redis-server")


def free_port():
    with socket.create_server((LOOPBACK, 0)) as listener:
        return listener.getsockname()[1]


class _Service:
    """`crash` ends it without warning, and `start` brings it back on the same port."""

    owner = {}
    crash_signal = signal.SIGKILL

    def __enter__(self):
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="tagsift-service-")), free_port()
        self.process = None
        try:
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def prepare(self):
        pass

    def start(self):
        log = self.folder / "log"
        with log.open("ab") as file:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, stdout=file, stderr=file, **self.owner
            )
        wait_for(lambda: self.process.poll() is not None or self.answers())
        assert self.process.poll() is None, log.read_text()

    def crash(self):
        self.process.send_signal(self.crash_signal)
        self.process.wait()

    def __exit__(self, *exception):
        if self.process:
            self.crash()
        shutil.rmtree(self.folder, ignore_errors=True)


class Postgres(_Service):
    """Keywords are server settings, such as `fsync="off"`."""

    owner = {"user": "postgres"} if os.geteuid() == 0 else {}  # It refuses to run as root.
    crash_signal = signal.SIGQUIT  # No checkpoint is written, so the next start has to recover.

    def __init__(self, **settings):
        self.settings = {"listen_addresses": LOOPBACK, "unix_socket_directories": ""} | settings

    def prepare(self):
        if self.owner:
            shutil.chown(self.folder, **self.owner)
        options = ["--username=tagsift", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8"]
        command = [POSTGRES / "initdb", "--pgdata=data", "--no-sync", *options]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True, **self.owner)

    def command(self):
        settings = [f"--{name}={value}" for name, value in self.settings.items()]
        return [POSTGRES / "postgres", "-D", "data", "-p", str(self.port), *settings]

    def url(self, name="postgres"):
        return f"postgres://tagsift@{LOOPBACK}:{self.port}/{name}"

    def answers(self):
        try:
            psycopg.connect(self.url()).close()
        except psycopg.OperationalError:
            return False
        return True

    def create(self, name):
        """Make an empty database, and give its DATABASE_URL."""
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f'CREATE DATABASE "{name}"')
        return self.url(name)


class Redis(_Service):
    """It keeps nothing on disk, so a restart loses every message."""

    def command(self):
        return [REDIS, "--bind", LOOPBACK, "--port", str(self.port), "--save", ""]

    @property
    def url(self):
        return f"redis://{LOOPBACK}:{self.port}/0"

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, self.port)) == 0
