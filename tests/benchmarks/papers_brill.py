"""What the learned correction rules do to a real model's errors, once they are accepted."""

from tests.benchmarks.scripted import Scripted  # isort: skip
from annotator.crossing.tasks import ask
from annotator.jobs.models import Job
from annotator.rules import offers
from annotator.rules.scoring import switch_on
from tests.benchmarks.measuring import timed
from tests.benchmarks.overruling import effect
from tests.building import work


def _offers(report, name, tuning):
    s = Scripted(name, tuning=tuning)
    ask(s.project)
    work(Job.Kind.CROSS)
    before = s.wrong()[0]
    offers.learn_now(s.project)
    report.note(f"{name}: learning rules, s of CPU", timed(lambda: work(Job.Kind.RULES))[1].cpu)
    offered = list(s.project.offered_rules.order_by("pk"))
    report.note(f"{name}: wrong tags", len(before), ",d")
    report.note(f"{name}: rules offered", len(offered), "d")
    for offer in offered:
        print(f"    {offer.pattern} gives {offer.action}: +{offer.fixed} -{offer.broken}")
        switch_on(offers.answer(s.project, offer.pk, accept=True))
    effect(report, f"{name}, all offers accepted", s, before)
    gain = len(before) - len(s.wrong()[0])
    report.check(f"{name}: errors gone through offered rules", gain, "d", least=0, required=False)


def measure(report, *, tuning=False):
    for name in ("sv", "nl"):
        _offers(report, name, tuning)
