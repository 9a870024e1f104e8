"""Learning curves, with and without helper taggers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from taggers.arrays import batches
from taggers.helping.helpers import covered
from taggers.holding_out import checked_words
from taggers.lab.corpus import Corpus, gaps_in_help, sentences_of
from taggers.lab.experiment import Experiment, Setting, members_setting, recipe_of, setting
from taggers.lab.report import Cell, Kind, Plot, Report, Table
from taggers.lab.scoring import LEVEL_COLUMNS, accuracies, levels_of
from taggers.lab.splitting import fixed_split
from taggers.lab.trial import attempt_with
from taggers.model_file import ModelError
from taggers.progress import Progress, within
from taggers.recipe import Recipe
from taggers.sentence import Sentence, lengths_of

ALONE = "No helper"
_WAYS = {"serial": "Read by the members", "meta": "Read by the meta-tagger"}
_STEPS = [step * 10**power for power in range(2, 7) for step in (1, 2, 5)]
# Samples are made of runs of neighbouring sentences, as a real start would be, but from all over.
_RUN_WORDS = 250


@dataclass(frozen=True)
class Settings:
    members: tuple[str, ...] = members_setting()
    helpers: tuple[str, ...] = setting(
        (), Setting("Helpers", "With none chosen, all that cover gold.", among="helpers")
    )
    ways: tuple[str, ...] = setting(
        ("serial", "meta"),
        Setting("How helpers are used", "The meta-tagger takes about five times as long.", _WAYS),
    )
    smallest: int = setting(2000, Setting("Fewest checked words", least=100, most=1_000_000))
    largest: int = setting(50_000, Setting("Most checked words", least=200, most=1_000_000))

    def __post_init__(self) -> None:
        if self.smallest >= self.largest:
            raise ModelError("The fewest checked words must be fewer than the most.")


class _Curve(NamedTuple):
    name: str
    recipe: Recipe
    helpers: list[int]


def _curves(corpus: Corpus, settings: Settings, gold: list[Sentence]) -> list[_Curve]:
    recipe, names = recipe_of(corpus, settings.members), list(corpus.helpers)
    chosen = [number for number, name in enumerate(names) if name in (settings.helpers or names)]
    chosen = [number for number in chosen if covered(gold, number)]
    groups = {f"With {names[number]}": [number] for number in chosen}
    groups |= {"All helpers": chosen} if len(chosen) > 1 else {}
    ways = {
        "serial": ("", replace(recipe, serial=True)),
        "meta": (" (meta-tagger)", replace(recipe, serial=False, combination="stacked")),
    }
    return [_Curve(ALONE, recipe, [])] + [
        _Curve(name + suffix, way, group)
        for name, group in groups.items()
        for suffix, way in (ways[way] for way in ways if way in settings.ways)
    ]


def _samples(sentences: list[Sentence], settings: Settings) -> dict[int, list[Sentence]]:
    """By their checked words. Each holds the smaller ones, and keeps the order of the text."""
    numbers = (number for number, s in enumerate(sentences) if checked_words(s))
    runs = list(batches(numbers, lambda number: checked_words(sentences[number]), _RUN_WORDS))
    order = [
        number for run in np.random.default_rng(0).permutation(len(runs)) for number in runs[run]
    ]
    words = list(accumulate(checked_words(sentences[number]) for number in order))
    most = min(words[-1], settings.largest)
    sizes = [x for x in sorted({settings.smallest, *_STEPS}) if 1.2 * x <= most]
    if not sizes:
        raise ModelError(f"A curve takes more than the {most:,} checked words there are to learn.")
    samples = {}
    for size in [*([x for x in sizes if x >= settings.smallest] or sizes[-2:]), most]:
        samples[size] = [sentences[n] for n in sorted(order[: np.searchsorted(words, size) + 1])]
    return samples


def worth(alone: Sequence[tuple[float, float]], accuracy: float) -> int | None:
    """The checked words at which the curve first reaches this accuracy. None if it is off it."""
    sizes, reached = np.array(alone).T
    reached = np.maximum.accumulate(reached)
    if not reached[0] <= accuracy <= reached[-1]:
        return None
    end = np.searchsorted(reached, accuracy) + 1
    return int(float(f"{np.exp(np.interp(accuracy, reached[:end], np.log(sizes[:end]))):.2g}"))


def _in_words(alone: Sequence[tuple[float, float]], accuracy: float) -> str:
    if words := worth(alone, accuracy):
        return f"about {words:,}"
    return f"fewer than {alone[0][0]:,}" if accuracy < alone[0][1] else f"over {alone[-1][0]:,}"


def _summary(series: dict[str, Sequence[tuple[float, float]]]) -> str:
    alone = series[ALONE]
    (fewest, low), (most, high) = alone[0], alone[-1]
    summary = (
        f"Accuracy goes from {low:.1%} with {fewest:,} checked words to {high:.1%} with {most:,}."
    )
    helped = {name: points[0][1] for name, points in series.items() if name != ALONE}
    if helped:
        name, best = max(helped.items(), key=lambda item: item[1])
        words = _in_words(alone, best)
        summary += f" {name}, {fewest:,} words give {best:.1%}, which takes {words} without."
    return summary


def run(corpus: Corpus, settings: Settings, progress: Progress) -> Report:
    split, levels = fixed_split(corpus), levels_of(corpus)
    gold, samples = sentences_of(split.test_on), _samples(split.learn_from, settings)
    curves = _curves(corpus, settings, gold)
    lengths, total, done = lengths_of(gold), sum(samples) * len(curves), 0
    scores: dict[str, dict[int, list[float | None]]] = {curve.name: {} for curve in curves}
    for size, sample in samples.items():
        for curve in curves:
            share, done = within(progress, done / total, (done + size) / total), done + size
            tried = attempt_with(curve.helpers, curve.recipe, corpus, sample, gold, share)
            tags = np.array(tried.tags, object)
            if not curve.helpers:
                unaided = tags
            # As in a real model, sentences that the helpers never saw are tagged without them.
            lacking = np.repeat([s.lacks(curve.helpers) for s in gold], lengths)
            tags = np.where(lacking, unaided, tags)
            scores[curve.name][size] = accuracies(tags.tolist(), gold, levels)
    report = _report(scores, sum(lengths))
    return report._replace(summary=report.summary + gaps_in_help(corpus, gold))


def _report(scores: dict[str, dict[int, list[float | None]]], tested: int) -> Report:
    series: dict[str, Sequence[tuple[float, float]]] = {
        name: [(size, full or 0) for size, (full, *_) in own.items()]
        for name, own in scores.items()
    }
    columns: dict[str, Kind] = {"Tagger": "text", "Checked words": "number", **LEVEL_COLUMNS}
    rows: list[list[Cell]] = [
        [name, size, *figures] for name, own in scores.items() for size, figures in own.items()
    ]
    if len(scores) > 1:
        columns["Words needed without a helper"] = "text"
        points = [(name, full) for name, own in series.items() for _, full in own]
        for row, (name, full) in zip(rows, points, strict=True):
            row.append(None if name == ALONE else _in_words(series[ALONE], full))
    help = f"All are tested on the same {tested:,} held-out words."
    if len(scores) > 1:
        help += " An outside tagger that was trained on this text looks better than it is."
    plot = Plot("curves", "Accuracy of the full tag", "Checked words", series, log_x=True)
    return Report(_summary(series), [plot, Table("points", "All points", columns, rows, help)])


CURVES = Experiment(
    "curves",
    "Learning curves",
    "How accuracy grows with the number of checked words, and how many a helper tagger is worth.",
    Settings,
    run,
)
