"""Reading, searching and correcting: `make bench NAME=workbench [ARGS="PART..."]`."""

import sys

from tests.benchmarks.parts import main

if __name__ == "__main__":
    sys.exit(main("workbench", ["reading", "xml_files"], ["searching", "browsing"]))
