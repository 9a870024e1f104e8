"""Accuracy, calibration and speed beside the peers, from the training files alone."""

import io
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from taggers.encoder import DEFAULT_ENCODER
from taggers.evaluation import compare_lemmas, evaluate, score
from taggers.model import Model
from taggers.sentence import Sentence
from taggers.tagged import Tagged
from taggers.training import train
from tests.benchmarks import peers
from tests.benchmarks.measuring import DATA, SMALL_TREEBANKS, TREEBANKS, timed, treebank, wrong_tags
from tests.benchmarks.report import Report
from tests.taggers.synthetic import Language, untagged

LOW_DOUBT = 0.1
ROUNDS = 5


def words_a_second(taggers: dict[str, Callable[[], Callable[[], object]]], words: int) -> dict:
    """The median over rounds in which each tagger in turn is loaded afresh and tags the text."""
    seconds = [[timed(load())[1].cpu for load in taggers.values()] for _ in range(ROUNDS)]
    return dict(zip(taggers, words / np.median(seconds, axis=0), strict=True))


def fewer(ours: float, theirs: float) -> float:
    """How many per cent fewer errors, from two accuracies."""
    return 100 * (1 - (1 - ours) / (1 - theirs))


def measure_doubt(report: Report, name: str, tagged: Tagged, test: Sequence[Sentence]) -> None:
    tags, lemmas = tagged.best()
    tag_wrong = wrong_tags(tags, test)
    wrong = tag_wrong | compare_lemmas(lemmas, test)[1]
    for what, doubt, errors in (("tag", tagged.tag_doubt, tag_wrong), ("all", tagged.doubt, wrong)):
        label, low = f"{name}: {what} errors predicted / made", doubt < LOW_DOUBT
        report.target(label, doubt.sum() / errors.sum(), must=(0.75, 1.25), goal=(0.9, 1.1))
        report.note(f"{label}, doubt < {LOW_DOUBT}", doubt[low].sum() / errors[low].sum())


def measure_speed(report: Report, name: str, file: bytes) -> None:
    text = untagged(treebank(name, "test"))

    def ours() -> Callable[[], object]:
        model = Model.load(io.BytesIO(file))
        return lambda: model.tag(text).candidates()

    def theirs(peer: str) -> Callable[[], object]:
        return partial(peers.tagger(peer, name), [sentence.forms for sentence in text])

    taggers = {"Tagsift": ours, **{peer: partial(theirs, peer) for peer in peers.entered(name)}}
    speeds = words_a_second(taggers, sum(len(sentence.forms) for sentence in text))
    for who, speed in speeds.items():
        report.note(f"{name}: words/s, {who}", speed, ",.0f")
    ratio = speeds.pop("Tagsift") / max(speeds.values())
    report.target(f"{name}: times the fastest peer", ratio, ".1f", must=4, goal=10)


def measure_treebank(report: Report, name: str) -> tuple[float, float]:
    """Gives how many per cent fewer tag and lemma errors there are than UDPipe's."""
    gold, test, file = treebank(name, "train"), treebank(name, "test"), io.BytesIO()
    trained, seconds = timed(lambda: train(gold))
    trained.model.save(file)
    tagged = trained.model.tag(untagged(test))
    ours, theirs = score(tagged, test), peers.accuracy("UDPipe", name)
    report.note(f"{name}: tags right, %", 100 * ours.tags)
    for peer in peers.entered(name):
        report.note(f"{name}: tags right, %, {peer}", 100 * peers.accuracy(peer, name)[0])
    report.note(f"{name}: lemmas right, %", 100 * ours.lemmas)
    report.note(f"{name}: lemmas right, %, UDPipe", 100 * theirs[1])
    measure_doubt(report, name, tagged, test)
    measure_speed(report, name, file.getvalue())
    their_seconds = {
        peer: peers.cached(peers.TAGGERS[peer][0], DATA / name / "train.conllu")[1]
        for peer in peers.entered(name)
    }
    for who, took in {"by the clock": seconds.clock, "CPU": seconds.cpu, **their_seconds}.items():
        report.note(f"{name}: training, s, {who}", took, ".1f")
    ratio = their_seconds["UDPipe"] / seconds.clock
    report.target(f"{name}: training, times as fast as UDPipe", ratio, ".1f", must=5, goal=10)
    report.note(f"{name}: model file, MB", len(file.getvalue()) / 1e6, ".1f")
    return fewer(ours.tags, theirs[0]), fewer(ours.lemmas, theirs[1])


def measure_other_text(report: Report) -> None:
    """Doubt on text unlike the gold. Spoken learner English has neither features nor lemmas."""
    spoken = treebank("en-spoken", "test")
    for name, gold, test in (
        ("web to speech", two_columns(treebank("en", "dev")), spoken),
        ("speech to web", treebank("en-spoken", "train"), two_columns(treebank("en", "test"))),
    ):
        scores = evaluate(train(gold).model, test)
        ratio = scores.expected_tag_errors / scores.tag_errors
        report.note(f"{name}: tags right, %", 100 * scores.tags)
        report.target(f"{name}: tag errors predicted / made", ratio, goal=(0.75, 1.25))


def two_columns(sentences: Sequence[Sentence]) -> list[Sentence]:
    return [
        Sentence(s.forms, [tag.rpartition("\t")[0] + "\t" for tag in s.tags], [None] * len(s.forms))
        for s in sentences
    ]


def measure_large_tagset(report: Report) -> None:
    language = Language(cases=24, genders=14, noise=0.05)
    gold, text = language.sentences(5500), untagged(language.sentences(3000, seed=1))
    model, seconds = timed(lambda: train(gold).model)
    name = f"{len(model.tags):,} synthetic tags"
    speeds = words_a_second({name: lambda: lambda: model.tag(text).candidates()}, 9 * len(text))
    report.note(f"{name}: training on 49,500 words, s", seconds.clock, ".1f")
    report.note(f"{name}: words/s", speeds[name], ",.0f")


def measure(report: Report) -> None:
    tags, lemmas = np.mean([measure_treebank(report, name) for name in TREEBANKS], axis=0)
    report.target("fewer tag errors than UDPipe, mean %", tags, ".1f", must=25, goal=35)
    report.target("fewer lemma errors than UDPipe, mean %", lemmas, ".1f", must=20, goal=40)
    measure_other_text(report)
    measure_large_tagset(report)


def measure_encoder(report: Report) -> None:
    gains = []
    for name in SMALL_TREEBANKS:
        model, test = (
            train(treebank(name, "train"), encoder=DEFAULT_ENCODER).model,
            treebank(name, "test"),
        )
        tagged = model.tag(untagged(test))
        scores = score(tagged, test)
        report.note(f"{name}, encoder: tags right, %", 100 * scores.tags)
        report.note(f"{name}, encoder: lemmas right, %", 100 * scores.lemmas)
        measure_doubt(report, f"{name}, encoder", tagged, test)
        gains.append(fewer(scores.tags, peers.accuracy("UDPipe", name)[0]))
    label = "encoder: fewer tag errors than UDPipe, mean %"
    report.target(label, np.mean(gains), ".1f", must=48, goal=55)
