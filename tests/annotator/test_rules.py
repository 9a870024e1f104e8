import pytest

from annotator.jobs.models import Job
from annotator.review.rescoring import errors_on
from annotator.review.spot_checks import PREDICTED, sample
from annotator.rules import actions
from annotator.rules.notes import notes
from annotator.rules.overruling import Overruler
from annotator.rules.rewriting import swaps
from annotator.rules.scoring import Evidence
from annotator.training import tagging
from corpora import training_data
from corpora.models import Upload
from corpora.search import values
from corpora.tally import MEASURES
from tests.annotator import ruling
from tests.annotator.ruling import (
    ADP,
    AFTER_TO,
    PLUR,
    SING,
    VERB,
    ByForm,
    cross,
    new_model,
    stored,
    switch,
    tag_again,
    write_rule,
)
from tests.annotator.tag_changes import Changes, offers
from tests.building import analysis, assert_tallies_match_a_recount, conllu, store, tag, url


@pytest.fixture
def text(project, monkeypatch):
    tokens = ruling.build(project, monkeypatch, "to walk", "to fish", "two deer to", "home")
    cross(project)
    return tokens


@pytest.fixture
def rule(project, manager, text):
    return switch(manager, write_rule(manager, project, note="An infinitive."))


def page(manager, rule):
    return manager.get(url("rule", rule.project, rule.pk))


def spot_check(project, screen, token, value, lemma):
    token.refresh_from_db()
    drawn = {name: getattr(token, name) for name in PREDICTED}
    project.spot_checks.create(token=token, drawn_for=screen.user, probability=1, weight=1, **drawn)
    screen.decide(token, value, lemma, queue="spot")


def test_a_rule_is_scored_on_the_machines_analyses_and_changes_nothing_yet(project, manager, text):
    before = stored(project)
    shown = page(manager, write_rule(manager, project)).context
    tag_again()
    assert (shown["score"].total, shown["changed"]) == ((14, 12, 2), 2)
    assert list(shown["broken"].cells())[1] == [
        *("to", "school", "", "NOUN NN Number=Sing", "VERB VB")
    ]
    assert [row[1] for row in shown["changes"].cells()] == ["Word", "walk", "fish"]
    assert stored(project) == before
    # The answers are verbs, which the machine never said.
    peeking = write_rule(manager, project, '"to" @[upos="VERB"]', "NN")
    assert b"Too little evidence" in page(manager, peeking).content
    assert Evidence(project).score(peeking).total == (0, 0, 0)


def test_switching_on_rewrites_and_switching_off_restores_exactly(project, manager, text, bob):
    before = stored(project)
    rule = switch(manager, write_rule(manager, project, note="An infinitive."))
    assert analysis(text["walk"]) == (VERB, "walk-v", "MACHINE")
    assert analysis(text["home"])[0] == SING  # The “to” before it ends another sentence.
    assert offers(text["walk"].candidates) == [(VERB, None), (SING, 98)]
    assert [row for row in stored(project) if row[0]] == [row for row in before if row[0]]
    assert training_data.decided_sentences(project) == []
    assert_tallies_match_a_recount(project)
    words = [word for sentence in bob.load()["sentences"] for word in sentence["words"]]
    note = "A rule chose this tag over the model’s NOUN NN Number=Sing. An infinitive."
    assert [word["reasons"] for word in words if word["form"] == "walk"] == [[note]]
    assert page(manager, rule).context["changed"] == 2

    for undo in ("switch-rule", "delete-rule"):
        switch(manager, rule)
        manager.post(url(undo, project, rule.pk))
        tag_again()
        assert (stored(project), project.overrulings.count()) == (before, 0)
        assert_tallies_match_a_recount(project)


def test_no_doubt_falls_and_the_rules_own_record_counts(project, manager, text):
    switch(manager, write_rule(manager, project))
    for form in ("walk", "fish"):
        before = [getattr(text[form], name) for name in MEASURES]
        analysis(text[form])
        assert all(getattr(text[form], m) >= b for m, b in zip(MEASURES, before, strict=True))
    # Right 12 times in 14 where the model was sure, and untried where it was not.
    assert (text["walk"].tag_doubt, text["fish"].tag_doubt) == (2500, 7000)
    project.rules.update(trials=[[1000, 1000, 0]] * 2)
    actions.retag(project)
    tag_again()
    assert (analysis(text["fish"])[0], text["fish"].tag_doubt) == (VERB, 4000)


@pytest.mark.parametrize("picked_by_hand", [True, False], ids=["picked by hand", "in one place"])
def test_some_fixes_do_not_vouch_for_a_rule(project, manager, text, monkeypatch, picked_by_hand):
    if picked_by_hand:
        cross(project, whole=[])
    else:
        monkeypatch.setattr("annotator.rules.scoring.STRETCH", 1000)
    rule = switch(manager, write_rule(manager, project))
    score = page(manager, rule).context["score"]
    assert (score.total, score.is_clear) == ((14, 12, 2), False)
    assert (analysis(text["walk"])[0], text["walk"].doubt) == (VERB, 10_000)


def test_decisions_since_count_with_what_the_model_had_said(project, manager, rule, text, bob):
    analysis(text["walk"])
    bob.decide(text["walk"], VERB, "walk")
    assert Evidence(project).score(rule).total == (15, 13, 2)
    assert notes([text["walk"].pk]) == {}
    row = manager.get(url("rules", project)).context["rules"].rows[0]
    assert (row.unchecked, row.decided, row.kept) == (1, 1, 1)


def test_it_holds_for_new_models_and_files_but_not_on_checked_words(project, rule, text, bob):
    bob.decide(text["fish"], SING)
    store(project, conllu("to run"), "later.conllu")
    new_model(project)
    assert analysis(project.tokens.get(form="run"))[0] == analysis(text["walk"])[0] == VERB
    assert analysis(text["fish"]) == (SING, "fish", "DECIDED")


def test_files_that_keep_their_tags_are_left_alone(project, manager, text):
    Upload.objects.filter(gold=False).update(keeps_tags=True)
    store(project, conllu("to run"), "later.conllu")
    Upload.objects.filter(gold=False).update(keeps_tags=True)
    before = stored(project)
    rule = switch(manager, write_rule(manager, project))
    assert (rule.on, stored(project), page(manager, rule).context["changed"]) == (True, before, 0)
    assert not project.overrulings.exists()


def test_the_first_rule_wins_and_none_sees_anothers_output(project, manager, rule, text):
    second = switch(manager, write_rule(manager, project, '"to|two" @[tag="NN"]', "NNS"))
    switch(manager, write_rule(manager, project, '[tag="ADP"] @[tag="VERB"]', "NUM"))
    assert [analysis(text[form])[0] for form in ("walk", "deer")] == [VERB, PLUR]
    assert page(manager, second).context["score"].total == (1, 1, 0)


def test_parts_are_swapped_with_those_that_go_with_them(project, manager, text):
    switch(manager, write_rule(manager, project, '"two" @[]', "Number=Plur", old="Number=Sing"))
    assert analysis(text["deer"]) == (PLUR, "deer", "MACHINE")
    tagset = ["N(ev,de)", "N(ev,het)", "N(mv)", "V(ev,tgw)", "V(mv,tgw)", "V(mv,verl)", "A(ev)"]
    assert swaps("ev", "mv", tagset) == {
        "N(ev,de)": "N(mv)",
        "N(ev,het)": "N(mv)",
        "V(ev,tgw)": "V(mv,tgw)",
    }
    assert "N(mv)" not in swaps("mv", "ev", tagset)  # Two fit equally well.


def test_spot_checks_judge_the_rules_tag_and_never_score_it(project, manager, text, bob):
    spot_check(project, bob, text["walk"], SING, "walk")
    new_model(project)
    assert sample(project).wrong.tolist() == [0]
    rule = switch(manager, write_rule(manager, project))
    assert (sample(project).wrong.tolist(), sample(project).measures[0, 1]) == ([1], 2500)
    assert errors_on(project, list(project.spot_checks.all()), ByForm()).tolist() == [1]
    assert Evidence(project).score(rule).total == (14, 12, 2)
    switch(manager, rule, on=False)
    assert sample(project).wrong.tolist() == [0]


def test_an_undone_decision_does_not_bring_a_dropped_rule_back(project, manager, rule, text, bob):
    analysis(text["walk"])
    decided = bob.decide(text["walk"], PLUR)
    switch(manager, rule, on=False)
    bob.undo(text["walk"], decided)
    tag_again()
    assert analysis(text["walk"]) == (SING, "walk", "MACHINE")


def test_a_sweep_that_began_under_the_old_rules_writes_nothing(project, rule, text, monkeypatch):
    class Interrupted(Overruler):
        def overrule(self, draft):
            actions.switch_off(rule)
            return super().overrule(draft)

    monkeypatch.setattr(tagging, "Overruler", Interrupted)
    new_model(project)
    assert analysis(text["walk"])[0] == SING


def test_a_rule_that_does_harm_is_refused_or_switched_off(
    project, manager, rule, text, monkeypatch
):
    assert not switch(manager, write_rule(manager, project, '@"to" []', "NUM")).on
    # The next model has learned the verbs, and leaves the rule only the nouns.
    monkeypatch.setattr(ByForm, "known", ByForm.known | {v: {VERB: 0.9} for v in ruling.VERBS})
    store(project, conllu(*["to/to/ADP/IN bed/bed/NOUN/NN/Number=Sing"] * 9), "more", gold=True)
    cross(project)
    new_model(project)
    rule.refresh_from_db()
    assert (rule.on, rule.problem) == (
        False,
        "On checked words it breaks 11 tags and fixes only 0.",
    )
    assert analysis(text["walk"])[0] == SING


def test_it_cannot_be_switched_on_before_it_is_scored(project, manager, monkeypatch):
    monkeypatch.setattr("annotator.crossing.tasks.LEAST_WORDS", 10)
    ruling.build(project, monkeypatch, "to walk")
    rule = switch(manager, write_rule(manager, project))
    assert (rule.on, page(manager, rule).context["waiting"]) == (False, True)
    assert project.jobs.filter(kind=Job.Kind.CROSS).exists()


def test_a_change_switches_it_off_unless_it_is_to_the_note(project, manager, rule, text):
    for pattern, value in ((AFTER_TO, VERB), ("[] @[]", SING)):
        manager.post(
            url("rule", project, rule.pk), {"pattern": pattern, "new": "VERB VB", "note": "!"}
        )
        tag_again()
        assert analysis(text["walk"])[0] == value


def test_a_pattern_that_proves_too_slow_does_not_stop_tagging(project, manager, text, monkeypatch):
    rule = switch(manager, write_rule(manager, project, '"t.+" @[upos="NOUN"]'))
    monkeypatch.setattr(values, "REGEX_SECONDS", 0)
    store(project, conllu("to run"), "later.conllu")
    tag_again()
    rule.refresh_from_db()
    assert (rule.on, "takes too long" in rule.problem) == (False, True)
    assert analysis(project.tokens.get(form="run"))[0] == analysis(text["walk"])[0] == SING


def test_bad_rules_are_refused_with_their_cause(project, manager, text):
    for fields, cause in (
        ({"pattern": "to walk"}, "in quotes or brackets"),
        ({"pattern": '[word="a"'}, "ends too soon"),
        ({"pattern": '"(a"'}, "no regular expression"),
        ({"pattern": '[!(state="gold")]'}, "only at words"),
        ({"pattern": '"a" within <doc name="x"/>'}, "only at words"),
        ({"pattern": '[tag="ADJ"]'}, "No tag of this project fits"),
        ({"new": ""}, "Give the tag"),
        ({"new": "verb"}, "Letter case counts"),
        ({"new": "NOUN"}, "2 tags have"),
        ({"new": "NOUN", "old": "ADP"}, "Name more parts"),
    ):
        response = manager.post(url("rules", project), {"pattern": AFTER_TO, "new": "VB"} | fields)
        assert cause in str(response.context["form"].errors), fields
    assert not project.rules.exists()


def test_rules_follow_the_tagset(project, manager, text):
    whole = switch(manager, write_rule(manager, project, '[upos="ADP"] @[upos="NOUN"]'))
    swap = switch(manager, write_rule(manager, project, '"two" @[]', "NNS", old="NN"))
    change = Changes(manager, project)
    change.rename(ADP, "PREP\tIN\t_")
    change.rename(VERB, "V\tVB\t_")
    change.rename(PLUR, "NOUN\tNPL\tNumber=Plur")
    new_model(project)
    assert [(rule.on, rule.pattern, rule.action) for rule in project.rules.all()] == [
        (True, '[upos="PREP"] @[upos="NOUN"]', "V VB"),
        (True, '"two" @[]', "NPL for NN"),
    ]
    assert (analysis(text["walk"])[0], analysis(text["deer"])[0][:8]) == ("V\tVB\t_", "NOUN\tNPL")
    change.merge("V\tVB\t_", ruling.NUM)
    change.merge("NOUN\tNPL\tNumber=Plur", SING)
    tag_again()
    assert (project.rules.get(on=True), analysis(text["walk"])[0]) == (whole, ruling.NUM)
    assert "no longer name the same tags" in project.rules.get(pk=swap.pk).problem
    change("retire", ruling.NUM)
    assert "out of use" in project.rules.get(pk=whole.pk).problem


def test_a_project_without_text_or_model_can_prepare_both(project, manager):
    tag(project, VERB)
    word_class = ruling.declare(manager, project, "VERB")
    assert manager.get(url("word-class", project, word_class.pk)).context["assessed"].has_gaps
    assert b"Nothing to propose" in manager.get(url("word-classes", project)).content
    rule = switch(manager, write_rule(manager, project, '"to" @[]'))
    assert (rule.on, page(manager, rule).context["changed"]) == (True, 0)
