"""Checks, campaigns, audits and dashboards: `make bench NAME=quality [ARGS="PART..."]`."""

import sys

from tests.benchmarks.parts import main

ON_TREEBANKS = ["auditing", "selective", "findings", "slips", "overruling"]

if __name__ == "__main__":
    sys.exit(main("quality", ON_TREEBANKS, ["checking", "dashboards", "releasing"]))
