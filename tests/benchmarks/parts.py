"""Running a benchmark that consists of modules with a `measure`."""

import sys
import tempfile
from importlib import import_module
from pathlib import Path

from tests.benchmarks import searching
from tests.benchmarks.report import Report
from tests.support import SHARED


def main(name: str, alone: list[str], on_a_million_words: list[str]) -> int:
    """Runs those named on the command line, or else all. Gives the exit status."""
    known, parts = [*alone, *on_a_million_words], sys.argv[1:]
    if not SHARED.is_dir() or not set(parts) <= set(known):
        print(f"{name}: needs {SHARED}; the parts are {', '.join(known)}", file=sys.stderr)
        return 2
    report = Report(name)
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder) / "home"
        for part in parts or known:
            measure = import_module(f"tests.benchmarks.{part}").measure
            if part in alone:
                measure(report)
            else:
                searching.build(home)
                measure(home, report)
    return report.finish()
