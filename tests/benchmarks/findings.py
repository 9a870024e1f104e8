"""How often findings are errors, among the words that a finished review has not shown."""

from collections import Counter

from tests.benchmarks.scripted import Scripted  # isort: skip

from annotator.checks import actions, entries, known
from annotator.checks.base import Scan
from annotator.checks.schedule import check_now
from corpora import ledger
from corpora.models import Token
from tests.benchmarks.measuring import TREEBANKS

LEAST_LIFT = 5
# Ten times the default, to keep the review short.
DECISIONS_A_MODEL = 2000
SOURCES = {"proposed entries": "blacklist", "consistency": "consistency"}


def _switch_all(project, on):
    with ledger.writing(project.pk):
        for check in known.CHECKS:
            actions.switch(project, check.id, on=on)


def _reviewed(name, tuning):
    scripted = Scripted(name, tuning=tuning)
    project = scripted.project
    project.retrain_decisions = DECISIONS_A_MODEL
    project.save(update_fields=["retrain_decisions"])
    _switch_all(project, False)
    scripted.review()
    _switch_all(project, True)
    check_now(project)
    scripted.work()
    for proposal in project.proposed_entries.all():
        entries.answer(proposal, accepted=True)
    scripted.work()
    assert not project.check_statuses.exclude(error="").exists()
    return scripted


def _counts(scripted):
    """By source: findings, errors among them, and the errors among as many random words."""
    project, wrong = scripted.project, set.union(*scripted.wrong())
    measure, threshold = Scan(project).doubtful
    unseen = scripted.tokens.filter(state=Token.State.MACHINE, **{f"{measure}__lte": threshold})
    by_doubt = list(unseen.order_by(f"-{measure}", "pk").values_list("pk", flat=True))
    found = {
        source: set(by_doubt).intersection(
            project.findings.filter(check_id=check_id).values_list("token", flat=True)
        )
        for source, check_id in SOURCES.items()
    }
    found["together"] = set.union(*found.values())
    found["as many by doubt alone"] = set(by_doubt[: len(found["together"])])
    rate = len(wrong.intersection(by_doubt)) / len(by_doubt)
    return rate, {
        source: Counter(findings=len(ids), errors=len(ids & wrong), random=rate * len(ids))
        for source, ids in found.items()
    }


def _print(report, label, counts, required=None):
    label = f"{label}: {counts['errors']} of {counts['findings']}, lift"
    lift = counts["errors"] / counts["random"] if counts["random"] else 0
    if required is None:
        report.note(label, lift, ".1f")
    else:
        report.check(label, lift, ".1f", least=LEAST_LIFT, required=required)


def measure(report, names=TREEBANKS, tuning=False):
    pooled = {}
    for name in names:
        rate, sources = _counts(_reviewed(name, tuning))
        report.note(f"{name}, words below the threshold that are wrong", rate, ".2%")
        for source, counts in sources.items():
            _print(report, f"{name}, {source}", counts, False if source == "together" else None)
            pooled.setdefault(source, Counter()).update(counts)
    for source, counts in pooled.items():
        _print(report, f"all, {source}", counts, source in (*SOURCES, "together") or None)
