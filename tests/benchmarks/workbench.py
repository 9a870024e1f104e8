"""Reading, searching and correcting: `make bench NAME=workbench [ARGS="PART..."]`."""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks import browsing, reading, searching
from tests.benchmarks.report import Report
from tests.support import SHARED

ON_A_PROJECT = {"searching": searching.measure, "browsing": browsing.measure}
PARTS = ["reading", *ON_A_PROJECT]


def main(parts: list[str]) -> int:
    if not SHARED.is_dir() or not set(parts) <= set(PARTS):
        print(f"workbench: needs {SHARED}; the parts are {', '.join(PARTS)}", file=sys.stderr)
        return 2
    report = Report("workbench")
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder) / "home"
        for part in parts or PARTS:
            if part == "reading":
                reading.measure(report)
            else:
                searching.build(home)
                ON_A_PROJECT[part](home, report)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
