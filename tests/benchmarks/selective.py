"""A plan of campaigns from a 5,000-word sample, measured on the rest of the text."""

from tests.benchmarks.scripted import Scripted  # isort: skip

import sys

import numpy as np

from annotator.campaigns import sampling, work
from annotator.campaigns.evidence import gather
from annotator.campaigns.planning import propose
from annotator.campaigns.selection import Text
from annotator.campaigns.starting import Draft
from annotator.training.tasks import retrain_if_due
from tests.benchmarks.measuring import TREEBANKS
from tests.benchmarks.report import Report


def carry_out(text, truth):
    """Shares of the unchecked tokens and of their wrong tags. Nothing is written."""
    right = np.array([truth.get(pk, (0,))[0] for pk in text["id"].tolist()])
    wrong, plan = (
        text.unchecked & (text.tagset.today[text["tag"]] != right),
        propose(text, gather(text)),
    )
    left, by_minis, flagged = text.unchecked.copy(), 0, 0
    for proposal in plan:
        own = left & text.fitting(proposal.selection)
        assert own.sum() == proposal.tokens
        offered = np.isin(right, Draft(text, proposal.selection).tags)
        by_minis += (own & wrong & offered).sum()
        flagged += (own & ~offered).sum()
        left &= ~own
    seen, words, errors = text.unchecked & ~left, text.unchecked.sum(), wrong.sum()
    by_doubt = np.argsort(~text["tag_doubt"], kind="stable")[: seen.sum()]
    return {
        "campaigns": len(plan),
        "accuracy": 1 - errors / words,
        "tokens": seen.sum() / words,
        "gone": (seen & wrong).sum() / errors,
        "by doubt": wrong[by_doubt].sum() / errors,
        "ratio": sum(proposal.errors for proposal in plan) / (seen & wrong).sum(),
        "minis": by_minis / errors,
        "flagged": flagged / seen.sum(),
    }


def checked_sample(name, tuning):
    """The model learns from the sample, as it does in use."""
    scripted = Scripted(name, tuning=tuning)
    sample = sampling.draw(scripted.project, sampling.USUAL_WORDS, seed=0)
    scripted.decide(work.waiting(sample).tolist(), sample.queue)
    retrain_if_due(scripted.project)
    scripted.work()
    return scripted


def measure(report, names=TREEBANKS, *, tuning=False):
    for name in names:
        scripted = checked_sample(name, tuning)
        text = Text(scripted.project)
        found = carry_out(text, scripted.truth)
        report.note(f"{name}: words outside the sample", text.unchecked.sum(), ",")
        report.note(f"{name}: their tag accuracy", found["accuracy"], ".1%")
        report.note(f"{name}: campaigns in the plan", found["campaigns"], "d")
        report.check(f"{name}: tokens inspected", found["tokens"], ".1%", most=1 / 3)
        report.target(f"{name}: errors gone", found["gone"], ".1%", goal=2 / 3)
        report.note(f"{name}: errors gone in doubt order, same effort", found["by doubt"], ".1%")
        report.note(f"{name}: errors expected to go / gone", found["ratio"])
        report.note(f"{name}: errors gone by mini editors alone", found["minis"], ".1%")
        report.note(f"{name}: inspected tokens that they flag", found["flagged"], ".1%")


if __name__ == "__main__":
    report = Report("selective editing")
    measure(report, tuning="--tuning" in sys.argv)
    sys.exit(report.finish())
