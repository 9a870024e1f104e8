"""Rulings that come second, and second opinions that nobody is left to give."""

import pytest

from corpora.models import Project
from tests.building import ADJ, NOUN, VERB, Screen, analysis, member, put_to_audit, url


@pytest.mark.parametrize("queue", ["second", "audit"])
def test_a_second_ruling_that_differs_flags_the_word(project, tokens, alice, bob, queue):
    token = tokens["a2"]
    if queue == "audit":
        put_to_audit(project, [token])
    else:
        Project.objects.update(second_opinion_share=1)
        alice.decide(token, VERB)
    bob.judge(token, ADJ, queue=queue)
    judges = [Screen(project, member(project, name, "adjudicator")) for name in "xyz"]
    for judge, value, flags in zip(judges, (ADJ, ADJ, NOUN), (0, 0, 1), strict=True):
        judge.judge(token, value, queue="disputes")
        assert project.flags.filter(open=True).count() == flags
    assert "A ruling for NOUN NN" in project.flags.get().note
    assert analysis(token)[0] == (NOUN if queue == "audit" else ADJ)


@pytest.mark.parametrize("how", ["removed", "mini", "shut"])
def test_second_opinions_lapse_with_the_last_who_could_give_them(
    project, tokens, alice, bob, admin, how
):
    Project.objects.update(second_opinion_share=1)
    alice.decide(tokens["a2"])
    bob.decide(tokens["b1"])
    if how == "removed":
        admin.post(url("change-member", project, bob.user.memberships.get().pk))
    elif how == "mini":
        admin.post(url("people", project), {"username": "bob", "role": "mini", "existing": ""})
    else:
        admin.post(f"/accounts/{bob.user.pk}/")
    assert dict(project.questions.values_list("token__form", "state")) == {
        "a2": "void",
        "b1": "open",
    }
