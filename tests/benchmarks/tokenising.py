"""Words and sentences from raw text, against UDPipe, scored as in the CoNLL 2018 shared task."""

from corpora.formats import open_bytes, read_gold
from taggers.sentence import Sentence
from taggers.tokeniser import Tokeniser
from tests.benchmarks import peers
from tests.benchmarks.measuring import DATA, TREEBANKS, timed
from tests.benchmarks.report import Report
from tests.taggers.segmentation import raw_text, score, split

# How many points of F1 Tagsift may be behind.
ALLOWED = {"words": 0.3, "sentences": 2.0}


def measure_treebank(report: Report, name: str) -> None:
    train, test = DATA / name / "train.conllu", DATA / name / "test.conllu"
    sentences, gold, text = read_gold(train), read_gold(test), raw_text(test.read_text())
    Tokeniser.learn(sentences[:200])  # Loads the compiled code.
    tokeniser, learning = timed(lambda: Tokeniser.learn(sentences))
    ours, our_seconds = timed(lambda: split(tokeniser, text))

    model, their_learning = peers.cached(peers.train_udpipe_tokeniser, train)
    _, loading = timed(lambda: peers.udpipe_segments(model, ""))
    output, their_seconds = timed(lambda: peers.udpipe_segments(model, text))
    theirs: list[Sentence] = [
        p.sentence() for p in open_bytes("udpipe.conllu", output.encode()).read()
    ]

    our_scores, their_scores = score(gold, ours)._asdict(), score(gold, theirs)._asdict()
    for what, allowed in ALLOWED.items():
        label, value, rival = f"{name}: {what} F1", our_scores[what], their_scores[what]
        report.note(f"{label}, UDPipe", rival)
        report.check(f"{label}, within {allowed} of UDPipe", value, least=rival - allowed)
        report.check(f"{label}, ahead of UDPipe", value, least=rival, required=False)
    words = sum(len(sentence.forms) for sentence in gold)
    report.note(f"{name}: splitting, words/s", words / our_seconds.cpu, ",.0f")
    report.note(
        f"{name}: splitting, words/s, UDPipe", words / (their_seconds.cpu - loading.cpu), ",.0f"
    )
    report.note(f"{name}: learning to split, s", learning.cpu)
    report.note(f"{name}: learning to split, s, UDPipe", their_learning)


def measure(report: Report) -> None:
    for name in TREEBANKS:
        measure_treebank(report, name)
