"""An installation as separate processes, and those who use it through HTTP."""

import json
import re
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode
from uuid import uuid4

import psycopg

from tests.benchmarks import searching
from tests.services import LOOPBACK, Postgres, Redis, free_port
from tests.support import TAGSIFT, environment, wait_for

CSRF = "a" * 32
PATIENCE_SECONDS = 1800
WORKERS = ("documents", "training", "control")


class Stack(ExitStack):
    """On PostgreSQL, the web server and the workers have a data folder each, and share a Redis."""

    def __init__(self, folder, *, postgresql):
        super().__init__()
        self.folder, self.postgresql, self.port = folder, postgresql, free_port()
        self.settings, self.processes = {"TAGSIFT_BACKUP_HOURS": "0"}, {}
        self.home, self.starts = folder / "home", 0

    def prepare(self):
        self.folder.mkdir()
        if self.postgresql:
            self.settings["DATABASE_URL"] = self.enter_context(Postgres()).create("tagsift")
            self.settings["CELERY_BROKER_URL"] = self.enter_context(Redis()).url
        self.run("migrate")

    def run(self, *arguments, stdout=subprocess.DEVNULL):
        command, env = [TAGSIFT, *map(str, arguments)], environment(self.home) | self.settings
        done = subprocess.run(command, env=env, stdout=stdout, stderr=subprocess.PIPE)
        assert done.returncode == 0, done.stderr.decode()

    def step(self, name, *arguments):
        return searching.step(
            self.home, name, *arguments, module="scale_steps", settings=self.settings
        )

    def spawn(self, role, *arguments):
        home = self.folder / "web" if self.postgresql and role == "web" else self.home
        log = self.enter_context((self.folder / f"{role}.log").open("ab"))
        env = environment(home) | self.settings
        process = subprocess.Popen(  # In a session of its own, as a service is.
            [TAGSIFT, *arguments], env=env, stdout=log, stderr=log, start_new_session=True
        )
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def start(self):
        for role, arguments in ({"beat": ["beat"]} | {w: ["worker", w] for w in WORKERS}).items():
            self.processes[role] = self.spawn(role, *arguments)
        self._start_web()

    def restart_web(self):
        self.processes["web"].terminate()
        self.processes["web"].wait()
        self._start_web()

    def _start_web(self):
        self.processes["web"] = self.spawn("web", "web", f"--port={self.port}")
        self.starts, log = self.starts + 1, self.folder / "web.log"
        wait_for(lambda: self.check_alive() or log.read_text().count("Ctrl-C") == self.starts)

    def check_alive(self):
        for role, process in self.processes.items():
            assert process.poll() is None, (self.folder / f"{role}.log").read_text()[-2000:]

    def logged_errors(self):
        logs = "".join(path.read_text() for path in self.folder.glob("*.log"))
        return re.findall(r"^.* ERROR .*", logs, re.M)

    def megabytes_on_disk(self):
        def size(paths):
            return sum(path.stat().st_size for path in paths if path.is_file()) / 1e6

        copy = size((self.home / "search").rglob("*"))
        if not self.postgresql:
            return size(self.home.rglob("*")) - copy, copy
        with psycopg.connect(self.settings["DATABASE_URL"]) as connection:
            (stored,) = connection.execute("SELECT pg_database_size('tagsift')").fetchone()
        return stored / 1e6, copy

    def _megabytes(self, role):
        """Of the role's largest process, without mapped files and the search copy's keeper."""
        pid, sizes = self.processes[role].pid, [0]
        for each in [pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]:
            with suppress(OSError, TypeError):  # It has just ended.
                if b"\0search\0" not in Path(f"/proc/{each}/cmdline").read_bytes():
                    status = Path(f"/proc/{each}/status").read_text()
                    sizes.append(int(re.search(r"RssAnon:\s*(\d+)", status)[1]) / 1000)
        return max(sizes)

    @contextmanager
    def memory(self, *roles):
        """Gives a dictionary that gets each role's peak in MB, sampled ten times a second."""
        peaks, done = dict.fromkeys(roles, 0), threading.Event()

        def watch():
            while not done.is_set():
                peaks.update({role: max(peaks[role], self._megabytes(role)) for role in roles})
                done.wait(0.1)

        threading.Thread(target=watch).start()
        try:
            yield peaks
        finally:
            done.set()


class Answer(NamedTuple):
    status: int
    body: bytes  # Of a long one, the last megabyte.
    milliseconds: float

    def json(self):
        return json.loads(self.body)


class Visitor:
    """One person with one connection, signed in for pages and for the API."""

    def __init__(self, stack, login, project=1):
        self.http, self.tab = HTTPConnection(LOOPBACK, stack.port, PATIENCE_SECONDS), uuid4()
        self.stack, self.id, self.project = stack, login["id"], project
        self.headers = {
            "Cookie": f"tagsift_session={login['session']}; csrftoken={CSRF}",
            "X-CSRFToken": CSRF,
            "Authorization": f"Bearer {login['token']}",
            "Content-Type": "application/x-www-form-urlencoded",
        }
        self._used, self._starts = 0, stack.starts

    def attempt(self, path, body=None, headers=()):
        """A relative path is below the project's pages, and one after `api:` below its API."""
        path = path.replace("api:", f"/api/projects/{self.project}/").rstrip("/" * (path == "api:"))
        path = path if path.startswith("/") else f"/projects/{self.project}/{path}"
        body, began = urlencode(body) if isinstance(body, dict) else body, time.perf_counter()
        if began - self._used > 60 or self._starts != self.stack.starts:  # The server has hung up.
            self.http.close()
            self._starts = self.stack.starts
        try:
            method = "GET" if body is None else "POST"
            self.http.request(method, path, body, self.headers | dict(headers))
            response, last = self.http.getresponse(), b""
            while piece := response.read(2**20):
                last = piece
        except OSError:
            self.http.close()
            raise
        self._used = time.perf_counter()
        return Answer(response.status, last, 1000 * (self._used - began))

    def ask(self, path, body=None, headers=()):
        answer = self.attempt(path, body, headers)
        assert answer.status < 400, f"{path}: {answer.status} {answer.body[:300]}"
        return answer

    def send_json(self, path, value):
        return self.ask(path, json.dumps(value), {"Content-Type": "application/json"})

    def upload(self, file, path="api:uploads", field="file"):
        part = '--cut\r\nContent-Disposition: form-data; name="{}"{}\r\n\r\n'.format
        head = part("kind", "") + "text\r\n" + part(field, f'; filename="{file.name}"')
        body = head.encode() + file.read_bytes() + b"\r\n--cut--\r\n"
        return self.ask(path, body, {"Content-Type": "multipart/form-data; boundary=cut"})

    def busy_with(self):
        return {job["kind"] for job in self.ask("api:jobs?active=true").json()["items"]}

    def wait(self, *kinds, seconds=0.3):
        """Until no job of these kinds, or of any, is active."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (busy := self.busy_with()) and (not kinds or busy & set(kinds)):
            assert time.monotonic() < deadline, f"still busy with {busy}"
            self.stack.check_alive()
            time.sleep(seconds)
        failed = [job for job in self.ask("api:jobs").json()["items"] if job["state"] == "failed"]
        assert not failed, failed
