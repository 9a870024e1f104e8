"""Accuracy, calibration and speed of the tagger: `python -m tests.benchmarks.taggers`.

Times are CPU time of this process. The peers' figures are those in the shared data's README.
"""

import io
import sys
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from corpora.formats import read_gold
from taggers.evaluation import compare_lemmas, compare_tags, evaluate, score, tag_is_right
from taggers.model import Model
from taggers.sentence import Sentence
from taggers.tagged import Tagged
from taggers.training import train, warm_up
from tests.benchmarks.report import Report
from tests.support import SHARED
from tests.taggers.synthetic import Language, checked_at, untagged

DATA = SHARED / "data"
LOW_DOUBT = 0.1
Result = TypeVar("Result")


class Reference(NamedTuple):
    udpipe_tags: float
    udpipe_lemmas: float
    trial_tags: float


REFERENCES = {
    "nl": Reference(87.79, 89.53, 90.35),
    "sv": Reference(88.49, 93.74, 90.28),
    "es": Reference(90.18, 90.57, 91.53),
    "en": Reference(92.27, 95.95, 93.59),
}


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def words_a_second(model: Model, sentences: Sequence[Sentence]) -> float:
    """The median of three runs. A model caches nothing, so each of them is cold."""
    text = untagged(sentences)
    seconds = [timed(lambda: model.tag(text).candidates()[0])[1] for _ in range(3)]
    return sum(len(sentence.forms) for sentence in text) / float(np.median(seconds))


def measure_treebank(report: Report, name: str) -> None:
    gold, test = (read_gold(DATA / name / f"{part}.conllu") for part in ("train", "test"))
    trained, seconds = timed(lambda: train(gold))
    file = io.BytesIO()
    trained.model.save(file)
    model, loading = timed(lambda: Model.load(io.BytesIO(file.getvalue())))
    tagged, reference = model.tag(untagged(test)), REFERENCES[name]
    scores = score(tagged, test)
    tags, lemmas = 100 * (scores.tags or 0), 100 * (scores.lemmas or 0)
    report.check(f"{name}: tags right, %, against UDPipe", tags, least=reference.udpipe_tags)
    report.check(f"{name}: against the trial CRF", tags, least=reference.trial_tags, required=False)
    report.check(f"{name}: lemmas right, %, against UDPipe", lemmas, least=reference.udpipe_lemmas)
    measure_doubt(report, name, tagged, test)
    report.check(f"{name}: words/s", words_a_second(model, test), ",.0f", least=50_000)
    if name == "nl":
        report.check(f"{name}: training, s", seconds, ".1f", most=20)
    else:
        report.note(f"{name}: training, s", seconds, ".1f")
    report.note(f"{name}: model file, MB", len(file.getvalue()) / 1e6, ".1f")
    report.note(f"{name}: loading, s", loading)


def measure_doubt(report: Report, name: str, tagged: Tagged, test: Sequence[Sentence]) -> None:
    tags, lemmas = tagged.best()
    tag_wrong = compare_tags(tags, test)[1].any(axis=1)
    wrong = tag_wrong | compare_lemmas(lemmas, test)[1]
    for what, doubt, errors in (("tag", tagged.tag_doubt, tag_wrong), ("all", tagged.doubt, wrong)):
        for where, words in (("", doubt <= 1), (f", doubt < {LOW_DOUBT}", doubt < LOW_DOUBT)):
            ratio = doubt[words].sum() / errors[words].sum()
            label = f"{name}: {what} errors predicted / made{where}"
            report.check(label, ratio, least=0.75, most=1.25, required=not where)
    left = tag_wrong.sum() - np.cumsum(tag_wrong[np.argsort(-tagged.tag_doubt)])
    report.note(
        f"{name}: reviewed until 99% of tags are right, %",
        100 * np.mean(left > len(left) / 100),
        ".1f",
    )
    gold = (tag for sentence in test for tag in sentence.tags)
    offered = [
        any(tag_is_right(c.tag, tag or "") for c in cs)
        for cs, tag in zip(tagged.candidates(), gold, strict=True)
    ]
    report.note(f"{name}: right tag among the candidates, %", 100 * np.mean(offered))


def measure_corrections(report: Report) -> None:
    """A small gold set, then the most doubtful word of each of many other sentences."""
    sentences, test = read_gold(DATA / "en/train.conllu"), read_gold(DATA / "en/test.conllu")
    gold, others = sentences[:200], sentences[200:]
    first = train(gold).model
    doubts = np.split(first.tag(untagged(others)).doubt, np.cumsum([len(s.forms) for s in others]))
    corrections = [checked_at(s, {d.argmax()}) for s, d in zip(others, doubts, strict=False)]
    second, seconds = timed(lambda: train(gold + corrections).model)
    before, after = evaluate(first, test), evaluate(second, test)
    report.note("en: tags right from 200 sentences, %", 100 * (before.tags or 0))
    report.note(f"en: with {len(corrections):,} corrections, %", 100 * (after.tags or 0))
    report.note("en: errors predicted / made, with them", after.expected_errors / after.errors)
    report.note("en: training with them, s", seconds, ".1f")


def measure_large_tagset(report: Report) -> None:
    language = Language(cases=24, genders=14, noise=0.05)
    gold = language.sentences(5500)
    model, seconds = timed(lambda: train(gold).model)
    name, test = f"{len(model.tags):,} synthetic tags", language.sentences(3000, seed=1)
    report.note(f"{name}: training on 49,500 words, s", seconds, ".1f")
    report.note(f"{name}: words/s", words_a_second(model, test), ",.0f")


def main() -> int:
    if not DATA.is_dir():
        print(f"taggers: cannot run without the treebanks in {DATA}", file=sys.stderr)
        return 2
    warm_up()
    report = Report("taggers")
    for name in REFERENCES:
        measure_treebank(report, name)
    measure_corrections(report)
    measure_large_tagset(report)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
