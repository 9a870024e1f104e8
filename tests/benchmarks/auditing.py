"""Whether an audit's intervals hold, on a real tagger's errors before and after review."""

from tests.benchmarks.scripted import Scripted  # isort: skip

import random
from functools import cache

import numpy as np

from annotator.audits import actions, planning
from corpora.formats import open_bytes
from taggers.sampling import draw, rate
from tests.auditing import files_of, frozen, released, say, statement_of
from tests.benchmarks.measuring import treebank
from tests.building import member

TREEBANKS = ("sv", "nl")
AUDITS = 2000
MARGINS = {"before review": (0.02, 0.01), "after review": (0.02, 0.01, 0.005)}
KINDS = ("tag", "lemma", "either")
# The same text so many times over stands for a corpus of which a sample is a negligible part.
COPIES = 50
# Of the right words, a fallible judge gets so many wrong. Of the wrong ones, so many seem right.
SLIPS, OVERLOOKED = 0.03, 0.2

interval = cache(rate)


def _errors(scripted):
    """[words, KINDS]"""
    ids = list(scripted.truth)
    tags, lemmas = (np.isin(ids, list(wrong)) for wrong in scripted.wrong())
    return np.column_stack([tags, lemmas, tags | lemmas])


def _audits(errors, population, size):
    """The errors [AUDITS, KINDS] that each seed's sample holds."""
    samples = (np.array(draw(population, size, seed)) % len(errors) for seed in range(AUDITS))
    return np.array([errors[sample].sum(axis=0) for sample in samples])


def _outcome(found, size, population, truth):
    """The share of the intervals that cover the truth, and their mean reach on the longer side."""
    rates, low, high = np.array([interval(int(k), size, population)[2:] for k in found]).T
    covers = (low <= truth + 1e-12) & (truth - 1e-12 <= high)
    return 100 * covers.mean(), 100 * np.maximum(high - rates, rates - low).mean()


def _coverage(scripted, label, margins, report):
    errors, expected = _errors(scripted), planning.expectation(scripted.project, with_gold=False)
    truths = errors.mean(axis=0)
    for kind, truth in zip(KINDS, truths, strict=True):
        report.note(f"{label}: true {kind} error rate (%)", 100 * truth)
    report.note(f"{label}: rate planned for (%)", 100 * expected.rate)
    for words, margin in [(n, m) for n in (len(errors), COPIES * len(errors)) for m in margins]:
        size = expected._replace(words=words).size(margin)
        found, name = _audits(errors, words, size), f"  {size:,} of {words:,} for ±{margin * 100:g}"
        for kind, counts, truth in zip(KINDS, found.T, truths, strict=True):
            covered, reach = _outcome(counts, size, words, truth)
            report.check(f"{name}: {kind} covered (%)", covered, ".1f", least=93)
        report.note(f"{name}: reached ± (points)", reach)
        if (words, margin) == (len(errors), 0.01):
            noticed = np.random.default_rng(0).binomial(found[:, -1], 1 - OVERLOOKED)
            covered, _ = _outcome(noticed, size, words, truths[-1])
            report.note(f"  the same, {OVERLOOKED:.0%} of errors overlooked: covered (%)", covered)


def _errors_in_archive(audit, name):
    """By comparing the released file with the treebank, apart from the database."""
    ours = open_bytes("text.conllu", files_of(audit)["corpus/text.conllu"]).read_gold()
    words = [
        [word for sentence in text for word in zip(sentence.tags, sentence.lemmas, strict=True)]
        for text in (ours, treebank(name, "test"))
    ]
    pairs = zip(*words, strict=True)
    return np.array([a[0] != b[0] or b[1] not in (None, "", a[1]) for a, b in pairs])


def _end_to_end(scripted, name, report):
    """A judge who slips, and an adjudicator who does not."""
    project, chance = scripted.project, random.Random(0)
    judge, adjudicator = (member(project, f"{role}-{name}") for role in ("judge", "adjudicator"))
    tags = sorted({tag for tag, _ in scripted.truth.values()})

    def right(question):
        return scripted.truth[question.token_id]

    def fallible(question):
        tag, lemma = right(question)
        return chance.choice(tags) if chance.random() < SLIPS else tag, lemma

    audit = frozen(project, 0.01)
    say(audit, judge, fallible)
    say(audit, adjudicator, right, "disputed")
    actions.close(audit)
    statement, wrong = statement_of(released(audit)), _errors_in_archive(audit, name)
    found, label = statement["error_rates"]["all"]["either"], f"{name}, a whole audit"
    report.note(f"{label}: words judged", found["judged"], ",")
    report.note(f"{label}: rulings, with {SLIPS:.0%} slips", statement["audit"]["rulings"], ",")
    for part in ("rate", "low", "high"):
        report.note(f"{label}: {part} (%)", 100 * found[part])
    report.note(f"{label}: true rate of the archive (%)", 100 * wrong.mean())
    there = int(wrong[draw(len(wrong), found["judged"], statement["audit"]["seed"])].sum())
    report.check(f"{label}: errors found", found["wrong"], ",", least=there, most=there)
    left = int(_errors(scripted)[:, -1].sum())
    report.check(f"{label}: errors gone afterwards", wrong.sum() - left, ",", least=there)


def measure(report):
    for name in TREEBANKS:
        scripted = Scripted(name)
        for stage, margins in MARGINS.items():
            if stage == "after review":
                scripted.project.retrain_decisions = 0
                scripted.project.save()
                scripted.review()
            _coverage(scripted, f"{name} {stage}", margins, report)
        _end_to_end(scripted, name, report)
