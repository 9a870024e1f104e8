"""The application at full size: `make bench NAME=scale [ARGS="PART... --size SHARE"]`.

It needs ../shared and Linux, and the parts `postgresql` and `faults` need PostgreSQL and Redis.
"""

import sys
import tempfile
import time
from argparse import ArgumentParser
from pathlib import Path

from tests.benchmarks import exports, faults, interfaces
from tests.benchmarks.report import Report
from tests.benchmarks.scale_run import Run
from tests.benchmarks.scale_stack import Stack
from tests.support import SHARED

PARTS = ("sqlite", "postgresql", "exports", "interfaces", "faults")
ON_SQLITE = {"exports": exports.measure, "interfaces": interfaces.measure}


def _grow(stack, report, size):
    run = Run(stack, report, size)
    run.start()
    for stage in run.stages():
        with report.guarding(f"{run.name}: {getattr(stage, 'func', stage).__name__}"):
            stage()


def _measure(part, report, size):
    if part == "faults":
        faults.measure(report)
        return
    with (
        tempfile.TemporaryDirectory() as folder,
        Stack(Path(folder) / part, postgresql=part == "postgresql") as stack,
    ):
        ON_SQLITE.get(part, _grow)(stack, report, size)


def main():
    parser = ArgumentParser(prog="scale", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--size", type=float, default=1, help="share of the words, to try it out")
    options, report = parser.parse_args(), Report("scale")
    if not SHARED.is_dir() or not set(options.parts) <= set(PARTS):
        parser.error(f"it needs {SHARED}, and the parts are {', '.join(PARTS)}")
    for part in options.parts or PARTS:
        began = time.monotonic()
        with report.guarding(part):
            _measure(part, report, options.size)
        report.note(f"the part {part} took, minutes", (time.monotonic() - began) / 60, ".1f")
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
