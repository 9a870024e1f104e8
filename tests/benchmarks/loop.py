"""The human work that a 99% correct corpus takes, and the truth of where the loop stops."""

import sys
from concurrent.futures import ProcessPoolExecutor
from copy import deepcopy
from itertools import product
from multiprocessing import get_context
from typing import NamedTuple

import django
import numpy as np
from matplotlib.figure import Figure

from taggers.arrays import Floats
from taggers.encoder import DEFAULT_ENCODER
from taggers.evaluation import compare_lemmas
from tests.benchmarks import peers
from tests.benchmarks.measuring import (
    SMALL_TREEBANKS,
    TREEBANKS,
    accuracy_by_effort,
    effort,
    treebank,
    wrong_tags,
)
from tests.benchmarks.report import Report
from tests.support import ROOT

SEEDS = 5
PLOT = ROOT / "docs" / "effort.png"
COUNTS = {"tags": "without lemmas", "both": "with lemmas"}


class Course(NamedTuple):
    """One simulation with the target 0.99."""

    accuracy: Floats  # true, after each decision; the target is raised if it stops short of 99%
    stop: int  # decisions until it stopped
    words: int


def follow(simulation, name: str) -> Course:
    test, project = treebank(name, "test"), simulation.project
    answers = [pair for s in test for pair in zip(s.tags, s.lemmas, strict=True)]
    accuracy, stops, scored = [], [], None
    for project.target in (0.99, 0.995, 1):
        for word in simulation.questions():
            if scored is not simulation.predictions:
                scored = simulation.predictions
                wrong = wrong_tags(scored.tags, test)
                wrong |= compare_lemmas(scored.lemmas, test)[1] & (project.counts == "both")
            accuracy.append(1 - np.mean(wrong & ~simulation.reviewed))
            simulation.answer(word, *answers[word])
            if stops and accuracy[-1] >= 0.99:
                break
        stops.append(len(accuracy))
        if project.counts == "both" or max(accuracy) >= 0.99:
            break
    result = simulation.result()
    wrong = wrong_tags([tag for s in result for tag in s.tags], test)
    if project.counts == "both":
        wrong |= compare_lemmas([lemma for s in result for lemma in s.lemmas], test)[1]
    return Course(np.array([*accuracy, 1 - wrong.mean()]), stops[0], len(answers))


def simulate(name: str, seed: int, encoder: str) -> dict[str, Course]:
    """What counts has no part in the first training, so both courses start from one."""
    django.setup()
    from annotator.review.simulation import Simulation
    from corpora.models import Project

    text = [sentence.forms for sentence in treebank(name, "test")]
    start, courses = Simulation(Project(encoder=encoder), treebank(name, "train"), text, seed), {}
    for counts in ["tags"] if encoder else COUNTS:
        simulation = deepcopy(start)
        simulation.project.counts = counts
        accuracy, stop, words = courses[counts] = follow(simulation, name)
        result = f"{accuracy[stop]:.2%} right after reviewing {stop / words:.1%}"
        print(f"  {name}, seed {seed}, {counts} {encoder}: {result}", file=sys.stderr, flush=True)
    return courses


def peer_curves(name: str) -> dict[str, Floats]:
    test, curves = treebank(name, "test"), {}
    for peer in peers.entered(name):
        output = peers.output(peer, name)
        if output.confidence:
            wrong = wrong_tags(output.tags, test)
            curves[peer] = accuracy_by_effort(wrong, -np.array(output.confidence))
    return curves


def report_effort(
    report: Report, who: str, runs: dict[str, list[Course]], **targets: float
) -> None:
    ratios = []
    for name in SMALL_TREEBANKS:
        theirs = min(effort(curve, len(curve) - 1) for curve in peer_curves(name).values())
        ours = np.mean([effort(run.accuracy, run.words) for run in runs[name]])
        report.note(f"{name}: reviewed until 99% of tags, %, best peer", theirs, ".1f")
        report.note(f"{name}: reviewed until 99% of tags, %, {who}", ours, ".1f")
        ratios.append(theirs / ours)
    report.target(f"{who}: times fewer reviewed, mean", np.mean(ratios), **targets)


def report_stops(report: Report, label: str, runs: list[Course]) -> None:
    truths = [100 * run.accuracy[run.stop] for run in runs]
    report.note(
        f"{label}: reviewed at the stop, %", np.mean([100 * x.stop / x.words for x in runs]), ".1f"
    )
    report.target(f"{label}: truly right, lowest %", min(truths), must=98.7)
    if len(runs) > 1:
        report.target(f"{label}: truly right, mean %", np.mean(truths), goal=(98.9, 99.3))


def plot(plain: dict[str, list[Course]], encoded: dict[str, list[Course]]) -> None:
    figure = Figure(figsize=(10, 3.4), layout="constrained")
    panels = figure.subplots(1, len(SMALL_TREEBANKS), sharey=True)
    for panel, name in zip(panels, SMALL_TREEBANKS, strict=True):
        for who, (run, *_) in (("Tagsift with encoder", encoded[name]), ("Tagsift", plain[name])):
            shares = 100 * np.arange(len(run.accuracy)) / run.words
            panel.plot(shares, 100 * run.accuracy, label=who, marker="o", markevery=[run.stop])
        for (who, curve), style in zip(peer_curves(name).items(), ("--", ":"), strict=True):
            panel.plot(np.linspace(0, 100, len(curve)), 100 * curve, style, color="0.3", label=who)
        panel.axhline(99, color="0.75", linewidth=0.8, zorder=0)
        panel.set(title=name, xlim=(0, 55), ylim=(90, 100), xlabel="words reviewed, %")
    panels[0].set_ylabel("tags truly right, %")
    panels[-1].legend(loc="lower right", frameon=False)
    figure.savefig(PLOT, dpi=100)


def measure(report: Report) -> None:
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        encoder_jobs = {x: pool.submit(simulate, x, 0, DEFAULT_ENCODER) for x in SMALL_TREEBANKS}
        jobs = {name: [] for name in TREEBANKS}
        for seed, name in product(range(SEEDS), TREEBANKS):
            jobs[name].append(pool.submit(simulate, name, seed, ""))
        for name in TREEBANKS:
            for counts, label in COUNTS.items():
                report_stops(
                    report, f"{name}, {label}", [job.result()[counts] for job in jobs[name]]
                )
        plain = {name: [job.result()["tags"] for job in jobs[name]] for name in SMALL_TREEBANKS}
        report_effort(report, "Tagsift", plain, must=1.8, goal=2.5)
        encoded = {name: [job.result()["tags"]] for name, job in encoder_jobs.items()}
    for name, runs in encoded.items():
        report_stops(report, f"{name}, encoder", runs)
    report_effort(report, "encoder", encoded, must=2.5, goal=3.5)
    plot(plain, encoded)
