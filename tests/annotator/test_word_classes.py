import pytest

from annotator.checks.base import Scan
from annotator.rules import proposals
from annotator.rules.checks import ClosedClasses, Numerals
from annotator.rules.classes import NUMERAL
from annotator.rules.notes import notes
from annotator.rules.words import Words
from corpora.search import values
from tests.annotator import ruling
from tests.annotator.ruling import (
    ADP,
    NUM,
    SING,
    VERB,
    cross,
    declare,
    new_model,
    stored,
    tag_again,
)
from tests.annotator.tag_changes import Changes, offers
from tests.annotator.test_rules import spot_check
from tests.building import add_tagged_text, analysis, assert_tallies_match_a_recount, tag, url


def example(project, pattern=""):
    tokens = add_tagged_text(project, [{"listed": 0.01, "stray": 0.01}])
    project.word_classes.create(tags="NOUN", added=["listed"], pattern=pattern)
    return [tokens["stray"].pk]


def numeral_example(project):
    return example(project, NUMERAL)


@pytest.fixture
def text(project, monkeypatch):
    return ruling.build(project, monkeypatch, "to fish amid", "12 ٧ 七 XIV two lots")


def objected(project, check):
    ids = [objection.token_id for objection in check().objections(Scan(project))]
    return sorted({token.form for token in project.tokens.filter(pk__in=ids)})


def list_words(manager, word_class, words, **button):
    manager.post(url("class-words", word_class.project, word_class.pk), {"words": words} | button)
    tag_again()


def test_a_preview_counts_objections_and_saves_nothing(project, manager, text):
    shown = manager.get(url("new-word-class", project), {"tags": "ADP"}).context
    assert list(shown["outsiders"].cells())[1:] == [["to fish", "amid", "", "ADP IN", "1"]]
    assert list(shown["members"].cells())[1:] == [["to", "14", "checked text"]]
    assert (shown["objected"], project.word_classes.count()) == (1, 0)


def test_the_best_allowed_analysis_wins_and_looks_no_surer(project, manager, text):
    before, word_class = stored(project), declare(manager, project, "ADP")
    assert analysis(text["amid"]) == (VERB, "amid-v", "MACHINE")
    assert (text["amid"].tag_doubt, offers(text["amid"].candidates)) == (
        9800,
        [(VERB, None), (ADP, 97)],
    )
    assert "not in the class ADP" in notes([text["amid"].pk])[text["amid"].pk]
    assert analysis(text["to"])[0] == ADP
    assert_tallies_match_a_recount(project)
    assert manager.get(url("word-class", project, word_class.pk)).context["objected"] == 1
    manager.post(url("delete-word-class", project, word_class.pk))
    tag_again()
    assert stored(project) == before


def test_members_come_from_the_list_the_lexicon_and_decisions(project, manager, text, bob):
    word_class = project.word_classes.create(tags="ADP")
    assert objected(project, ClosedClasses) == ["amid"]
    list_words(manager, word_class, " AMID \n")
    assert (objected(project, ClosedClasses), analysis(text["amid"])[0]) == ([], ADP)
    project.word_classes.update(added=[])
    entry = project.lexicon.create(form="Amid", tag=tag(project, ADP))
    assert objected(project, ClosedClasses) == []
    entry.delete()
    bob.decide(text["amid"], ADP)
    assert (
        "amid"
        in manager.get(url("word-class", project, word_class.pk)).context["assessed"].members.listed
    )


def test_a_spot_checks_answer_makes_no_member(project, manager, text, bob):
    spot_check(project, bob, text["amid"], ADP, "amid")
    declare(manager, project, "ADP")
    assert project.spot_checks.get().tag.value == VERB
    assert objected(project, ClosedClasses) == []


def test_a_struck_word_is_objected_to_also_where_it_is_checked(project, manager, text):
    list_words(manager, declare(manager, project, "ADP"), "To", strike="")
    assert analysis(text["to"])[0] == SING
    assert len(list(ClosedClasses().objections(Scan(project)))) == 14
    assert project.tokens.filter(form="to", tag__value=ADP).count() == 14


def test_numerals_match_the_pattern_in_any_script_or_are_listed(project, manager, text):
    form = manager.get(url("new-word-class", project) + "?numerals").context["form"]
    project.word_classes.create(tags="NUM", pattern=form["pattern"].value())
    assert (objected(project, Numerals), objected(project, ClosedClasses)) == (["lots"], [])
    new_model(project)
    assert [form for form in text if analysis(text[form])[0] == NUM] == [
        "12",
        "٧",
        "七",
        "XIV",
        "two",
    ]


def test_a_rule_gives_no_tag_that_a_class_blocks(project, manager, text):
    declare(manager, project, "VERB")
    assert ruling.switch(manager, ruling.write_rule(manager, project)).on
    assert analysis(text["fish"])[0] == SING


def test_bad_classes_are_refused_and_slow_ones_set_aside(project, manager, text, monkeypatch):
    word_class = declare(manager, project, "NUM", r"\d+")
    for fields, cause in (
        ({"tags": "ADP\nadp"}, "“adp”"),
        ({"tags": "NUM"}, "already"),
        ({"tags": "ADP", "pattern": "(a"}, "no regular expression"),
    ):
        assert cause in str(
            manager.post(url("new-word-class", project), fields).context["form"].errors
        )
    monkeypatch.setattr(values, "REGEX_SECONDS", 0)
    new_model(project)
    word_class.refresh_from_db()
    assert (word_class.on, "takes too long" in word_class.problem) == (False, True)
    assert analysis(text["lots"])[0] == NUM


def test_classes_without_new_words_are_proposed(project, manager, text, monkeypatch):
    def proposed():
        rows = manager.get(url("word-classes", project)).context["proposed"].rows
        return [row.members.word_class.name for row in rows]

    cross(project)
    assert proposed() == []
    monkeypatch.setattr(proposals, "LEAST_TOKENS", 10)
    assert proposed() == ["ADP"]  # There are 12 verbs too, each seen once.
    declare(manager, project, "IN")
    assert proposed() == []


def test_a_class_whose_words_rest_on_one_token_is_said_to_have_gaps(project, manager, text):
    def assessed(tags):
        found = manager.get(url("new-word-class", project), {"tags": tags}).context["assessed"]
        return found.rightly, found.wrongly, found.has_gaps

    cross(project)
    # The model takes 12 verbs for nouns. It is right about “sheep” and “two”, each checked once.
    assert [assessed(tags) for tags in ("NOUN", "NUM")] == [(12, 1, False), (0, 1, True)]


def test_classes_follow_renames_but_close_no_other_tag(project, manager, text):
    word_class, change = declare(manager, project, "ADP"), Changes(manager, project)
    change.rename(ADP, "PREP\tIN\t_")
    new_model(project)
    assert (project.word_classes.get().tags, analysis(text["amid"])[0]) == ("PREP", VERB)
    change.merge("PREP\tIN\t_", SING)
    tag_again()
    word_class.refresh_from_db()
    assert (word_class.on, analysis(text["fish"])[0], analysis(text["amid"])[0]) == (
        False,
        SING,
        SING,
    )


def test_a_merged_tag_can_still_be_the_best_allowed(project, manager, text):
    declare(manager, project, "ADP")
    Changes(manager, project).merge(VERB, ruling.PLUR)
    tag_again()
    assert analysis(text["amid"])[:2] == (ruling.PLUR, "amid-v")


def test_tagging_without_classes_and_rules_builds_nothing_for_them(project, text, monkeypatch):
    monkeypatch.setattr(Words, "__init__", None)
    new_model(project)
    assert set(project.jobs.filter(kind="tag").values_list("state", "error")) == {("done", "")}
    assert objected(project, ClosedClasses) == []
