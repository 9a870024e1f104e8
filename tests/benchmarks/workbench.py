"""Reading, searching and correcting: `make bench NAME=workbench [ARGS="PART..."]`."""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks import browsing, reading, searching, xml_files
from tests.benchmarks.report import Report
from tests.support import SHARED

ON_A_PROJECT = {"searching": searching.measure, "browsing": browsing.measure}
ON_FILES = {"reading": reading.measure, "xml": xml_files.measure}
PARTS = [*ON_FILES, *ON_A_PROJECT]


def main(parts: list[str]) -> int:
    if not SHARED.is_dir() or not set(parts) <= set(PARTS):
        print(f"workbench: needs {SHARED}; the parts are {', '.join(PARTS)}", file=sys.stderr)
        return 2
    report = Report("workbench")
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder) / "home"
        for part in parts or PARTS:
            if part in ON_FILES:
                ON_FILES[part](report)
            else:
                searching.build(home)
                ON_A_PROJECT[part](home, report)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
