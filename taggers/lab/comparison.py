"""The experiment that tests two trained models against each other, on text that is new to both."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress

import numpy as np

from taggers.arrays import Bools, Floats, bounds_of, intern
from taggers.course import Checked
from taggers.hashing import Index
from taggers.lab.corpus import Corpus, SpotCheck, Stored, sentences_of
from taggers.lab.experiment import Experiment, Setting, setting
from taggers.lab.levels import Levels
from taggers.lab.report import Cell, Kind, Report, Table
from taggers.lab.scoring import LEVELS, duel, levels_of, right_by_level, verdict
from taggers.lab.splitting import testable
from taggers.model import Model, ModelError
from taggers.progress import Progress
from taggers.sentence import Sentence, lengths_of
from taggers.tags import masked
from taggers.tagset import is_known

Judge = Callable[[Sequence[Sentence]], Stored]
Said = Sequence[Sequence[str]]  # each model's tags
# Fewer new words, or fewer spot checks, show nothing.
_LEAST_WORDS, _LEAST_CHECKS = 100, 20


@dataclass(frozen=True)
class Settings:
    first: str = setting("", Setting("First model", among="models", blank="The first in the list"))
    second: str = setting("", Setting("Second model", among="models", blank="The next in the list"))


def _has_learned(model: Model, sentences: Sequence[Sentence]) -> Bools:
    """[S] also if it learned the sentence without its lemmas, or with fewer columns of its tags."""
    seen, index = np.zeros(len(sentences), bool), Index(model.schooling.fingerprints)
    cut = {tag: tag and masked(tag, model.tags[0]) for s in sentences for tag in set(s.tags)}
    narrow = [s._replace(tags=[cut[tag] for tag in s.tags]) for s in sentences]
    for variant in (sentences, narrow) if any(cut) else ():
        for spelt in (variant, [s.without_lemmas() for s in variant]):
            checked = Checked.of(spelt)
            seen[checked.text.sentence_numbers()[index.find(checked.fingerprints()) >= 0]] = True
    return seen


def judged(model: Model, sentences: Sequence[Sentence], today: Mapping[str, str]) -> Stored:
    """`today` gives the new names of the model's tags."""
    tags = model.tag([sentence.unchecked() for sentence in sentences]).best()[0]
    return Stored([today.get(tag, tag) for tag in tags], _has_learned(model, sentences).tolist())


def _right(said: Said, gold: Sequence[Sentence], levels: Levels) -> tuple[list[Bools], bool]:
    """Where each of two is right [3, N], and whether a column was left out that one does not give.

    Otherwise a model of word classes alone would beat one that also tries for the features.
    """
    pairs, places = intern(zip(*said, strict=True))
    common = [(masked(first, second), masked(second, first)) for first, second in pairs]
    if common and not any(is_known(first) for first, _ in common):
        raise ModelError("The two models have no tag column in common.")
    sides = ([common[place][side] for place in places.tolist()] for side in (0, 1))
    return [right_by_level(tags, gold, levels) for tags in sides], common != pairs


def _on_new_text(judges: list[Judge], corpus: Corpus) -> tuple[Said, list[Sentence], int]:
    """With the sentences, and how many were left out for being known."""
    gold: list[Sentence] = []
    with suppress(ModelError):
        gold = sentences_of(testable(corpus.test or corpus.checked))
    said = [judge(gold) for judge in judges]
    seen = np.array(said[0].seen, bool) | np.array(said[1].seen, bool)
    new = np.repeat(~seen, lengths_of(gold))
    tags = [list(compress(stored.tags, new)) for stored in said]
    return tags, list(compress(gold, ~seen)), int(seen.sum())


def _on_spot_checks(judge: Judge, checks: Sequence[SpotCheck]) -> list[str]:
    tags = judge([check.sentence.unchecked() for check in checks]).tags
    starts = bounds_of([len(check.sentence.forms) for check in checks]).tolist()
    return [tags[start + check.place] for start, check in zip(starts, checks, strict=False)]


def _weighted_duel(names: list[str], right: list[Bools], weights: Floats) -> tuple[str, Table]:
    """With equal weights, this is McNemar's chi-square test."""
    first, second = (np.average(x, axis=1, weights=weights) for x in right)
    differences = weights * (right[1].astype(float) - right[0])
    spreads = np.sqrt(2 * np.square(differences).sum(axis=1)).clip(min=1e-300)
    chances = list(map(math.erfc, np.abs(differences.sum(axis=1)) / spreads))
    figures = np.column_stack([first, second, second - first, chances]).tolist()
    rows: list[list[Cell]] = [[level, *row] for level, row in zip(LEVELS, figures, strict=True)]
    columns: dict[str, Kind] = {"Level": "text", "First": "accuracy", "Second": "accuracy"}
    columns |= {"Difference": "gain", "p": "chance"}
    help = (
        f"The first is {names[0]}, and the second {names[1]}. Doubtful words are drawn more often, "
        "so each spot check is weighted, in the accuracies and in McNemar’s test."
    )
    table = Table("spot-checks", f"On {len(weights):,} spot checks", columns, rows, help)
    return verdict(names, *figures[0][2:]), table


def run(corpus: Corpus, settings: Settings, progress: Progress) -> Report:
    chosen = [settings.first, settings.second]
    spare = (name for name in corpus.models if name not in chosen)
    names = [name or next(spare, "") for name in chosen]
    if names[0] == names[1] or not set(names) <= set(corpus.models):
        raise ModelError("This takes two different models whose files are there.")
    judges, levels = [corpus.models[name] for name in names], levels_of(corpus)
    progress(0.1)
    said, gold, seen = _on_new_text(judges, corpus)
    progress(0.7)
    findings, checks, narrowed = {}, corpus.spot_checks, False
    if (words := len(said[0])) >= _LEAST_WORDS:
        right, narrowed = _right(said, gold, levels)
        findings[f"{words:,} words that neither has learned from"] = duel(names, *right)
    if len(checks) >= _LEAST_CHECKS:
        gold = [Sentence([""], [check.tag], [None]) for check in checks]
        right, narrowed = _right([_on_spot_checks(x, checks) for x in judges], gold, levels)
        weights = np.array([check.weight for check in checks])
        findings[f"{len(checks):,} spot checks"] = _weighted_duel(names, right, weights)
    left_out = f" Sentences left out because a model has learned from them: {seen:,}." * (seen > 0)
    if not findings:
        raise ModelError(
            f"This takes {_LEAST_WORDS} words in fully checked sentences that neither model has "
            f"learned from, or in a project {_LEAST_CHECKS} spot checks.{left_out}"
        )
    summary = " ".join(f"On {what}: {finding}" for what, (finding, _) in findings.items())
    summary += " They are compared on the tag columns that both give." * narrowed
    return Report(summary + left_out, [table for _, table in findings.values()])


COMPARISON = Experiment(
    "comparison",
    "Compare two trained models",
    "McNemar’s test of whether one is really better, on checked words that neither has learned "
    "from. Trains nothing.",
    Settings,
    run,
    needs="models",
)
