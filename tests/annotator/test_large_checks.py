"""Checks, rules and classes in a large project, with the limits lowered to fit a small one."""

from annotator import tasks
from annotator.checks import corrections
from annotator.checks.base import Scan
from annotator.checks.entries import add
from annotator.checks.models import Entry
from annotator.jobs import actions
from annotator.jobs.models import Job
from annotator.reports import outlines
from annotator.reports.models import StoredOutline
from annotator.reports.relations import Improbable
from annotator.rules import sampling
from annotator.rules.scoring import Evidence
from corpora import storing
from tests.annotator import ruling, test_reports
from tests.building import VERB, add_tagged_text, conllu, store, url, work


def test_the_checks_give_way_and_miss_no_entry_added_meanwhile(project, tokens, monkeypatch):
    monkeypatch.setattr(actions, "TURN_SECONDS", 0)
    add(project, [Entry(project=project, form="a1")])
    for _ in range(2):
        assert tasks.run_next(Job.objects.filter(kind=Job.Kind.CHECK))
    assert project.jobs.filter(kind=Job.Kind.CHECK).latest("pk").state == Job.State.QUEUED
    add(project, [Entry(project=project, form="b1")])
    work(Job.Kind.CHECK)
    assert sorted(project.findings.values_list("token__form", flat=True)) == ["a1", "b1"]


def test_a_sample_of_a_frequent_word_stands_for_all_its_tokens(project, alice, monkeypatch):
    monkeypatch.setattr(corrections, "MOST_UNSEEN", 4)
    add_tagged_text(project, [{"run": 0.005}] * 14)
    for token in project.tokens.all()[:2]:
        alice.decide(token, VERB)
    evidence = corrections.Evidence(Scan(project))
    assert evidence.corrected.sum() == 2
    assert evidence.weights[evidence.unseen].tolist() == [3] * 4


def test_pages_try_rules_and_classes_on_a_sample_and_say_so(project, manager, bob, monkeypatch):
    monkeypatch.setattr(storing, "CHUNK_WORDS", 1)
    ruling.build(project, monkeypatch, "start over")
    store(project, conllu(*["to fish"] * 44), "more.conllu")
    ruling.tag_again()
    ruling.cross(project)
    rule, address = ruling.write_rule(manager, project), url("new-word-class", project)
    for token in project.tokens.filter(form="fish")[:4]:
        bob.decide(token, ruling.VERB)
    whole = manager.get(url("rule", project, rule.pk))
    assert (whole.context["changed"], whole.context["score"].total) == (40, (18, 16, 2))
    assert "sample" not in whole.text
    monkeypatch.setattr(sampling, "PAGE_WORDS", 60)
    monkeypatch.setattr(sampling, "CHUNK_WORDS", 1)
    page = manager.get(url("rule", project, rule.pk))
    assert len(page.context["changes"].rows) < 25
    assert 36 <= page.context["changed"] <= 44
    assert page.context["score"].total == (18, 16, 2)
    assert "even sample" in page.text
    monkeypatch.setattr(sampling, "PAGE_WORDS", 9)
    assert Evidence(project, for_page=True).testable.sum() <= 12
    page = manager.get(address, {"tags": "VERB"})
    assert len(page.context["members"].rows) == len(ruling.VERBS) + 1
    assert "even sample" in page.text


def test_a_long_file_gets_an_outline_only_if_it_has_trees(project, monkeypatch):
    monkeypatch.setattr(outlines, "LONG_FILE_WORDS", 0)
    store(project, conllu("no tree here"), "plain.conllu")
    wanted = set(test_reports.relations_example(project))
    assert wanted <= {objection.token_id for objection in Improbable().objections(Scan(project))}
    assert "plain.conllu" not in StoredOutline.objects.values_list("upload__name", flat=True)
