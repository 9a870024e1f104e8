from uuid import uuid4

import pytest

from corpora.models import Project, Tag
from corpora.projects import create_project
from tests.building import (
    ADJ,
    NOUN,
    VERB,
    Screen,
    analysis,
    assert_tallies_match_a_recount,
    at_once,
    exported,
    prediction,
    retag,
    tag,
    url,
)


def test_a_decision_changes_the_token_and_records_all_about_it(project, tokens, alice):
    assert alice.decide(tokens["a2"], VERB, "be", model_number=1).status_code == 200
    assert analysis(tokens["a2"]) == (VERB, "be", "DECIDED")
    d = project.decisions.get()
    assert (d.person, d.how, d.tag_before.value, d.lemma_before) == (
        alice.user,
        "corrected",
        NOUN,
        "a2",
    )
    assert (d.model_number, d.doubt, d.milliseconds) == (1, 3000, 2000)
    assert "2\ta2\tbe\tVERB\tVB\t" in exported(project).decode()
    assert_tallies_match_a_recount(project)


def test_a_retry_is_applied_once_even_after_later_decisions(project, tokens, alice):
    first = alice.decide(tokens["a2"], VERB)
    alice.decide(tokens["a2"], ADJ)
    assert alice.decide(tokens["a2"], VERB, client_id=first.client_id).status_code == 200
    assert project.decisions.count() == 2
    assert analysis(tokens["a2"])[0] == ADJ


@pytest.mark.parametrize("same_person", [False, True])
def test_a_stale_tab_overwrites_nothing_and_is_told_the_other_value(
    project, tokens, alice, bob, same_person
):
    stale = Screen(project, alice.user) if same_person else bob
    alice.decide(tokens["a2"], VERB, "be")
    response = stale.decide(tokens["a2"], ADJ)
    assert response.status_code == 409
    assert (response.json()["by"], response.json()["word"]["lemma"]) == ("alice", "be")
    assert analysis(tokens["a2"]) == (VERB, "be", "DECIDED")
    assert stale.decide(tokens["a2"], ADJ).status_code == 200  # Having seen it.


def test_agreeing_with_a_colleague_is_no_conflict(tokens, alice, bob):
    alice.decide(tokens["a2"], VERB)
    assert bob.decide(tokens["a2"], VERB).status_code == 200


def test_tagging_leaves_checked_tokens_alone_and_causes_no_conflict(project, tokens, alice):
    alice.decide(tokens["a2"], ADJ)
    retag(project, lambda form: prediction(project, form, 0.05, VERB))
    assert analysis(tokens["a2"]) == (ADJ, "a2", "DECIDED")
    assert alice.decide(tokens["a3"], NOUN).status_code == 200
    assert analysis(tokens["a3"]) == (NOUN, "a3", "DECIDED")
    assert analysis(tokens["a1"]) == (VERB, "a1", "MACHINE")
    assert_tallies_match_a_recount(project)


def test_undo_appends_and_walks_back_step_by_step(project, tokens, alice):
    token = tokens["a2"]
    first, second = alice.decide(token, VERB, "be"), alice.decide(token, ADJ)
    alice.undo(token, second)
    assert analysis(token) == (VERB, "be", "DECIDED")
    alice.undo(token, first)
    alice.undo(token, first)
    assert analysis(token) == (NOUN, "a2", "MACHINE")
    hows = project.decisions.order_by("pk").values_list("how", flat=True)
    assert list(hows) == ["corrected", "corrected", "undone", "undone"]
    assert "a2" in alice.forms()
    assert_tallies_match_a_recount(project)


def test_undo_never_takes_back_a_colleagues_decision(tokens, alice, bob):
    token = tokens["a2"]
    hers = alice.decide(token, VERB)
    token.refresh_from_db()
    his = bob.decide(token, ADJ)
    assert alice.undo(token, hers).status_code == 409
    alice.undo(token, his)
    assert analysis(token)[0] == ADJ


@pytest.mark.parametrize("lemma", ["a\tb", "a\nb", "a\0b"])
def test_a_lemma_cannot_break_the_exported_file(tokens, alice, lemma):
    assert alice.decide(tokens["a2"], lemma=lemma).status_code == 400
    assert analysis(tokens["a2"])[2] == "MACHINE"


def test_another_projects_tag_is_refused(tokens, alice):
    foreign = tag(create_project(Project(name="Other")), VERB)
    assert alice.decide(tokens["a2"], tag=foreign.pk).status_code == 400


def test_an_act_is_not_credited_to_whoever_signed_in_later(project, tokens, alice, bob):
    assert bob.decide(tokens["a2"], person=alice.user.pk).status_code == 401
    assert not project.decisions.exists()


class TestProposedTags:
    @pytest.fixture
    def proposed(self, project, tokens, alice):
        response = alice.client.post(
            url("review-propose", project), {"UPOS": "X", "XPOS": "N(a,b)"}
        )
        assert "tag-proposed" in response["HX-Trigger"]
        alice.decide(tokens["a2"], "X\tN(a,b)\t")
        return project.tags.get(status=Tag.Status.PROPOSED)

    def test_others_can_find_it(self, project, proposed, bob):
        assert "N(a,b)" in bob.client.get(url("review-tags", project), {"q": "b a"}).text

    def test_rejecting_it_keeps_the_decision_and_flags_the_token(
        self, project, tokens, proposed, manager, alice
    ):
        manager.post(url("judge-tag", project, proposed.pk))
        alice.decide(tokens["b1"], proposed.value)  # From a screen that still offered it.
        assert analysis(tokens["a2"])[0] == proposed.value
        assert alice.forms("flags") == ["a2", "b1"]
        assert "N(a,b)" not in alice.client.get(url("review-tags", project), {"q": "x"}).text


@pytest.mark.django_db(transaction=True)
class TestRaces:
    def test_of_two_people_at_once_one_wins_and_one_is_told(self, project, tokens, alice, bob):
        token = tokens["a2"]
        answers = at_once(lambda: alice.decide(token, VERB), lambda: bob.decide(token, ADJ))
        assert sorted(answer.status_code for answer in answers) == [200, 409]
        assert project.decisions.get().tag.value == analysis(token)[0]
        assert_tallies_match_a_recount(project)

    def test_two_copies_at_once_are_applied_once(self, project, tokens, alice):
        twin, same = Screen(project, alice.user), {"client_id": uuid4()}
        answers = at_once(
            *[lambda s=s: s.decide(tokens["a2"], VERB, **same) for s in (alice, twin)]
        )
        assert [answer.status_code for answer in answers] == [200, 200]
        assert project.decisions.count() == 1

    def test_corrections_made_during_tagging_stay(self, project, tokens, alice):
        def keep_tagging():
            for step in range(1, 15):
                retag(project, lambda form, step=step: prediction(project, form, step / 20, ADJ))

        at_once(keep_tagging, lambda: [alice.decide(token, VERB) for token in tokens.values()])
        assert {analysis(token)[::2] for token in tokens.values()} == {(VERB, "DECIDED")}
        assert_tallies_match_a_recount(project)
