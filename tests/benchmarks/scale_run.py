"""A project grows to its full size on one stack, and is timed on the way."""

import math
import time
from functools import partial
from statistics import median

import numpy as np

from tests.benchmarks import scale_text
from tests.benchmarks.scale_load import Corrector, working
from tests.benchmarks.scale_stack import Visitor
from tests.support import wait_for

MILLION, PROJECTED_WORDS = 1_000_000, 50_000_000
DECIDED_SHARE = 0.1  # Of the first million words.
LOADS, SECONDS_A_PAGE, PAGES_LISTED = 20, 2, 12
LOAD_SECONDS, STARTING_SECONDS = 40, 5
# Memory counts as flat if ten times the words take at most this much more of it.
FLAT = 1.25
BEHIND = b"still being indexed"


def p95(values):
    return float(np.percentile(values, 95))


def page_times(visitor, addresses, loads, before=lambda: None):
    """Milliseconds by name, of the routes that take GET. The first of each is a cold one."""
    times = {}
    for name, address in addresses.items():
        first = visitor.attempt(address)  # A failure shows among the errors in the logs.
        if first.status == 200:
            own = times[name] = [first.milliseconds]
            while len(own) <= loads and (len(own) < 2 or sum(own[1:]) < 1000 * SECONDS_A_PAGE):
                before()
                own.append(visitor.ask(address).milliseconds)
    return times


class Run:
    def __init__(self, stack, report, size):
        self.stack, self.report, self.size = stack, report, size
        self.name = "PostgreSQL" if stack.postgresql else "SQLite"
        self.words, self.rates, self.peaks, self.slowest_page = 0, {}, {}, None

    def stages(self):
        first = [partial(self.grow, 1), self.export, self.add_history]
        more = [self.share, partial(self.grow, 8), self.export, self.compare_memory]
        more *= self.stack.postgresql
        last = [self.pages, self.project_to_50_million, self.team, self.team_in_a_sweep, self.logs]
        return [*first, *more, *last]

    def note(self, label, value, spec=",.0f"):
        self.report.note(f"{self.name}: {label}", value, spec)

    def at_most(self, label, value, must, goal=None, spec=",.0f"):
        bounds = {"must": (None, must), "goal": goal and (None, goal)}
        self.report.target(f"{self.name}: {label}", value, spec, **bounds)

    def start(self):
        self.stack.prepare()
        gold = scale_text.gold(self.stack.folder / "gold.conllu", self.size)
        self.stack.run("import", "p", gold, "--gold")
        admin, *people = self.stack.step("add_people", 50 if self.stack.postgresql else 10)
        self.stack.start()
        self.admin = Visitor(self.stack, admin)
        self.correctors = [Corrector(self.stack, login) for login in people]
        self.admin.wait()
        # The worker loads its compiled code once, and the queue is empty before the upload.
        (few := self.stack.folder / "few.txt").write_text("It is.")
        self.admin.upload(few)
        self.admin.wait()
        while self.correctors[0].load():
            self.correctors[0].decide()
        self.gold = self.admin.ask("api:").json()["words"]

    def _text(self, millions, seed):
        path = self.stack.folder / f"text-{seed}.txt"
        return scale_text.write(path, millions * MILLION * self.size, seed)

    def _peak(self, name, megabytes):
        self.peaks.setdefault(name, []).append(megabytes)
        self.note(f"  peak memory, {name}, MB", megabytes)

    def _fresh_web(self):
        """So that its memory is not that of earlier work, such as the vocabulary of a search."""
        self.stack.restart_web()
        time.sleep(STARTING_SECONDS)

    def grow(self, millions):
        text, before = self._text(millions, seed=millions), self.words
        self._fresh_web()
        with self.stack.memory("web", "documents") as peaks:
            began = time.perf_counter()
            self.admin.upload(text)
            if not before:
                wait_for(lambda: self.correctors[0].load())
                self.at_most("first token ready, s", time.perf_counter() - began, 10, 3, ".1f")
            self.admin.wait("import", "tag", seconds=0.5)
            seconds = time.perf_counter() - began
        counts = self.admin.ask("api:").json()
        assert not counts["untagged"], counts
        self.words = counts["words"] - self.gold
        rate, must = (self.words - before) / seconds, 30_000 if self.stack.postgresql else 15_000
        label = f"{self.name}: {self.words - before:,} words to tagged, words/s"
        self.report.target(label, rate, ",.0f", must=must, goal=2 * must)
        self.rates["import and tagging"] = rate
        self._peak("import and tagging", peaks["documents"])
        self._peak("receiving the upload", peaks["web"])
        self._settle("  then the checks and the search copy, s")

    def share(self):
        text, before = self._text(1, seed=2), self.words
        second = self.stack.spawn("second", "worker", "documents")
        time.sleep(STARTING_SECONDS)
        began = time.perf_counter()
        self.admin.upload(text)
        self.admin.wait("import", "tag", seconds=0.5)
        self.words = self.admin.ask("api:").json()["words"] - self.gold
        rate = (self.words - before) / (time.perf_counter() - began)
        self.note("another million with two workers, words/s", rate)
        self._settle("  then the checks and the search copy, s")
        second.terminate()
        second.wait()

    def _settle(self, label):
        began = time.perf_counter()
        self.admin.wait(seconds=1)
        while BEHIND in self.admin.ask("search/?q=zzz").body:
            time.sleep(2)
        self.note(label, time.perf_counter() - began)

    def export(self):
        self._fresh_web()
        with self.stack.memory("web") as peaks:
            answer = self.admin.ask("api:export?format=conllu&without_gold=true")
        self.rates["export"] = rate = 1000 * self.words / answer.milliseconds
        label = f"{self.name}: export of {self.words:,}, words/s"
        self.report.target(label, rate, ",.0f", must=200_000, goal=500_000)
        self._peak("export", peaks["web"])

    def add_history(self):
        self.stack.step("add_history", decisions := round(DECIDED_SHARE * MILLION * self.size))
        self.note("decisions written in as earlier work", decisions)

    def compare_memory(self):
        for name, (small, large) in self.peaks.items():
            self.at_most(f"memory, {name}, larger / smaller", large / small, FLAT, spec=".2f")

    def pages(self):
        self.stack.step("add_campaigns", 1)
        self.correctors[0].load()  # The earlier work has decided some of its items.
        self._settle("waiting for the jobs and the search copy, s")
        self.note("distinct forms", self.stack.step("distinct_forms"))
        addresses, loads = self.stack.step("addresses", 1), math.ceil(LOADS * min(self.size, 1))
        with self.stack.memory("web") as peaks:
            times = page_times(self.admin, addresses, loads, self.correctors[0].decide)
        self.note("peak memory, pages and searches, MB", peaks["web"])
        slowest = sorted(times, key=lambda name: -p95(times[name][1:]))
        for name in slowest[:PAGES_LISTED]:
            self.note(f"  {name[:30]}, p95 ms", p95(times[name][1:]))
        coldest = max(times, key=lambda name: times[name][0])
        self.note(f"slowest first load ({coldest[:16]}), ms", times[coldest][0])
        self.note(f"median of {len(times)} pages, ms", median(map(median, times.values())))
        self.note("pages over 200 ms", sum(p95(own[1:]) > 200 for own in times.values()))
        self.slowest_page = p95(times[slowest[0]][1:])
        self.at_most("slowest page, p95 ms", self.slowest_page, 500, 200)
        self.note("saving a decision alone, p95 ms", p95(self.correctors[0].saves))

    def project_to_50_million(self):
        stored, copy = self.stack.megabytes_on_disk()
        self.note("on disk: database and files, MB", stored)
        self.note("on disk: search copy, MB", copy)
        if not self.stack.postgresql:
            return
        factor = PROJECTED_WORDS / self.words
        print(
            f"Projected to 50 million words: each figure of the largest size, times {factor:.1f}.\n"
            "That is fair for sizes, and for times if the rates above held from 1 to 10 million.\n"
            "For pages it is an upper bound, as only a part of their time is a scan of the words."
        )
        for name, rate in self.rates.items():
            self.note(f"  {name}, minutes", PROJECTED_WORDS / rate / 60, ".1f")
        self.note("  database and files, GB", stored * factor / 1000, ".1f")
        self.note("  search copy on each machine, GB", copy * factor / 1000, ".1f")
        if self.slowest_page:
            self.note("  slowest page, ms", self.slowest_page * factor)

    def team(self):
        """Another import or training starts whenever one has ended."""
        texts, seconds = [self._text(1, seed) for seed in (11, 12, 13)], 0
        with working(self.correctors):
            began, searches = time.perf_counter(), []
            while seconds < max(6, LOAD_SECONDS * min(self.size, 1)):
                busy = self.admin.busy_with()
                if "train" not in busy:
                    self.admin.ask("api:retrain", {})
                if "import" not in busy:
                    if not texts:
                        break
                    self.admin.upload(texts.pop())
                time.sleep(2)
                if len(searches) < seconds / 5:
                    searches.append(self.admin.ask("search/?q=house").milliseconds)
                seconds = time.perf_counter() - began
        self._report_team(f"{len(self.correctors)} correctors", seconds, searches)

    def team_in_a_sweep(self):
        """The new model re-tags the project."""
        self.admin.wait("import", "train", seconds=1)
        with working(self.correctors):
            began, seconds = time.perf_counter(), 0
            while not seconds or (seconds < LOAD_SECONDS and "tag" in self.admin.busy_with()):
                time.sleep(2)
                seconds = time.perf_counter() - began
        self.note("then re-tagging went on for at least, s", seconds)
        self._report_team("meanwhile", seconds, [])

    def _report_team(self, team, seconds, searches):
        saves, loads, errors = (
            [value for corrector in self.correctors for value in getattr(corrector, name)]
            for name in ("saves", "loads", "errors")
        )
        self.note(f"{team}: decisions a second", len(saves) / seconds, ".1f")
        self.note(f"{team}: saving, median ms", median(saves))
        self.at_most(f"{team}: saving, p95 ms", p95(saves), 150, 50)
        self.at_most(f"{team}: errors", len(errors), 0)
        print(*sorted(set(errors))[:5], sep="\n", end="\n" * bool(errors))
        if loads and searches:
            self.note(f"{team}: loading items, p95 ms", p95(loads))
            self.note(f"{team}: a search meanwhile, median ms", median(searches))

    def logs(self):
        self.at_most("errors in the logs", len(errors := self.stack.logged_errors()), 0)
        print(*errors[:5], sep="\n", end="\n" * bool(errors))
