"""Campaigns on the review screen, and what a mini editor cannot do."""

import pytest
from django.utils import timezone

from tests.building import ADJ, NOUN, VERB, Screen, analysis, member, tag, url


@pytest.fixture
def mini(project):
    return Screen(project, member(project, "mini", "mini"))


@pytest.fixture
def campaign(project, tokens, mini):
    campaign = project.campaigns.create(name="A", query='"a."')
    campaign.tags.set([tag(project, NOUN), tag(project, ADJ)])
    campaign.people.add(mini.user)
    return campaign


def test_a_campaign_asks_its_unchecked_words_whatever_their_doubt(campaign, tokens, mini, alice):
    alice.decide(tokens["a2"])
    campaign.practices.create(person=mini.user, finished=timezone.now())
    assert mini.forms(campaign.queue) == ["a1", "a3"]
    mini.send("flag", tokens["a3"], queue=campaign.queue)
    mini.decide(tokens["a1"], ADJ, queue=campaign.queue)
    assert mini.load(campaign.queue)["sizes"] == {campaign.queue: 0}
    assert (analysis(tokens["a1"])[0], alice.load()["sizes"]["flags"]) == (ADJ, 1)


def test_only_the_campaigns_tags_are_offered_or_taken(project, campaign, tokens, mini):
    assert len(mini.load(campaign.queue)["allowed"]) == 2
    found = mini.client.get(url("review-tags", project), {"queue": campaign.queue}).text
    assert ("ADJ" in found, "VERB" in found) == (True, False)
    assert "Flag the word" in mini.decide(tokens["a1"], VERB, queue=campaign.queue).json()["error"]
    assert not project.decisions.exists()


def test_a_full_editor_in_a_campaign_has_every_tag(campaign, tokens, alice):
    campaign.people.add(alice.user)
    assert "allowed" not in alice.load(campaign.queue)
    assert alice.decide(tokens["a1"], VERB, queue=campaign.queue).status_code == 200


def test_a_mini_editor_cannot_act_beyond_the_campaign(project, campaign, tokens, mini):
    mini.load(campaign.queue)
    answers = [
        mini.decide(tokens["b1"], queue=campaign.queue),
        mini.decide(tokens["a1"], queue="review"),
        mini.batch([tokens["a1"]], NOUN, queue=campaign.queue),
        mini.edit(tokens["a1"], "split_word", parts="a 1", queue=campaign.queue),
    ]
    assert [answer.status_code for answer in answers] == [400] * 4
    assert not project.decisions.exists()


def test_a_mini_editor_overrules_nobody_but_a_retry_is_saved(campaign, tokens, mini, alice):
    mini.load(campaign.queue)
    sent = mini.decide(tokens["a1"], ADJ, queue=campaign.queue)
    alice.decide(tokens["a1"], VERB, seen_version=1)
    again = mini.decide(tokens["a1"], ADJ, queue=campaign.queue, client_id=sent.client_id)
    anew = mini.decide(tokens["a1"], ADJ, queue=campaign.queue, seen_version=2)
    assert (again.status_code, anew.status_code, analysis(tokens["a1"])[0]) == (200, 400, VERB)


def test_a_decision_that_arrives_after_the_campaign_closed_is_kept(campaign, tokens, mini):
    mini.load(campaign.queue)
    campaign.project.campaigns.update(open=False)
    assert mini.forms(campaign.queue) == []
    assert mini.decide(tokens["a1"], ADJ, queue=campaign.queue).status_code == 200


def test_other_queues_and_other_peoples_campaigns_are_closed(project, campaign, mini, alice):
    for person, queue in [
        (mini, "review"),
        (mini, "second"),
        (alice, campaign.queue),
        (alice, "disputes"),
    ]:
        sent = {"tab": person.tab, "queue": queue}
        assert person.client.post(url("review-items", project), sent).status_code == 404
    assert mini.client.get(url("review", project)).url == url("campaigns", project)
