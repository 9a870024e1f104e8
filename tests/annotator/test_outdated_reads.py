"""A decision's token is read before the project's lock is taken. It may change in between."""

import pytest

from annotator.review import actions
from corpora.models import Tag
from tests.building import (
    ADJ,
    VERB,
    analysis,
    assert_tallies_match_a_recount,
    prediction,
    retag,
    tag,
)


@pytest.fixture
def meanwhile(monkeypatch):
    def arrange(change):
        def late(*arguments):
            monkeypatch.undo()
            change()
            return actions.decide_on(*arguments)

        monkeypatch.setattr(actions, "decide_on", late)

    return arrange


def test_a_colleagues_decision_is_not_overwritten(project, tokens, alice, bob, meanwhile):
    meanwhile(lambda: bob.decide(tokens["a2"], ADJ))
    assert alice.decide(tokens["a2"], VERB).status_code == 409
    assert analysis(tokens["a2"])[0] == ADJ


def test_new_predictions_are_the_ones_taken_off_the_tallies(project, tokens, alice, meanwhile):
    meanwhile(lambda: retag(project, lambda form: prediction(project, form, 0.77, ADJ)))
    assert alice.decide(tokens["a2"], VERB).status_code == 200
    assert project.decisions.get().tag_before.value == ADJ
    assert_tallies_match_a_recount(project)


def test_a_merged_tag_gives_way_to_its_successor(project, tokens, alice, meanwhile):
    merged = {"status": Tag.Status.REPLACED, "successor": tag(project, ADJ)}
    meanwhile(lambda: project.tags.filter(value=VERB).update(**merged))
    assert alice.decide(tokens["a2"], VERB).status_code == 200
    assert analysis(tokens["a2"])[0] == ADJ


def test_a_document_that_is_being_deleted_takes_no_decision(project, tokens, alice, meanwhile):
    meanwhile(lambda: project.documents.update(deleting=True))
    assert alice.decide(tokens["a2"], VERB).status_code == 400
    assert not project.decisions.exists()
