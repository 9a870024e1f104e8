"""Start-up, time and memory of `tagsift train` and `tagsift tag`, as processes."""

import re
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tests.benchmarks.measuring import DATA
from tests.benchmarks.report import Report
from tests.support import TAGSIFT, environment

COPY_WORDS = 204_577
_LONG_WORD = re.compile(r"^(\d+\t\w\w)(\w{4,}\t\w\w)(?=\w{2})", re.MULTILINE)


# A process inherits its parent's peak memory, so a small one stands between.
_WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""


def cost(folder: Path, *arguments: object) -> tuple[float, float]:
    """Seconds by the clock, and the most memory in MB."""
    command = [sys.executable, "-c", _WATCHER, TAGSIFT, *map(str, arguments)]
    seconds, memory = subprocess.check_output(command, env=environment(folder)).split()
    return float(seconds), float(memory)


def english(folder: Path, copies: int) -> Path:
    """Each copy spells its longer words in its own way, so that the vocabulary grows too."""
    text, path = (DATA / "en/train.conllu").read_text(), folder / f"{copies}.conllu"
    with path.open("w") as file:
        for mark in ["", *"qxzj"][:copies]:
            file.write(_LONG_WORD.sub(rf"\1{mark}\2{mark}", text))
    return path


def measure(report: Report) -> None:
    with TemporaryDirectory() as name:
        folder, costs = Path(name), {}
        files = {copies: english(folder, copies) for copies in (1, 5)}
        for copies, file in files.items():
            model, words = folder / f"{copies}.model", copies * COPY_WORDS
            costs[copies] = seconds, memory = cost(folder, "train", file, "--model", model)
            report.note(f"train, {words:,} words: s", seconds, ".0f")
            report.target(f"train, {words:,} words: MB", memory, ",.0f", must=(None, 2000))
        growth = costs[5][0] / costs[1][0] / 5
        report.target("train: time a word, larger / smaller", growth, must=(None, 1.25))

        model, memories = folder / "1.model", []
        for copies, file in files.items():
            seconds, memory = cost(folder, "tag", file, "--model", model, "--doubt")
            words = copies * COPY_WORDS
            report.note(f"tag, {words:,} words: words/s", words / seconds, ",.0f")
            report.note(f"tag, {words:,} words: MB", memory, ",.0f")
            memories.append(memory)
        report.target("tag: memory, larger / smaller", memories[1] / memories[0], must=(None, 1.15))
        (folder / "short.txt").write_text("The ferry doesn't run on Sundays. Take the bridge.")
        runs = [cost(folder, "tag", folder / "short.txt", "--model", model)[0] for _ in range(5)]
        report.target("tag, a short file: s", median(runs), must=(None, 1.5))
