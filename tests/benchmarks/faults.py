"""10,000 decisions on each stack, under the faults of tests/faults/storm.py."""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks.report import Report
from tests.faults.install import Install
from tests.faults.storm import Storm
from tests.services import Postgres, Redis

DECISIONS, ROUNDS = 10_000, 2


def _weather(report, name, *services):
    with tempfile.TemporaryDirectory() as folder, Install(Path(folder), *services) as install:
        outcome = Storm(install, DECISIONS, ROUNDS).run()
    for fault, times in outcome.faults.items():
        report.note(f"{name}: {fault}", times, ",d")
    report.note(f"{name}: decisions sent again", outcome.retries, ",d")
    report.check(f"{name}: decisions acknowledged", outcome.acknowledged, ",d", least=DECISIONS)
    report.check(f"{name}: decisions lost", outcome.lost, ",d", most=0)
    report.check(f"{name}: decisions doubled", outcome.doubled, ",d", most=0)


def measure(report):
    _weather(report, "SQLite")
    with Postgres() as postgres, Redis() as redis:
        _weather(report, "PostgreSQL", postgres, redis)


if __name__ == "__main__":
    measure(report := Report("faults"))
    sys.exit(report.finish())
