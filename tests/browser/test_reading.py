"""Correcting in a document, splitting and joining, and tagging by hand."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.driving import (
    assert_accessible,
    cut_off,
    press,
    reconnect,
    shoot,
    wait_until_saved,
    word,
)
from tests.browser.stored import saved, tags_of
from tests.building import (
    ADJ,
    NOUN,
    VERB,
    add_tagged_text,
    conllu,
    store,
    tag,
    text_of,
    url,
)


def marked(page):
    return page.locator("#text [aria-current] .form")


def test_the_next_doubtful_word_is_found_pages_later(open_screen, project, alice, monkeypatch):
    monkeypatch.setattr("corpora.storing.CHUNK_WORDS", 1)
    tokens = add_tagged_text(project, [{"a": 0.01}, {"b": 0.01}, {"c": 0.4}, {"d": 0.01}])
    page = open_screen(alice, url("token", project, tokens["a"].pk))
    press(page, "d")
    expect(marked(page)).to_have_text("c")
    press(page, "d")
    expect(page.locator("#warning")).to_have_text("No doubtful word follows in this document.")
    expect(marked(page)).to_have_text("c")
    page.get_by_label("Lemmas").check()
    press(page, "Enter")
    assert saved(page, tokens["c"])[2] == "DECIDED"


def test_undo_reaches_back_past_a_split_to_the_decision(open_screen, project, tokens, alice):
    page = open_screen(alice, url("token", project, tokens["a2"].pk))
    press(page, "2", "ArrowLeft", "e", "End", "ArrowLeft", "Space", "Enter")
    expect(marked(page)).to_have_text("a")
    cut_off(page)
    press(page, "u", "u")
    reconnect(page)
    wait_until_saved(page)
    expect(page.locator("#text")).to_contain_text("a2NOUN NN30%")


def test_a_document_is_read_fixed_and_checked_by_sentence(open_screen, project, alice, monkeypatch):
    monkeypatch.setattr("corpora.storing.CHUNK_WORDS", 4)
    doubts = [{"a1": 0.01, "a2": 0.3}, {"b1": 0.01, "b2": 0.01}, {"c1": 0.01, "c2": 0.4}]
    tokens = add_tagged_text(project, doubts)
    page = open_screen(alice, url("read", project, project.documents.get().pk))
    expect(page.locator("#text")).to_contain_text("a2NOUN NN30%")
    assert_accessible(page)
    press(page, "d", "2")
    expect(marked(page)).to_have_text("b1")
    press(page, "k")
    expect(marked(page)).to_have_text("c1")
    expect(page.get_by_label("Page", exact=True)).to_have_value("2")
    assert tags_of(page, tokens.values()) == [None, ADJ, NOUN, NOUN, None, None]
    press(page, "u")
    expect(marked(page)).to_have_text("b1")
    page.get_by_role("button", name="Mark this sentence as checked").first.click()
    expect(page.get_by_role("button", name="This sentence is checked")).to_have_count(1)
    assert tags_of(page, tokens.values()) == [NOUN, ADJ, None, None, None, None]


def test_words_and_sentences_are_split_and_joined_with_undo(open_screen, project, alice):
    tokens = add_tagged_text(project, [{"het": 0.01, "huis.De": 0.5, "man": 0.01}])
    page = open_screen(alice, url("token", project, tokens["huis.De"].pk))
    expect(marked(page)).to_have_text("huis.De")
    press(page, "e")
    page.get_by_label("Type spaces").fill("huis , De")
    press(page, "Enter")
    expect(page.locator("#warning")).to_contain_text("Add only spaces")
    page.get_by_label("Type spaces").fill("huis . De")
    shoot(page, "split")
    assert_accessible(page)
    press(page, "Enter")
    expect(marked(page)).to_have_text("huis")
    press(page, "ArrowRight", "ArrowRight", "e")
    page.get_by_role("button", name="Start a new sentence here").click()
    expect(page.locator(".sentence")).to_have_count(2)
    press(page, "e")
    page.get_by_role("button", name="Join with “man” after it").click()
    expect(marked(page)).to_have_text("De man")
    assert text_of(project) == ["het huis .", "De man"]
    press(page, "u", "u")
    expect(page.locator(".sentence")).to_have_count(1)
    page.reload()
    page.locator("#text").get_by_text("huis", exact=True).click()
    page.locator("#about").get_by_role("button", name="Undo").click()
    expect(marked(page)).to_have_text("huis.De")
    assert text_of(project) == ["het huis.De man"]


def test_a_word_is_split_on_the_review_screen_and_the_queue_goes_on(open_screen, project, alice):
    add_tagged_text(project, [{"zegik": 0.6, "dat": 0.5}, {"next": 0.3}])
    page = open_screen(alice)
    expect(word(page)).to_have_text("zegik")
    press(page, "e", "End", "ArrowLeft", "ArrowLeft", "Space", "Enter")
    expect(word(page)).to_have_text("zeg")
    press(page, "u")
    expect(word(page)).to_have_text("zegik")
    press(page, "Enter", "Enter")
    expect(word(page)).to_have_text("next")
    wait_until_saved(page)
    assert set(project.decisions.values_list("token__form", "queue")) == {
        *[("zegik", "review"), ("dat", "review")]
    }


def test_reason_guideline_precedents_notes_and_history_are_at_hand(
    open_screen, project, alice, bob
):
    store(project, conllu("a bank/bank/VERB/VB of"), "gold.conllu", gold=True)
    tokens = add_tagged_text(project, [{"a": 0.01, "bank": 0.35}])
    project.tags.filter(value=ADJ).update(guideline="Only before a <noun>.")
    bob.undo(tokens["bank"], bob.decide(tokens["bank"], ADJ))
    page = open_screen(alice)
    expect(page.locator("#reasons")).to_have_text("Doubt 35%: above the threshold of 10%.")
    press(page, "ArrowDown")
    expect(page.locator("#guideline")).to_contain_text("Only before a <noun>.")
    expect(page.locator(".precedents")).to_have_text(re.compile("a bank ofVERB VB"))
    expect(page.locator(".history")).to_contain_text("bob, just now: changed NOUN NN")
    page.keyboard.type("nSee <i>folio</i> 3\n")
    expect(page.locator(".note")).to_contain_text("See <i>folio</i> 3")
    expect(word(page)).to_have_text("bank")
    press(page, "ArrowDown")
    shoot(page, "review-at-hand")
    assert_accessible(page)
    page.get_by_role("button", name="Remove").click()
    expect(page.locator(".note")).to_have_count(0)


def test_by_hand_a_word_is_suggested_as_soon_as_it_was_decided_once(open_screen, project, alice):
    store(project, conllu("uuat uuat ic"))
    tag(project, VERB)
    page = open_screen(alice)
    expect(page.get_by_text("This word has no tag yet")).to_be_visible()
    assert_accessible(page)
    cut_off(page)
    page.keyboard.type("\nvb\n")
    expect(page.get_by_label("Lemma")).to_have_value("uuat")
    page.keyboard.type("wat\n")
    expect(page.locator("#options")).to_have_text("1watVERB VB verb")
    shoot(page, "by-hand")
    press(page, "Enter")
    reconnect(page)
    assert saved(page, project.tokens.get(position=1)) == (VERB, "wat", "DECIDED")


def test_by_hand_every_part_of_a_split_word_is_asked_in_its_place(open_screen, project, alice):
    store(project, conllu("zegik dat", *["more"] * 160))
    page = open_screen(alice)
    expect(word(page)).to_have_text("zegik")
    press(page, "e", "End", "ArrowLeft", "ArrowLeft", "Space", "Enter")
    expect(page.locator("#sentence .asked")).to_have_text(["zeg", "ik", "dat"])
    expect(page.locator("#label")).to_have_text("By hand")
    press(page, "s")
    expect(word(page)).to_have_text("ik")


@pytest.mark.parametrize("where", ["document", "search"])
def test_right_to_left_text_and_markup_fit_a_narrow_dark_window(open_screen, project, alice, where):
    tokens = add_tagged_text(project, [{"ذهب": 0.01, "الولد": 0.5, "<img>&amp;" + "x" * 300: 0.01}])
    address = url("token", project, tokens["الولد"].pk)
    address = address if where == "document" else url("concordance", project) + "?form=الولد"
    page = open_screen(alice, address, viewport={"width": 400, "height": 800}, color_scheme="dark")
    expect(page.locator(".sheet")).to_contain_text("<img>&amp;")
    press(page, "ArrowRight")
    expect(page.locator("#label")).to_have_text("ذهب")
    shoot(page, f"{where}-narrow")
    assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")
    assert_accessible(page)
