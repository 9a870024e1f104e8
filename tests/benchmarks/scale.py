"""Times the application on a million words, with `tagsift serve` and its real workers.

Run it with `make bench NAME=scale`. It needs ../shared.
"""

import re
import sys
import tempfile
import time
from pathlib import Path
from statistics import quantiles
from uuid import uuid4

from playwright.sync_api import sync_playwright

from tests.benchmarks.report import Report
from tests.support import SHARED, Server, run, wait_for

COPIES = 5
PASSWORD = "correct horse staple"
PAGES = ["dashboard", "documents", "threshold", "models", "blacklist", "tagset", "review"]
GOALS = {
    "upload to tagged and stored": {"least": 15_000},
    "re-tagging with another model": {"least": 15_000},
    "blacklist check": {"most": 30},
    "export": {"least": 200_000},
}


class Visitor:
    """The admin, signed in to project 1, timing each request."""

    def __init__(self, playwright, server):
        self.http, self.tab = playwright.request.new_context(base_url=server.address), uuid4().hex
        self.times, self.waiting = {}, []
        self.http.get("/setup/")
        account = {"username": "admin", "password1": PASSWORD, "password2": PASSWORD}
        self.request("/setup/", {"code": server.way_in.partition("=")[2], **account})

    def request(self, path, form=None, *, name="", **options):
        cookies = {
            cookie["name"]: cookie["value"] for cookie in self.http.storage_state()["cookies"]
        }
        began = time.perf_counter()
        response = self.http.fetch(
            path if path.startswith("/") else f"/projects/1/{path}",
            method="GET" if form is None and not options else "POST",
            form=form,
            headers={"X-CSRFToken": cookies["csrftoken"]},
            timeout=0,
            **options,
        )
        self.times.setdefault(name, []).append(1000 * (time.perf_counter() - began))
        assert response.ok, f"{path}: {response.status}"
        return response

    def upload(self, name, text):
        file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
        self.request("documents/upload/", multipart={"kind": "text", "files": file})
        button = r'name="import" value="(\d+)"'
        ready = wait_for(lambda: re.search(button, self.request("documents/previews/").text()))
        self.request("documents/previews/", {"import": ready[1]})

    def busy(self):
        return "hx-trigger" in self.request("documents/").text()

    def decide(self, when):
        if not self.waiting:
            screen = {"tab": self.tab, "queue": "review"}
            data = self.request("review/items/", screen, name=f"loading items, {when}").json()
            words = {word["id"]: word for s in data["sentences"] for word in s["words"]}
            self.waiting = [(item["queue"], words[item["token"]]) for item in data["items"]]
        queue, word = self.waiting.pop(0)
        act = {"client_id": uuid4().hex, "tab": self.tab, "queue": queue, "person": 1}
        seen = {"seen_version": word["version"], "doubt": word["doubts"][0], "milliseconds": 1000}
        form = act | seen | {"tag": word["tag"], "lemma": word["lemma"]}
        self.request(f"review/tokens/{word['id']}/decide/", form, name=f"saving a decision, {when}")


def seconds(action):
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def measure(visitor, text):
    """Yields name, value and unit."""
    visitor.upload("small.txt", text[:100_000])
    wait_for(lambda: not visitor.busy())
    settings = {"name": "p", "retrain_decisions": 0, "retrain_hours": 0, "check_hours": 0}
    visitor.request("settings/", settings | {"reviews_per_spot_check": 10})

    def work_until_idle(when=None):
        while visitor.busy():
            if when:
                visitor.decide(when)
            time.sleep(0.5)

    took = seconds(
        lambda: (visitor.upload("large.txt", text * COPIES), work_until_idle("during import"))
    )
    words = int(
        re.search(
            r'large.txt.*?"n wide">([\d,]+)', visitor.request("documents/?q=large").text(), re.S
        )[1].replace(",", "")
    )
    yield "upload to tagged and stored", words / took, "words/s"
    for _ in range(300):
        visitor.decide("idle")
    # The scripted corrector confirms the first model, so a second may not be promoted. Tag with
    # the first model again if it was, and with the second if not.
    visitor.request("models/retrain/", {})
    work_until_idle("during retraining")
    other = re.search(r"models/\d+/use/", visitor.request("models/").text())[0]
    took = seconds(lambda: (visitor.request(other, {}), work_until_idle("during re-tagging")))
    yield "re-tagging with another model", words / took, "words/s"
    entry = {"form": "that", "tag": "SCONJ", "level": "suspect"}
    yield (
        "blacklist check",
        seconds(lambda: (visitor.request("blacklist/", entry), work_until_idle())),
        "s",
    )
    for _ in range(20):
        visitor.request(
            "review/items/", {"tab": visitor.tab, "queue": "findings"}, name="loading findings"
        )
        visitor.request("review/tags/?q=verb+past", name="tag search")
        for page in PAGES:
            visitor.request(f"{page}/", name=f"{page} page")
    yield "export", words / seconds(lambda: visitor.request("export/?without-gold")), "words/s"
    for name, times in visitor.times.items():
        if name and len(times) > 1:
            yield f"{name}, p95", quantiles(times, n=20, method="inclusive")[-1], "ms"


def goal(name, unit):
    if unit == "ms":
        return {"most": 150 if name.startswith("saving") else 500}
    return GOALS[name]


def main():
    report = Report("scale")
    english = (SHARED / "data/en/train.conllu").read_text()
    text = "".join(re.findall(r"^# text = (.*\n)", english, re.M))
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        home = Path(folder) / "home"
        run(home, "import", "p", SHARED / "data/en/dev.conllu", "--gold")
        with Server(home) as server:
            for name, value, unit in measure(Visitor(playwright, server), text):
                report.check(f"{name} ({unit})", value, ",.0f", required=False, **goal(name, unit))
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
