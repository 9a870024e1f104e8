"""The memory-based member's neighbours, as precedents beside a word."""

import pytest

from corpora import precedents, versions
from corpora.models import Project, Token
from corpora.projects import create_project
from tests.building import ADJ, NOUN, VERB, Screen, conllu, member, store, url
from tests.remembering import GOLD, add_remembered_text, remember


@pytest.fixture
def jumping(project):
    return add_remembered_text(project)


def about(screen, token, query="?nearest"):
    return screen.client.get(url("token-about", screen.project, token.pk) + query).context


def nearest(screen, token):
    cases = about(screen, token)["nearest"]
    return [(f"{c.before} [{c.form}] {c.after}".strip(), tag.label) for c, tag in cases]


def test_an_unknown_word_gets_like_words_in_their_context_but_only_on_request(
    jumping, alice, monkeypatch
):
    assert sorted(nearest(alice, jumping)[:3]) == [
        ("he is [singing] now", "VERB VB"),
        ("she is [talking] now", "VERB VB"),
        ("she is [walking] here", "VERB VB"),
    ]
    monkeypatch.setattr(precedents, "load_model", None)
    assert (about(alice, jumping, "")["has_nearest"], about(alice, jumping, "")["nearest"]) == (
        True,
        None,
    )


def test_a_model_without_that_member_offers_none(tokens, alice):
    assert "has_nearest" not in about(alice, tokens["a2"])


def test_a_disputed_word_and_a_mini_editor_get_none(project, jumping, alice):
    assert "nearest" not in about(alice, jumping, "?nearest&precedents")
    assert "nearest" not in about(Screen(project, member(project, "mini", "mini")), jumping)


def test_a_word_is_no_case_for_itself_and_an_undone_decision_for_nobody(project, jumping, alice):
    sent, walking = alice.decide(jumping, VERB), project.tokens.get(form="walking")
    remember(project)
    case = ("he is [jumping] here", "VERB VB")
    assert case in nearest(alice, walking)
    assert case not in nearest(alice, jumping) != []
    alice.undo(jumping, sent)
    assert case not in nearest(alice, walking)


def test_an_undone_decision_is_no_case_beside_one_that_stands(project, jumping, alice):
    here = jumping.sentence.tokens.get(form="here")
    alice.decide(jumping, VERB)
    sent = alice.decide(here, "ADV\tRB\t")
    remember(project)
    other = project.tokens.get(form="here", state=Token.State.GOLD)
    assert "he is jumping [here]" in dict(nearest(alice, other))
    alice.undo(here, sent)
    assert "he is jumping [here]" not in dict(nearest(alice, other))


def test_a_case_has_the_tag_that_it_has_today(project, jumping, alice):
    alice.decide(project.tokens.get(form="walking"), ADJ, queue="word")
    project.tags.filter(value=VERB).update(value="VERB\tVBG\t")
    found = dict(nearest(alice, jumping))
    assert (found["she is [walking] here"], found["he is [singing] now"]) == ("ADJ JJ", "VERB VBG")


def test_a_case_is_gone_with_its_document_or_its_wording(project, jumping, alice):
    alice.edit(project.tokens.get(form="talking").sentence.tokens.get(form="now"), "split_sentence")
    found = dict(nearest(alice, jumping))
    assert "he is [singing] now" in found
    assert not any("talking" in text for text in found)
    project.documents.filter(upload__gold=True).update(deleting=True)
    assert nearest(alice, jumping) == []


def test_a_model_from_another_project_shows_nothing_of_its_text(project, jumping):
    other = create_project(Project(name="Other", model=project.model))
    store(other, conllu("he is jumping here"))
    store(other, conllu(GOLD[0], f"they is singing/sing/{NOUN[:4]} now"), "own.conllu", gold=True)
    found = nearest(Screen(other, member(other, "carol")), other.tokens.get(form="jumping"))
    assert [text for text, _ in found if "ing]" in text] == ["she is [walking] here"]


def test_a_lost_model_file_leaves_the_rest_at_hand(project, jumping, alice):
    project.model.file.storage.delete(project.model.file.name)
    versions._load.cache_clear()
    assert about(alice, jumping)["trouble"]


def test_a_word_that_was_split_has_none(jumping, alice):
    alice.edit(jumping, "split_word", parts="jump ing")
    assert nearest(alice, jumping) == []
