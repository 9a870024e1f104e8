"""Those who use an `Install`, over HTTP."""

import threading
import time
from contextlib import suppress
from itertools import cycle
from uuid import uuid4

import requests

CSRF = "x" * 32
RETRY_SECONDS = 0.1


class Visitor:
    def __init__(self, install, login):
        self.install, self.id, self.http = install, login["id"], requests.Session()
        self.http.trust_env = False
        self.http.cookies.update(login["cookies"] | {"csrftoken": CSRF})
        self.http.headers.update({"Authorization": f"Bearer {login['token']}", "X-CSRFToken": CSRF})

    def attempt(self, path, **sent):
        """None if the server is out of order."""
        with suppress(requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
            method, address = "POST" if sent else "GET", self.install.address + path
            answer = self.http.request(method, address, allow_redirects=False, **sent)
            assert not 400 <= answer.status_code < 500, f"{path}: {answer.text}"
            return answer or None
        return None

    def ask(self, path, **sent):
        return self.install.wait(lambda: self.attempt(path, **sent))

    def upload(self, project, name, content):
        kind = "gold" if name.endswith(".conllu") else "text"
        sent = {"data": {"kind": kind}, "files": {"file": (name, content)}}
        assert self.ask(f"/api/projects/{project}/uploads", **sent).json()["uploads"]

    def wait_for_jobs(self, project):
        def is_idle():
            time.sleep(0.2)  # Asking costs the server more than many a job.
            return not self.ask(f"/api/projects/{project}/jobs?active=true").json()["items"]

        self.install.wait(is_idle)

    def export(self, project):
        return self.ask(f"/api/projects/{project}/export?format=conllu&doubt=true").text


class Corrector(Visitor):
    """Sends decisions as the review screen's outbox does: in order, each until it is answered."""

    def __init__(self, install, login, project, words):
        super().__init__(install, login)
        self.project, self.words, self.tab = project, cycle(words), uuid4()
        self.acknowledged, self.retries, self.error = [], 0, None
        self._due, self._turns = 0, threading.Semaphore(0)
        threading.Thread(target=self._work, daemon=True).start()

    def decide(self, decisions):
        """In the background."""
        self._due += decisions
        self._turns.release(decisions)

    def is_done(self):
        assert not self.error, self.error
        return len(self.acknowledged) == self._due

    def _work(self):
        try:
            while self._turns.acquire():
                self._decide(next(self.words))
        except Exception as error:
            self.error = error

    def _decide(self, word):
        client_id, tag = str(uuid4()), word["tag"]["id"]
        lemma = f"{word['lemma']}-{self.id}-{len(self.acknowledged)}"
        act = {"client_id": client_id, "tab": self.tab, "queue": "document", "person": self.id}
        data = act | {"tag": tag, "lemma": lemma, "seen_version": 0, "doubt": 0}
        path = f"/projects/{self.project}/review/tokens/{word['token']}/decide/"
        while (answer := self.attempt(path, data=data)) is None:
            self.retries += 1
            assert self.install.is_open
            time.sleep(RETRY_SECONDS)
        assert answer.json()["word"]["lemma"] == lemma
        self.acknowledged.append([client_id, word["token"], tag, lemma])
