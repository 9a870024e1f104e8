"""Times each feature through each of its interfaces, on a small and a large project."""

import json
import re
import time
from uuid import uuid4

from tests.benchmarks import scale_text
from tests.benchmarks.scale_run import page_times
from tests.benchmarks.scale_stack import Visitor
from tests.support import wait_for

WORDS = {"small": 2000, "large": 200_000}
BATCH = 1000
ROWS = 45
QUERY = "q=%5Btag%3D%22NOUN%22%5D"


class Features:
    """What `timed` lists does one thing, and returns when its jobs are done."""

    def __init__(self, stack, login, name, words):
        self.stack, self.name = stack, name
        self.visitor = Visitor(stack, login, 1 + list(WORDS).index(name))
        paths = {way: stack.folder / f"{name}-{way}.txt" for way in ("page", "API", "command")}
        self.texts = {
            way: scale_text.write(path, words / len(paths), seed)
            for seed, (way, path) in enumerate(paths.items())
        }
        self.model = stack.folder / "model"

    def _job(self, path, body=None):
        self.visitor.ask(path, body or {})
        self.visitor.wait(seconds=0.1)

    def import_by_page(self):
        self.visitor.upload(self.texts["page"], "documents/upload/", "files")
        button = rb'name="import" value="(\d+)"'
        ready = wait_for(lambda: re.search(button, self.visitor.ask("documents/previews/").body))
        self._job("documents/previews/", {"import": int(ready[1])})

    def import_by_api(self):
        self.visitor.upload(self.texts["API"])
        self.visitor.wait(seconds=0.1)

    def _hits(self):
        return self.visitor.ask(f"api:search?{QUERY}&limit={BATCH}").json()["hits"]

    def batch_by_page(self):
        rows = [
            {"token": h["token"], "tag": h["tag"]["id"], "lemma": h["lemma"], "doubt": 0}
            | {"seen_version": h["version"]}
            for h in self._hits()
        ]
        act = {"client_id": uuid4(), "tab": uuid4(), "queue": "search", "person": self.visitor.id}
        path = f"review/tokens/{rows[0]['token']}/batch/"
        self.visitor.ask(path, act | {"rows": json.dumps(rows)})

    def batch_and_undo_by_api(self):
        fields = ("token", "version", "lemma")
        rows = [{name: h[name] for name in fields} | {"tag": h["tag"]["id"]} for h in self._hits()]
        made = self.visitor.send_json("api:decisions", {"decisions": rows}).json()
        self._job(f"api:batches/{made['batch']}/undo")

    def report_by_api(self):
        complaints = [{"token": hit["token"], "message": "No parse."} for hit in self._hits()]
        self.visitor.send_json("api:reports", {"name": "Parser", "complaints": complaints})
        self.visitor.wait(seconds=0.1)

    def timed(self):
        """By feature and interface, in an order in which each has what it needs."""
        ask, run, text = self.visitor.ask, self.stack.run, self.texts["command"]
        return {
            "import, page": self.import_by_page,
            "import, API": self.import_by_api,
            "import, command": lambda: run("import", self.name, text),
            "first search after an import, page": lambda: ask(f"search/?{QUERY}"),
            "search and download, page": lambda: ask(f"search/download/?{QUERY}"),
            "export, page": lambda: ask("export/?format=conllu"),
            "export, API": lambda: ask("api:export?format=conllu"),
            "export, command": lambda: run("export", self.name, "--format=conllu"),
            "search and batch, page": self.batch_by_page,
            "search, batch and undo, API": self.batch_and_undo_by_api,
            "search and report, API": self.report_by_api,
            "checks, page": lambda: self._job("blacklist/", {"form": "that", "level": "suspect"}),
            "freezing for an audit, page": lambda: self._job("releases/", {"margin": 2}),
            "retraining and re-tagging, API": lambda: self._job("api:retrain"),
            "statistics, command": lambda: run("lab", "statistics", "--project", self.name),
            "tag, command": lambda: run("tag", text, "--model", self.model),
            "convert, command": lambda: run("convert", text, "--to=conllu"),
            "backup, command": lambda: run("backup", self.stack.folder / f"{self.name}.zip"),
        }


def _times(features, report):
    times, project = {}, features.visitor.project
    for label, work in features.timed().items():
        with report.guarding(f"interfaces: {label}"):
            began = time.perf_counter()
            work()
            times[label] = time.perf_counter() - began
    features.stack.step("add_campaigns", project)
    pages = page_times(features.visitor, features.stack.step("addresses", project), loads=1)
    return times | {f"GET {name[:45]}": own[-1] / 1000 for name, own in pages.items()}


def measure(stack, report, size):
    stack.prepare()
    gold = scale_text.gold(stack.folder / "gold.conllu", size / 4)
    for name in WORDS:
        stack.run("import", name, gold, "--gold")
    stack.run("train", gold, "--model", stack.folder / "model")
    admin, *_ = stack.step("add_people", 6)
    stack.start()
    sizes = {name: max(round(words * size), WORDS["small"]) for name, words in WORDS.items()}
    small, large = (_times(Features(stack, admin, *each), report) for each in sizes.items())
    report.check("interfaces: errors in the logs", len(stack.logged_errors()), "d", most=0)
    print(f"{'Seconds, the slowest first, by words':<52}{sizes['small']:>9,}{sizes['large']:>9,}")
    for label in sorted(small.keys() & large.keys(), key=large.get, reverse=True)[:ROWS]:
        print(f"{label:<52}{small[label]:>9.2f}{large[label]:>9.2f}", flush=True)
