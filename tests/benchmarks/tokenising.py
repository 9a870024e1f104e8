"""Words and sentences from raw text, against UDPipe: `python -m tests.benchmarks.tokenising`.

Scores follow the CoNLL 2018 shared task. Times are CPU time of this process.
"""

import sys
import time
from collections.abc import Callable
from typing import TypeVar

from corpora.formats import decode, read_gold
from taggers.sentence import Sentence
from taggers.tokeniser import Tokeniser
from tests.benchmarks import peers
from tests.benchmarks.report import Report
from tests.support import SHARED
from tests.taggers.segmentation import raw_text, score, split

DATA = SHARED / "data"
# How many points of F1 Tagsift may be behind.
ALLOWED = {"words": 0.3, "sentences": 2.0}
Result = TypeVar("Result")


def _timed(work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def measure(report: Report, name: str) -> None:
    train, test = DATA / name / "train.conllu", DATA / name / "test.conllu"
    sentences, gold, text = read_gold(train), read_gold(test), raw_text(test.read_text())
    Tokeniser.learn(sentences[:200])  # Loads the compiled code.
    tokeniser, learning = _timed(lambda: Tokeniser.learn(sentences))
    ours, our_seconds = _timed(lambda: split(tokeniser, text))

    model, their_learning = peers.cached(peers.train_udpipe_tokeniser, train)
    _, loading = _timed(lambda: peers.udpipe_segments(model, ""))
    output, their_seconds = _timed(lambda: peers.udpipe_segments(model, text))
    theirs: list[Sentence] = [p.sentence() for p in decode("udpipe.conllu", output.encode()).read()]

    our_scores, their_scores = score(gold, ours)._asdict(), score(gold, theirs)._asdict()
    for what, allowed in ALLOWED.items():
        label, value, rival = f"{name}: {what} F1", our_scores[what], their_scores[what]
        report.note(f"{label}, UDPipe", rival)
        report.check(f"{label}, within {allowed} of UDPipe", value, least=rival - allowed)
        report.check(f"{label}, ahead of UDPipe", value, least=rival, required=False)
    words = sum(len(sentence.forms) for sentence in gold)
    report.note(f"{name}: splitting, words/s", words / our_seconds, ",.0f")
    report.note(f"{name}: splitting, words/s, UDPipe", words / (their_seconds - loading), ",.0f")
    report.note(f"{name}: learning to split, s", learning)
    report.note(f"{name}: learning to split, s, UDPipe", their_learning)


def main() -> int:
    if not DATA.is_dir():
        print(f"tokenising: cannot run without the treebanks in {DATA}", file=sys.stderr)
        return 2
    report = Report("tokenising")
    for name in sys.argv[1:] or ("nl", "sv", "es", "en"):
        measure(report, name)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
