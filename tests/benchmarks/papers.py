"""The papers' experiments: `make bench NAME=papers [ARGS="PART..."]`."""

import sys

from tests.benchmarks.parts import main

PARTS = ["corpora", "markov", "combining", "helping", "self_training", "brill"]

if __name__ == "__main__":
    sys.exit(main("papers", [f"papers_{part}" for part in PARTS], []))
