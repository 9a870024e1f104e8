"""Times all checks on a million words that a team has been working on."""

import shutil

from tests.benchmarks import searching

MOST_SECONDS = 30


def measure(home, report):
    copy = shutil.copytree(home, home.with_name("checking"))
    searching.step(copy, "fill", module="check_steps")
    for when in ("first run", "repeat"):
        seconds, found = searching.step(copy, "run_checks", module="check_steps")
        report.check(f"all checks, {when} (s)", seconds.clock, ".1f", most=MOST_SECONDS)
        report.note(f"all checks, {when}, CPU (s)", seconds.cpu, ".1f")
    for name, count in found.items():
        report.note(name, count, ",")
    seconds = searching.step(copy, "cross_validate", module="check_steps")
    report.note("cross-validation, a job of its own (s)", seconds.clock, ".1f")
    shutil.rmtree(copy)
