"""What word classes and correction rules do to a real model's errors, and what they cost."""

from collections import Counter, defaultdict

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

_CLAUSE = '[part!="pv" & upos!="PUNCT|SCONJ|CCONJ" & part!="betr"]*'
_NL_MODAL = '[part="pv" & lemma="kunnen|moeten|zullen|willen|mogen"]'
_NL_AUXILIARY = '[part="pv" & lemma="hebben|worden|zijn"]'
_SV_MODAL = '[upos="AUX" & lemma="kunna|skola|måste|böra|få|vilja"]'
# Patterns with the parts that they swap, written from the grammar and tried on the training files.
WRITTEN = {
    "sv": [
        ('@[lemma="ha" & upos="VERB"] [upos!="VERB|PUNCT"]* [part="SUP"]', "VERB", "AUX"),
        ('@[lemma="ha" & upos="AUX"] [part!="SUP"]* </s>', "AUX", "VERB"),
        (f'{_SV_MODAL} [upos!="VERB|AUX|PUNCT"]* @[part="PRS" & part="SFO"]', "PRS", "INF"),
        ('[upos="ADJ|DET" & part="PLU"] @[upos="NOUN" & part="IND"]', "SIN", "PLU"),
    ],
    "nl": [
        (f'{_NL_MODAL} {_CLAUSE} @[part="pv" & part="mv"]', "pv mv", "inf vrij"),
        (
            f'@[lemma="hebben|worden" & part="pv"] {_CLAUSE} [part="vd" & part="vrij"]',
            "VERB",
            "AUX",
        ),
        ('<s> [part!="vd"]* @[lemma="hebben"] [part!="vd"]* </s>', "AUX", "VERB"),
        (f'{_NL_AUXILIARY} {_CLAUSE} @[part="pv" & upos="VERB"]', "pv", "vd vrij"),
        ('[lc="het" & upos="DET"] [upos="ADJ"]* @[upos="NOUN"]', "zijd", "onz"),
    ],
}
# Further rules, from the contexts with most errors on checked words. Most of them are bad.
CANDIDATES = 100


def _retag(s):
    """The CPU time of tagging the whole text again, at best."""
    times = []
    for _ in range(3):
        with ledger.writing(s.project.pk):
            actions.retag(s.project)
        times.append(timed(lambda: work(Job.Kind.TAG))[1].cpu)
    return min(times)


def effect(report, name, s, before):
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
    tag_ids = Members(word_class, Evidence(s.project).trusted).tag_ids
    words = s.tokens.values_list("pk", "form")
    members = {folded(form) for pk, form in words if s.truth[pk][0] in tag_ids}
    actions.list_words(word_class, members, members=True)


def _classes(report, name, s, before, plain):
    proposed = proposals(Evidence(s.project))
    for title, has_gaps in (("classes without gaps", False), ("all proposed classes", True)):
        for word_class in (p.members.word_class for p in proposed if p.has_gaps == has_gaps):
            actions.save(word_class, on=True)
        print(f"    {', '.join(each.name for each in s.project.word_classes.all())}")
        effect(report, f"{name}, {title}", s, before)
    report.note(f"{name}: re-tagging with classes, times the CPU", _retag(s) / plain)
    for word_class in s.project.word_classes.all():
        _complete(s, word_class)
    effect(report, f"{name}, complete classes", s, before)
    for word_class in s.project.word_classes.all():
        actions.delete(word_class)
    work(Job.Kind.TAG)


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
    evidence, verdicts = Evidence(s.project), defaultdict(list)
    written = [
        Rule(project=s.project, pattern=p, old=old, new=new) for p, old, new in WRITTEN[name]
    ]
    for rule in written + _candidates(evidence):
        score = evidence.score(rule)
        verdict = "clear gain" if score.is_clear else "harmful" if score.harm else "unclear"
        verdicts[verdict].append((rule, *_gains(s, evidence, rule, score, before)))
    for verdict, rows in sorted(verdicts.items()):
        _, expected, real = map(np.array, zip(*rows, strict=True))
        report.note(f"{name}, {verdict}: rules", len(rows), "d")
        report.note(f"{name}, {verdict}: rules that gain", (real > 0).sum(), "d")
        report.note(f"{name}, {verdict}: rules that lose", (real < 0).sum(), "d")
        if verdict != "unclear":
            report.note(f"{name}, {verdict}: expected gain, each alone", expected.sum(), ",.0f")
            report.note(f"{name}, {verdict}: real gain, each alone", real.sum(), ",d")
    for rule, *_ in verdicts["clear gain"]:
        if Evidence(s.project).score(rule).is_clear:  # on what the earlier ones have left
            rule.save()
            switch_on(rule)
    effect(report, f"{name}, all with a clear gain", s, before)
    gain = len(before) - len(s.wrong()[0])
    report.check(f"{name}: errors gone through rules", gain, "d", least=1, required=False)


def measure(report, *, tuning=False):
    for name in WRITTEN:
        s = Scripted(name, tuning=tuning)
        ask(s.project)
        work(Job.Kind.CROSS)
        before, plain = s.wrong()[0], _retag(s)
        report.note(f"{name}: words", len(s.truth), ",d")
        report.note(f"{name}: wrong tags", len(before), ",d")
        _classes(report, name, s, before, plain)
        _rules(report, name, s, before)
        report.note(f"{name}: re-tagging with rules, times the CPU", _retag(s) / plain)
        for rule in s.project.rules.all():
            actions.delete(rule)
        work(Job.Kind.TAG)
        report.check(
            f"{name}: errors that differ after undoing", len(before ^ s.wrong()[0]), "d", most=0
        )
