"""What word classes and correction rules do to a real model's errors, and what they cost."""

from collections import Counter

import numpy as np

from tests.benchmarks.scripted import Scripted  # isort: skip
from annotator.crossing.tasks import ask
from annotator.jobs.models import Job
from annotator.review.outlook import outlook
from annotator.rules import actions
from annotator.rules.classes import Members, folded
from annotator.rules.models import Rule
from annotator.rules.proposals import proposals
from annotator.rules.scoring import Evidence, switch_on
from corpora import ledger
from corpora.search import literal
from corpora.tagset import label
from corpora.tally import CERTAIN
from taggers.tags import fields
from tests.benchmarks.measuring import timed
from tests.building import work

LANGUAGES = ("sv", "nl")
# Of the contexts with most errors on checked words. Most of them make bad rules.
CANDIDATES = 100
RULES = 3


def _retag(s):
    """The CPU time of tagging the whole text again, at best."""
    times = []
    for _ in range(3):
        with ledger.writing(s.project.pk):
            actions.retag(s.project)
        times.append(timed(lambda: work(Job.Kind.TAG))[1].cpu)
    return min(times)


def _effect(report, name, s, before):
    work(Job.Kind.TAG)
    after, changed = s.wrong()[0], s.tokens.exclude(overruling=None)
    view = outlook(s.project)
    unseen = changed.filter(**{f"{view.measure}__lte": view.threshold})
    report.note(f"{name}: tags changed", changed.count(), "d")
    report.note(f"{name}: fixed", len(before - after), "d")
    report.note(f"{name}: broken", len(after - before), "d")
    report.note(f"{name}: broken outside review", unseen.filter(pk__in=after - before).count(), "d")
    report.note(f"{name}: wrong afterwards", changed.filter(pk__in=after).count(), "d")
    doubts = sum(changed.values_list("tag_doubt", flat=True)) / CERTAIN
    report.note(f"{name}: wrong by their doubts", doubts, ".0f")


def _complete(s, word_class):
    """As a lexicon would that has every word of the class."""
    tag_ids = Members(word_class, Evidence(s.project).stored).tag_ids
    words = s.tokens.values_list("pk", "form")
    members = {folded(form) for pk, form in words if s.truth[pk][0] in tag_ids}
    actions.list_words(word_class, members, members=True)


def _candidates(evidence):
    """Rules for the commonest errors: by the word, or by a neighbour's word or class."""
    text, errors = evidence.blind, Counter()
    for slot in np.flatnonzero(evidence.testable & (text.tags != evidence.stored.tags)):
        tag = f"tag={literal(label(evidence.accepted[text.tags[slot]]))}"
        patterns = [f"@[{tag} & lc={literal(text.form_at(slot).lower())}]"]
        for step, shape in ((-1, "[{}] @[{}]"), (1, "@[{1}] [{0}]")):
            if neighbour := evidence.accepted.get(text.tags[slot + step]):
                word, upos = text.form_at(slot + step).lower(), fields(neighbour)[0]
                patterns += [
                    shape.format(x, tag) for x in (f"lc={literal(word)}", f'upos="{upos}"')
                ]
        errors.update((pattern, int(evidence.stored.tags[slot])) for pattern in patterns)
    commonest = errors.most_common(CANDIDATES)
    return [Rule(project=evidence.project, pattern=p, tag_id=tag) for (p, tag), _ in commonest]


def _gains(s, evidence, rule, score, before):
    """Fixed less broken in the text: as the rule's page expects, and in truth."""
    slots, tags = evidence.preview(rule)
    fixed, broken = score.expected(evidence.drafted.doubts[slots])
    ids = evidence.stored.ids[slots].tolist()
    real = sum(
        (s.truth[pk][0] == tag) - (pk not in before)
        for pk, tag in zip(ids, tags.tolist(), strict=True)
    )
    return fixed - broken, real


def _rules(report, name, s, before):
    evidence = Evidence(s.project)
    scored = [(rule, evidence.score(rule)) for rule in _candidates(evidence)]
    scored = [(rule, score) for rule, score in scored if score.is_enough]
    expected, real = np.array([_gains(s, evidence, *pair, before) for pair in scored]).T
    refused = np.array([bool(score.harm) for _, score in scored])
    report.note(f"{name}: candidate rules with enough evidence", len(scored), "d")
    correlation = np.corrcoef(expected, real)[0, 1]
    report.check(f"{name}: expected against real gain, r", correlation, least=0.8, required=False)
    report.note(f"{name}: refused", refused.sum(), "d")
    report.note(f"{name}: refused, but would have gained", (real[refused] > 0).sum(), "d")
    report.note(f"{name}: allowed, and gain", (real[~refused] > 0).sum(), "d")
    report.note(f"{name}: allowed, and lose", (real[~refused] < 0).sum(), "d")
    hoped = 0
    for rule, _ in sorted(scored, key=lambda pair: pair[1].total.broken - pair[1].total.fixed):
        evidence = Evidence(s.project)
        score = evidence.score(rule)  # on what the rules so far have left
        if score.total.fixed <= score.total.broken or not score.is_enough:
            continue
        hoped += _gains(s, evidence, rule, score, before)[0]
        rule.save()
        switch_on(rule)
        print(f"    {rule.pattern} -> {rule.action}: {score.total}")
        if s.project.rules.count() == RULES:
            break
    report.note(f"{name}, best {s.project.rules.count()} rules: expected gain", hoped, ".0f")
    _effect(report, f"{name}, best rules", s, before)


def measure(report, *, tuning=False):
    for name in LANGUAGES:
        s = Scripted(name, tuning=tuning)
        ask(s.project)
        work(Job.Kind.CROSS)
        before, plain = s.wrong()[0], _retag(s)
        report.note(f"{name}: words", len(s.truth), ",d")
        report.note(f"{name}: wrong tags", len(before), ",d")
        classes = [proposal.members.word_class for proposal in proposals(Evidence(s.project))]
        print(f"    proposed: {', '.join(word_class.name for word_class in classes)}")
        for word_class in classes:
            actions.save(word_class, on=True)
        _effect(report, f"{name}, proposed classes", s, before)
        report.note(f"{name}: re-tagging with classes, times the CPU", _retag(s) / plain)
        for word_class in classes:
            _complete(s, word_class)
        _effect(report, f"{name}, complete classes", s, before)
        for word_class in classes:
            actions.delete(word_class)
        work(Job.Kind.TAG)
        _rules(report, name, s, before)
        report.note(f"{name}: re-tagging with rules, times the CPU", _retag(s) / plain)
        for rule in s.project.rules.all():
            actions.delete(rule)
        work(Job.Kind.TAG)
        report.check(
            f"{name}: errors that differ after undoing", len(before ^ s.wrong()[0]), "d", most=0
        )
