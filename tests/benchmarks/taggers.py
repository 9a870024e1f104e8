"""The tagger and the loop beside their peers: `make bench NAME=taggers [ARGS="PART..."]`."""

import os
import sys

from taggers.training import warm_up
from tests.benchmarks import commands, loop, tagging, tokenising
from tests.benchmarks.measuring import DATA
from tests.benchmarks.report import Report

PARTS = {
    "tagging": tagging.measure,
    "tokenising": tokenising.measure,
    "commands": commands.measure,
    "encoder": tagging.measure_encoder,
    "loop": loop.measure,
}


def main(parts: list[str]) -> int:
    if not DATA.is_dir():
        print(f"taggers: cannot run without the treebanks in {DATA}", file=sys.stderr)
        return 2
    if not PARTS.keys() >= set(parts):
        print(f"taggers: the parts are {', '.join(PARTS)}", file=sys.stderr)
        return 2
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    warm_up()
    report = Report("taggers")
    for part in parts or PARTS:
        PARTS[part](report)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
