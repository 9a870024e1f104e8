"""Running the checks, whatever they look for."""

from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from annotator.checks import findings, known, overview, schedule
from annotator.checks.base import Check, Objection
from annotator.checks.blacklist import Blacklisted
from annotator.checks.tasks import check_if_due
from corpora import search
from corpora.search.copying import one_moment
from tests.annotator import ruling
from tests.building import ADJ, NOUN, VERB, prediction, retag, tag, url, work


class Stubborn(Check):
    """Objects to some tokens, whatever they hold."""

    id, label, about = "stubborn", "Stubborn", "Anything."

    def __init__(self, tokens, offer=None, meanwhile=lambda: None):
        self.tokens, self.offer, self.meanwhile = tokens, offer, meanwhile

    def objections(self, scan):
        self.meanwhile()
        return [Objection(token.pk, "k" * 3000, "No.", self.offer) for token in self.tokens]


@pytest.fixture
def run(project, monkeypatch):
    def run(*checks):
        if checks:
            monkeypatch.setattr(known, "CHECKS", checks)
        schedule.check_now(project)
        work("check")
        return sorted(project.findings.filter(state="open").values_list("token__form", flat=True))

    return run


def waits(project):
    return project.jobs.filter(kind="check", state="queued").exists()


def test_an_offer_reaches_the_card(project, tokens, run, alice):
    verb = tag(project, VERB).pk
    run(Stubborn([tokens["c1"]] * 2, (verb, "see")))
    data = alice.load("findings")
    (word,) = data["sentences"][0]["words"]
    assert word["reasons"] == ["No."]
    assert word["suggestions"] == [{"tag": verb, "lemma": "see", "percent": None}]
    assert verb in [shown["id"] for shown in data["tags"]]


def test_only_an_answer_to_the_finding_itself_is_not_questioned_again(tokens, run, alice):
    run(Stubborn([tokens["a1"], tokens["b1"]]))
    fix = alice.decide(tokens["a1"], VERB, seen_findings=tokens["a1"].findings.get().pk)
    alice.decide(tokens["b1"], VERB)
    assert run() == ["b1"]
    alice.undo(tokens["a1"], fix)
    assert tokens["a1"].findings.get().state == "open"


def test_undoing_what_caused_a_finding_is_no_hit(project, tokens, alice):
    project.blacklist.create(form="b1", tag="ADJ")
    decision = alice.decide(tokens["b1"], ADJ)
    assert project.findings.get().state == "open"
    alice.undo(tokens["b1"], decision)
    assert not project.findings.exists()


def test_a_finding_goes_with_its_tag_before_the_sweep_ends(project, run, monkeypatch):
    text = ruling.build(project, monkeypatch, "to walk")
    assert run(Stubborn(text.values())) == ["to", "walk"]
    monkeypatch.setitem(ruling.ByForm.known, "walk", {ruling.VERB: 0.9})
    monkeypatch.setattr("annotator.training.tagging.check_soon", lambda project: None)
    ruling.new_model(project)
    assert project.findings.get().token.form == "to"


def test_what_changes_during_a_run_is_left_to_the_next(project, tokens, run, alice):
    def meanwhile():
        project.blacklist.create(form="b1", tag="ADJ")
        alice.decide(tokens["a1"], VERB)
        alice.decide(tokens["b1"], ADJ)

    stubborn = Stubborn([tokens["a1"], tokens["c1"]], meanwhile=meanwhile)
    assert run(stubborn, Blacklisted()) == ["b1", "c1"]


def test_a_failing_check_keeps_its_findings_and_stops_no_other(project, tokens, run, manager):
    run(Stubborn([tokens["a1"]]))
    project.blacklist.create(form="b1")
    assert run(Stubborn([], meanwhile=lambda: 1 / 0), Blacklisted()) == ["a1", "b1"]
    assert "ZeroDivisionError" in manager.get(url("checks", project)).text
    assert run(Stubborn([]), Blacklisted()) == ["b1"]
    assert "ZeroDivisionError" not in manager.get(url("checks", project)).text


def test_a_flood_is_let_in_by_turns(project, tokens, run, alice, monkeypatch):
    monkeypatch.setattr(findings, "MAX_OPEN", 2)
    monkeypatch.setattr(schedule, "MAX_OPEN", 2)
    project.blacklist.create(tag="NOUN", level="suspect")
    project.blacklist.create(form="c1", level="suspect")
    assert run(Blacklisted()) == ["b1", "c1"]
    check_if_due(project)
    assert not waits(project)
    for form in ("b1", "c1"):
        alice.decide(tokens[form], VERB, seen_findings=tokens[form].findings.get().pk)
    check_if_due(project)
    assert waits(project)
    assert run() == ["a2", "a3"]


def test_a_check_that_is_off_keeps_only_its_record(project, tokens, run, alice, manager):
    project.blacklist.create(tag="NOUN", form="a1")
    project.blacklist.create(tag="NOUN", form="b1")
    run(Blacklisted())
    alice.decide(tokens["a1"], VERB)
    manager.post(url("switch-check", project), {"check": "blacklist"})
    alice.decide(tokens["b1"], NOUN)
    assert run() == []
    assert list(overview.table(project).cells())[1] == ["Blacklist", "0", "1", "0", "1"]
    manager.post(url("switch-check", project), {"check": "blacklist", "on": ""})
    work("check")
    assert alice.forms("findings") == ["b1"]


def test_after_a_long_run_tagging_ends_findings_at_once_and_the_checks_rest(project, tokens, run):
    run(Stubborn([tokens["a1"], tokens["b1"]]))
    project.jobs.filter(kind="check").update(started=F("finished") - timedelta(seconds=20))
    retag(project, lambda form: prediction(project, form, 0.01, VERB if form == "a1" else NOUN))
    project.jobs.create(kind="tag", state="done", finished=timezone.now())
    schedule.check_soon(project)
    check_if_due(project)
    assert (project.findings.get().token.form, waits(project)) == ("b1", False)
    earlier = {name: F(name) - timedelta(seconds=201) for name in ("started", "finished")}
    project.jobs.update(**earlier)
    check_if_due(project)
    assert waits(project)


@pytest.mark.django_db(transaction=True)
def test_the_search_copy_can_be_read_inside_a_snapshot(project, tokens):
    with one_moment():
        assert len(search.current(project).pieces) == 1
