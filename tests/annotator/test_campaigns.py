"""Starting and running campaigns, their practice rounds, and the record of what is checked."""

import pytest

from annotator.campaigns import practice, progress, record, work
from annotator.campaigns.naming import Tags
from annotator.campaigns.selection import address
from tests.annotator.campaigning import add_gold, add_text, forms_of, set_tags, start
from tests.annotator.tag_changes import Changes
from tests.building import (
    ADJ,
    NOUN,
    VERB,
    Screen,
    conllu,
    member,
    put_to_audit,
    store,
    tag,
    url,
)

TAGS = {"That": (NOUN, 0.3), "red": (ADJ, 0.2), "runs": (VERB, 0.05)}


@pytest.fixture
def text(project):
    add_text(project, ["that dog runs", "That red hat", "a red one"], TAGS)
    return {token.form: token for token in project.tokens.all()}


@pytest.fixture
def mini(project):
    return Screen(project, member(project, "mini", "mini"))


@pytest.fixture
def that(project, text, manager, mini):
    campaign = start(manager, project, word="THAT")
    campaign.people.add(mini.user)
    return campaign


def left(campaign):
    return forms_of(campaign.project, work.waiting(campaign))


def allowed(campaign):
    return [found.value for found in work.allowed_tags(campaign)]


def test_a_word_is_asked_in_any_case_and_the_most_doubtful_first(that):
    assert left(that) == ["That", "that"]
    assert (that.name, that.size, that.expected) == ("All “THAT”", 2, pytest.approx(0.31))
    assert allowed(that) == [ADJ, NOUN]  # The second is the model's other candidate.


def test_without_candidates_the_tags_come_from_checked_tokens(project, text, manager):
    add_gold(project)
    project.tokens.update(candidates="")
    assert allowed(start(manager, project, word="that")) == [ADJ, NOUN, VERB]


def test_a_second_click_leads_to_the_same_campaign(project, that, manager):
    assert start(manager, project, word="that") == that
    manager.post(url("close-campaign", project, that.pk))
    assert start(manager, project, word="that") != that


def test_two_tags_are_set_against_each_other_with_their_guidelines(project, text, manager):
    project.tags.filter(value=ADJ).update(guideline="Takes very.")
    campaign = start(manager, project, tag=f"{tag(project, VERB).pk},{tag(project, ADJ).pk}")
    assert (campaign.name, left(campaign)) == ("VERB VB against ADJ JJ", ["red", "red", "runs"])
    assert allowed(campaign) == [ADJ, VERB]
    assert "ADJ JJ: Takes very." in campaign.guideline


def test_long_tags_are_named_by_what_sets_them_apart(project):
    short = {
        "VERB\tVBN\tTense=Past|Voice=Pass": "VERB VBN Pass",
        "VERB\tVBN\tTense=Past|Typo=Yes": "VERB VBN Typo=Yes",
        "NOUN\tN(soort,ev)\tNumber=Sing": "N(soort,ev)",
        "AUX\tWW(pv,ev)\t_": "AUX WW(pv,ev)",
        "VERB\tWW(pv,ev)\t_": "VERB WW(pv,ev)",
        "AUX\t_\tMood=Imp": "AUX Mood=Imp",
        "AUX\t_\tTense=Imp": "AUX Tense=Imp",
    }
    ids = [tag(project, value).pk for value in short]
    assert list(map(Tags(project).short, ids)) == list(short.values())


def test_an_address_previews_and_starts_nothing(project, text, manager):
    page = manager.get(address(project.pk, tags=[tag(project, ADJ).pk], query='"a" @[]') + "&start")
    assert len(page.context["draft"].slots) == 1
    assert "a <mark>red</mark> one" in page.text
    assert "ADJ JJ</textarea>" in page.text
    assert not project.campaigns.exists()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"word": " "}, "Give a word"),
        ({"word": "unicorn"}, "No unchecked token fits"),
        ({"query": "[wrod='a']"}, "Did you mean word"),
        ({"query": "[tag='JJR']"}, "No tag of this project fits"),
        ({"tags": "ADJ\nJJR"}, "“JJR”"),
        ({"tag": "999999,x"}, "No tag of this project"),
    ],
)
def test_a_bad_selection_is_refused_with_its_cause(project, text, manager, fields, cause):
    assert cause in manager.post(url("start-campaign", project), fields).text
    assert not project.campaigns.exists()


def test_tags_are_picked_whole_or_by_parts_and_a_mini_editor_needs_some(
    project, that, manager, mini
):
    plural, bare = tag(project, "NOUN\tNNS\t").value, tag(project, "VERB\t_\t").value
    sent = {"name": "A", "people": mini.user.pk}

    def save(tags):
        response = manager.post(url("campaign", project, that.pk), sent | {"tags": tags})
        return allowed(that) if response.status_code == 302 else response.text

    assert save("NOUN\r\nADJ JJ") == [ADJ, NOUN, plural]
    assert (save("VERB"), save("VERB *")) == ([bare], [VERB, bare])
    assert "needs tags to choose among" in save("")


def test_a_campaign_follows_a_rename_a_merge_and_a_split(project, text, manager):
    campaign, change = start(manager, project, tags="JJ"), Changes(manager, project)
    change.rename(ADJ, "ADJ\tA\t")
    assert (left(campaign), allowed(campaign)) == (["red", "red"], ["ADJ\tA\t"])
    change.wait = False
    change.merge("ADJ\tA\t", VERB)
    assert (left(campaign), allowed(campaign)) == (["red", "red", "runs"], [VERB])
    Changes(manager, project).rename(NOUN, "NOUN\tN\t")
    change.split(VERB, "VERB\tV1\t", "VERB\tV2\t")
    assert allowed(campaign) == ["VERB\tV1\t", "VERB\tV2\t"]


def test_searches_names_and_guidelines_follow_a_rename(project, text, manager):
    searched, named = (
        start(manager, project, query='[xpos="JJ"]'),
        start(manager, project, tags="JJ"),
    )
    project.campaigns.update(guideline="ADJ JJ: adjective\nWhy ADJ JJ is hard")
    Changes(manager, project).rename(ADJ, "ADJ\tA\t")
    searched.refresh_from_db()
    named.refresh_from_db()
    assert (left(searched), named.name) == (["red", "red"], "All ADJ A")
    assert named.guideline == "ADJ A: adjective\nWhy ADJ JJ is hard"


def test_a_search_that_has_gone_bad_loses_no_decision(project, text, manager, alice):
    project.documents.update(metadata={"genre": "news"})
    campaign = start(manager, project, query='[doc.genre="news"]')
    campaign.people.add(alice.user)
    project.documents.update(metadata={})
    assert alice.decide(text["dog"], queue=campaign.queue).status_code == 200
    assert "no metadata called" in progress.open_campaigns(project)[0].problem
    page = url("campaign", project, campaign.pk)
    assert "no longer works" in manager.get(page).text
    manager.post(page, {"name": "A", "query": "hat"})
    campaign.refresh_from_db()
    assert left(campaign) == ["hat"]


def test_found_errors_count_flags_that_were_answered_and_nothing_undone(
    project, text, that, mini, alice, manager
):
    mini.load(that.queue)
    mini.undo(text["that"], mini.decide(text["that"], ADJ, queue=that.queue), queue=that.queue)
    mini.decide(text["that"], NOUN, queue=that.queue)
    mini.send("flag", text["That"], queue=that.queue)

    def figures():
        found = manager.get(url("campaign", project, that.pk)).context["outcome"]
        return found.tokens, found.errors, found.flagged, progress.open_campaigns(project)[0].share

    assert figures() == (1, 0, 1, 0.5)
    assert "Check words" not in mini.client.get(url("campaigns", project)).text
    alice.decide(text["That"], VERB, queue="flags")
    assert figures() == (2, 1, 0, 1)


def test_only_a_campaign_that_nobody_has_worked_in_is_removed(project, that, mini, manager):
    other = start(manager, project, word="red")
    mini.load(that.queue)
    for campaign in (that, other):
        manager.post(url("close-campaign", project, campaign.pk), {"remove": ""})
    assert list(project.campaigns.values_list("pk", "open")) == [(that.pk, False)]


def test_a_mini_editor_sees_only_their_own_campaigns(project, that, mini, manager):
    other = start(manager, project, word="red")
    page = mini.client.get(url("campaigns", project)).text
    assert (that.name in page, other.name in page) == (True, False)
    assert mini.client.get(url("campaign-practice", project, other.pk)).status_code == 404


def practise(mini, campaign, choose):
    """Gives each example's right answer."""
    page, answers = url("campaign-practice", campaign.project, campaign.pk), []
    mini.client.post(page, {"begin": ""})
    while example := mini.client.get(page).context.get("example"):
        sent = {"token": example.token.pk, "tag": choose(example)}
        assert ("✓ Right" in mini.client.post(page, sent).text) == (sent["tag"] == example.answer)
        mini.client.post(page, sent)  # As a reload would.
        answers.append(example.answer)
    return answers


def test_a_mini_editor_practises_first_and_the_manager_sees_the_score(project, that, mini, manager):
    add_gold(project)
    assert mini.forms(that.queue) == []
    answers = practise(mini, that, lambda example: practice.NONE_OF_THESE)
    assert sorted(answers) == sorted([0, tag(project, NOUN).pk, tag(project, ADJ).pk])
    assert sorted(mini.forms(that.queue)) == ["That", "that"]
    practise(mini, that, lambda example: example.answer)
    table = manager.get(url("campaign", project, that.pk), {"csv": "people"})
    assert "mini,1 of 3,3 of 3,0,0" in table.getvalue().decode()
    assert not project.decisions.exists()


def test_practice_balances_its_answers(project, that, mini):
    add_gold(project, *["that/that/NOUN/NN/_"] * 40, *["that/that/ADJ/JJ/_"] * 7)
    chosen = project.tokens.filter(pk__in=practice.examples(that, mini.user))
    assert sorted(chosen.values_list("tag__value", flat=True)) == [ADJ] * 6 + [NOUN] * 6


def test_no_examples_block_nobody_nor_do_later_ones(project, text, that, mini):
    assert not work.needs_practice(that, mini.user)
    mini.load(that.queue)
    mini.decide(text["that"], queue=that.queue)
    other = member(project, "other", "mini")
    assert not work.needs_practice(that, other)  # A mini editor's decision is no example.
    add_gold(project)
    assert (work.needs_practice(that, mini.user), work.needs_practice(that, other)) == (False, True)


def test_the_record_is_true_after_flags_uploads_and_retagging(project, text, manager, alice):
    start(manager, project, tags="VB", name="Verbs")
    start(manager, project, word="runs", name="Runs")

    def throughout():
        found = record.checked_throughout(project)
        return [(entry.name, entry.campaigns) for entry in found.tags + found.words]

    assert throughout() == []
    alice.decide(text["runs"], VERB)
    assert throughout() == [("VERB VB", "Verbs"), ("runs", "Runs")]
    flag = alice.send("flag", text["runs"])
    assert throughout() == []
    alice.undo(text["runs"], flag, "unflag")
    store(project, conllu("it Runs"), "more.conllu")
    assert throughout() == [("VERB VB", "Verbs")]
    set_tags(project, {"it": (VERB, 0.1)})
    assert throughout() == []
    table = alice.client.get(url("checked-throughout", project), {"csv": "checked-words"})
    assert "runs,2,1,no,Runs" in table.getvalue().decode()


def test_tags_that_are_chosen_after_a_split_stay_as_chosen(project, that, manager):
    Changes(manager, project).split(NOUN, "NOUN\tNP\t", keep="on")
    assert allowed(that) == [ADJ, NOUN, "NOUN\tNP\t"]
    manager.post(url("campaign", project, that.pk), {"name": "A", "tags": "NOUN NN"})
    that.refresh_from_db()
    assert allowed(that) == [NOUN]


def test_only_all_tags_of_a_class_are_named_after_it(project, text, manager):
    for xpos in ("JJR", "JJS", "JJX"):
        tag(project, f"ADJ\t{xpos}\t")
    assert start(manager, project, tags="ADJ").name == "All ADJ"
    assert start(manager, project, tags="JJ\nJJR\nJJS").name == "ADJ JJ and 2 other tags"


def test_practice_shows_no_word_that_is_flagged_or_being_audited(project, that, mini, alice):
    add_gold(project)
    first, second, third = project.tokens.filter(state=1, lemma="that").order_by("pk")
    practice.start(that, mini.user)
    put_to_audit(project, [first]).questions.update(state="ruled", tag_wrong=True)
    alice.send("flag", second)
    assert practise(mini, that, lambda example: example.answer) == [practice.NONE_OF_THESE]
    assert practice.examples(that, mini.user) == [third.pk]


def test_someone_who_has_left_the_project_is_not_listed(project, that, mini, manager):
    project.memberships.filter(user=mini.user).delete()
    assert "nobody yet" in manager.get(url("campaigns", project)).text
