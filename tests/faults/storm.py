"""The whole loop under every fault, while correctors decide all the time.

One project is built in calm, and the correctors then work in it. Each round builds the same
project again under faults, and must export the same bytes.
"""

import re
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass

from tests.faults.people import Corrector, Visitor
from tests.support import SAMPLE

_GOLD, *_OTHERS = sorted(SAMPLE.glob("gold-*"))
_SENTENCES = re.findall(r"^# text = (.*)", "".join(p.read_text() for p in _OTHERS), re.M)
# A long text takes several steps to import and to tag.
FILES = {
    "long.txt": "\n\n".join(_SENTENCES),
    "gold.conllu": _GOLD.read_text(),
    "lost.txt": "The message for this file is lost.",
    "outage.txt": "The database doesn't answer, and the gold file says how to split that.",
    "disk.txt": min(SAMPLE.glob("text-*")).read_text(),
}
# With more rounds, that text is long enough to be shown while it is still being stored.
LONG_COPIES = 14
CORRECTORS = 3
# Enough ticks for a job that fails each time to be given up, if that counted.
OUTAGE_SECONDS = 4


@dataclass
class Outcome:
    faults: Counter
    acknowledged: int
    retries: int
    lost: int
    doubled: int


class Storm:
    def __init__(self, install, decisions, rounds):
        self.install, self.thorough, self.faults = install, rounds > 1, Counter()
        # Correctors go on during each of a round's six faults, the backup and the retraining.
        self.share = -(-decisions // (CORRECTORS * (6 * rounds + 2)))
        made = install.call("prepare", 1 + rounds, 1 + CORRECTORS)
        (self.calm, *self.stormy), (own, *logins) = made["projects"], made["logins"]
        install.start()
        self.admin = Visitor(install, own)
        for name in FILES:
            self.upload(self.calm, name)
            self.admin.wait_for_jobs(self.calm)
        self.expected = self.admin.export(self.calm)
        hits = self.admin.ask(f'/api/projects/{self.calm}/search?q=[word=".*"]&limit=900').json()
        words = [hit for hit in hits["hits"] if hit["state"] == "machine"]
        self.correctors = [
            Corrector(install, login, self.calm, words[number::CORRECTORS])
            for number, login in enumerate(logins)
        ]

    def upload(self, project, name):
        copies = LONG_COPIES if self.thorough and name == "long.txt" else 1
        self.admin.upload(project, name, "\n\n".join([FILES[name]] * copies))

    def acknowledged(self):
        return [decision for corrector in self.correctors for decision in corrector.acknowledged]

    def decide(self):
        for corrector in self.correctors:
            corrector.decide(self.share)

    def settle(self, project):
        self.admin.wait_for_jobs(project)
        self.install.wait(lambda: all(corrector.is_done() for corrector in self.correctors))

    def kill_amid(self, kind, *, web_too):
        """The worker dies before its commit, and the web server after one."""
        install = self.install
        with install.trapped(kind) as role:
            install.kill(role)
        self.faults[f"workers killed: {kind}"] += 1
        if web_too:
            install.set_trap("answer")
        self.decide()
        if web_too:
            with install.trapped("answer"):
                install.kill("web")
            install.start("web")
            self.faults["web servers killed"] += 1
        install.start(role)

    def kills(self, project):
        self.install.set_trap("import", step=4 if self.thorough else 3)  # Some words are stored.
        self.upload(project, "long.txt")
        self.kill_amid("import", web_too=True)
        self.settle(project)
        self.install.set_trap("train")
        self.install.set_trap("tag", step=3)
        self.upload(project, "gold.conllu")
        self.kill_amid("train", web_too=self.thorough)
        self.kill_amid("tag", web_too=self.thorough)
        self.settle(project)

    def lost_messages(self, project):
        with self.install.messages_lost():
            self.upload(project, "lost.txt")
        self.decide()
        self.faults["queues wiped"] += 1
        self.settle(project)

    def database_restart(self, project):
        """SQLite has no server, so there the scheduler's processes die instead."""
        install = self.install
        install.set_trap("import", step=2)
        self.upload(project, "outage.txt")
        with install.trapped("import"):
            self.decide()
            if install.postgres:
                install.postgres.crash()
            elif self.thorough:
                install.kill("control")
                install.kill("beat")
                install.start("control", "beat")
        if install.postgres:
            time.sleep(OUTAGE_SECONDS)
            install.postgres.start()
            self.faults["databases restarted"] += 1
        self.settle(project)

    def full_disk(self, project):
        install = self.install
        install.set_trap("import", step=2)
        self.upload(project, "disk.txt")
        with ExitStack() as meanwhile:
            with install.trapped("import"):
                meanwhile.enter_context(install.disk_full())
            self.decide()
            time.sleep(OUTAGE_SECONDS)
        self.faults["disks full"] += 1
        self.settle(project)

    def backup(self):
        """Made while people decide, and restored on SQLite. It has all that was saved before."""
        before, path = self.acknowledged(), self.install.folder / "backup.zip"
        self.admin.ask("/backups/", data={"now": 1})
        self.decide()
        path.write_bytes(self.admin.ask("/backups/new/", data={"now": 1}).content)
        found = self.install.call("inspect", str(path), settings={"DATABASE_URL": ""})
        assert not [decision for decision in before if decision not in found["decisions"]]
        self.install.wait(lambda: "On request" in self.admin.ask("/backups/").text)

    def retrain_and_export(self):
        self.admin.ask(f"/api/projects/{self.calm}/retrain", data={"now": 1})
        self.decide()
        self.settle(self.calm)
        latest = {token: lemma for _, token, _, lemma in self.acknowledged()}
        rows = [line.split("\t") for line in self.admin.export(self.calm).splitlines()]
        decided = [row[2] for row in rows if "state=decided" in row[-1].lower()]
        assert sorted(decided) == sorted(latest.values())

    def run(self):
        (self.install.traps / "doubling").touch()
        for project in self.stormy:
            for fault in (self.kills, self.lost_messages, self.database_restart, self.full_disk):
                fault(project)
            assert self.admin.export(project) == self.expected
        self.backup()
        self.retrain_and_export()

        found = self.install.call("inspect")
        assert not [job for job in found["jobs"] if job["state"] in ("failed", "cancelled")]
        blamed = {job["upload__name"] for job in found["jobs"] if job["crashes"]}
        assert not blamed & {"outage.txt", "disk.txt"}
        trained = Counter(job["project"] for job in found["jobs"] if job["kind"] == "train")
        assert trained == dict.fromkeys(self.stormy, 1) | {self.calm: 2}
        sent = Counter(tuple(decision[1:]) for decision in self.acknowledged())
        stored = Counter(tuple(decision[1:]) for decision in found["decisions"])
        retries = sum(corrector.retries for corrector in self.correctors)
        lost, doubled = (sent - stored).total(), (stored - sent).total()
        return Outcome(self.faults, sent.total(), retries, lost, doubled)
