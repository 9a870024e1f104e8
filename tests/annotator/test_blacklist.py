from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.tasks import tick
from tests.annotator.tag_changes import Changes
from tests.building import ADJ, NOUN, VERB, conllu, prediction, retag, store, url, work


def example(project):
    store(project, conllu("the/the/DET walk/walk/VERB", "we/we/PRON walk/walk/VERB"), gold=True)
    project.blacklist.create(pattern='[tag="DET"] @[tag="VERB"]')
    return [project.tokens.filter(form="walk").earliest("pk").pk]


@pytest.fixture
def add(project, manager, tokens):
    def add(**fields):
        response = manager.post(url("blacklist", project), {"level": "suspect"} | fields)
        work("check")
        return response

    return add


@pytest.fixture
def check(project, manager):
    return lambda: (manager.post(url("check-now", project)), work("check"))


@pytest.mark.parametrize(
    ("fields", "found"),
    [
        ({"form": "A1"}, ["a1"]),
        ({"form": "a1", "tag": "NN"}, ["a1"]),
        ({"form": "a1", "tag": "VERB"}, []),
        ({"tag": "NN NOUN", "lemma": "c1"}, ["c1"]),
        ({"lemma": "C1"}, []),
        ({"form": "a."}, []),
        ({"pattern": '"a1" @[tag="NOUN"]+'}, ["a3"]),
    ],
)
def test_what_an_entry_matches(add, alice, fields, found):
    add(**fields)
    assert alice.forms("findings") == found


def test_checked_tokens_are_checked_too(project, tokens, add, alice):
    store(project, conllu("dat/dat/VERB/VB"), gold=True)
    alice.decide(tokens["a2"], VERB)
    add(tag="VERB", note="Really?")
    assert alice.forms("findings") == ["dat", "a2"]
    words = [word for s in alice.load("findings")["sentences"] for word in s["words"]]
    reasons = {word["form"]: word.get("reasons", []) for word in words}
    assert (reasons["a1"], reasons["a2"]) == ([], ["Suspect: any word as VERB. Really?"])


def test_a_gold_word_is_offered_its_other_checked_analyses(project, add, alice):
    store(project, conllu("dat/dat/SCONJ dat/dat/PRON dat/dat/PRON"), gold=True)
    add(form="dat", tag="SCONJ")
    data = alice.load("findings")
    labels = {tag["id"]: tag["words"] for tag in data["tags"]}
    options = data["sentences"][0]["words"][0]["suggestions"]
    assert [labels[option["tag"]] for option in options] == ["pronoun", "subordinating conjunction"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "Give a word"),
        ({"tag": "NOUN VB"}, "No tag of this project"),
        ({"tag": "_"}, "No tag of this project"),
        ({"form": "a1", "pattern": "[]"}, "leave word, tag and lemma empty"),
        ({"pattern": '[word="a1" @[]'}, "At character 12"),
        ({"pattern": '"a1" @[upos!="NUON"]'}, "No tag of this project fits upos!="),
    ],
)
def test_an_entry_that_could_never_be_meant_is_refused(project, add, fields, message):
    assert message in add(**fields).text
    assert not project.blacklist.exists()


def test_a_dismissed_finding_stays_dismissed_unless_that_is_undone(tokens, add, check, alice):
    add(form="a1", tag="NOUN", level="forbidden")
    alice.decide(tokens["a1"], NOUN)  # On a screen that was loaded before the finding was made.
    (word, *_) = alice.load("findings")["sentences"][0]["words"]
    dismissal = alice.decide(tokens["a1"], NOUN, seen_findings=word["findings"][0])
    check()
    assert alice.forms("findings") == []
    alice.undo(tokens["a1"], dismissal, queue="findings")
    assert alice.forms("findings") == ["a1"]


def test_a_fixed_finding_returns_with_the_error(project, tokens, add, check, alice):
    add(form="a1", tag="NOUN")
    alice.decide(tokens["a1"], VERB, queue="findings")
    assert project.findings.get().state == "fixed"
    alice.decide(tokens["a1"], NOUN)
    check()
    assert alice.forms("findings") == ["a1"]


def test_a_finding_goes_when_a_new_model_stops_making_the_error(project, add, check):
    add(form="a1", tag="NOUN")
    retag(project, lambda form: prediction(project, form, 0.01, VERB))
    check()
    assert not project.findings.exists()


def test_the_screen_knows_what_is_forbidden_and_choosing_it_makes_a_finding(tokens, add, alice):
    add(form="b1", tag="ADJ", level="forbidden")
    add(form="b1", tag="VERB", level="suspect")
    assert [entry["message"] for entry in alice.load()["entries"]] == ["Forbidden: “b1” as ADJ."]
    alice.decide(tokens["b1"], ADJ)
    assert alice.load()["sizes"]["findings"] == 1


@pytest.mark.parametrize(("hours", "setting", "runs"), [(5, 6, False), (7, 6, True), (7, 0, False)])
def test_checks_run_on_schedule(project, add, hours, setting, runs):
    add(form="a1")
    project.check_hours = setting
    project.save()
    project.jobs.update(created=timezone.now() - timedelta(hours=hours))
    tick()
    assert project.jobs.filter(kind="check", state="queued").exists() is runs


def test_a_preview_counts_and_adds_nothing(project, tokens, add, alice):
    alice.decide(tokens["b1"])
    page = add(pattern='@"a.|b1" | "a1" @"a2" "a3" "x"?', preview="")
    assert page.context["preview"][:3] == (2, 1, 1)
    assert [line.form for line in page.context["preview"].lines] == ["a2", "b1"]
    assert not project.blacklist.exists()


def test_an_entry_is_listed_once(project, add):
    add(form="a1", tag="NOUN NN")
    assert "already" in add(form="A1", tag="NN NOUN").text
    assert project.blacklist.count() == 1


def test_each_entry_has_its_hit_rate_and_takes_its_findings_along(
    project, tokens, add, alice, manager
):
    add(pattern='"a."')
    add(pattern='"b1"')
    alice.decide(tokens["a1"], VERB)
    alice.decide(tokens["a2"], seen_findings=tokens["a2"].findings.get().pk)
    second, first = manager.get(url("blacklist", project)).context["patterns"].rows
    assert (first.counts, first.counts.hit_rate, second.counts.hit_rate) == ((1, 1, 1), 0.5, None)
    manager.post(url("remove-entry", project, first.entry.pk))
    assert project.findings.get().token == tokens["b1"]


def test_a_pattern_that_stops_working_is_marked_and_stops_no_other(project, add, check, manager):
    project.documents.update(metadata={"genre": "news"})
    add(pattern='"a1" within <doc genre="news"/>')
    add(form="b1")
    project.documents.update(metadata={})
    check()
    assert project.findings.get().token.form == "b1"
    assert "There is no metadata called genre" in manager.get(url("blacklist", project)).text


NAME = "N(x)\tNN\t"


@pytest.mark.parametrize(
    ("pattern", "act", "after"),
    [
        ('"a1" @[upos="NOUN"]', ("rename", NOUN, NAME), r'"a1" @[upos="N\(x\)"]'),
        ('"a1" @[tag="NN"]', ("rename", NOUN, NAME), '"a1" @[tag="NN"]'),
        (
            '[upos!="NOUN|ADJ"] [upos = "noun"%c]',
            ("rename", NOUN, "N\tNN\t"),
            '[(upos!="NOUN|ADJ" & upos!="N")] [upos="N"]',
        ),
        ('"a1" @[xpos="NN"]', ("merge", NOUN, ADJ), '"a1" @[xpos="JJ"]'),
        ('[xpos="NN"]', ("merge", NOUN, ADJ), '[xpos="NN"]'),
        ('[xpos="NN"]', ("split", NOUN, "NOUN\tNM\t", "NOUN\tNC\t"), '[xpos="NC|NM"]'),
    ],
)
def test_a_pattern_follows_its_tags_or_is_marked(project, manager, add, check, pattern, act, after):
    add(pattern=pattern)
    getattr(Changes(manager, project), act[0])(*act[1:])
    check()
    entry = project.blacklist.get()
    assert entry.pattern == after
    assert entry.problem == 'No tag of this project fits xpos="NN".' * (after == '[xpos="NN"]')
