"""Correcting by word and in search results."""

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
    analysis,
    conllu,
    store,
    tag,
    url,
)


@pytest.fixture
def banks(project):
    """Four doubtful tokens of one form, in the order of the word after them, and a sure one."""
    sentences = [{"the": 0.01, "bank": 0.5, after: 0.01} for after in ("a", "b", "c", "d")]
    add_tagged_text(project, [*sentences, {"bank": 0.5, "river": 0.3}])
    last = project.tokens.filter(form="bank").latest("pk")
    return list(project.tokens.filter(form="bank").exclude(pk=last.pk).order_by("pk"))


def rows(page):
    return page.locator("#rows tr")


def test_by_word_the_exceptions_are_unticked_and_one_key_decides_the_rest(
    open_screen, project, banks, alice
):
    page = open_screen(alice, url("words", project))
    assert_accessible(page)
    page.get_by_role("link", name="bank 5").click()
    expect(page.locator("#label")).to_have_text("5 rows ticked")
    press(page, "ArrowDown", "Space")
    shoot(page, "by-word")
    assert_accessible(page)
    press(page, "2")
    assert tags_of(page, banks) == [ADJ, None, ADJ, ADJ]
    press(page, "u")
    assert tags_of(page, banks) == [None] * 4
    expect(page.locator("#label")).to_have_text("4 rows ticked")
    press(page, "2", "Enter")
    assert tags_of(page, banks) == [ADJ, NOUN, ADJ, ADJ]
    expect(page.get_by_role("link", name="The next word")).to_be_focused()
    press(page, "Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("river")

    page.get_by_role("link", name="Batches").click()
    shoot(page, "batches")
    assert_accessible(page)
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Decisions undone: 4.")).to_be_visible()


def test_a_batch_leaves_the_rows_that_were_never_in_view_for_the_next_key(
    open_screen, project, alice
):
    add_tagged_text(project, [{"bank": 0.5}] * 40)
    page = open_screen(alice, url("concordance", project) + "?form=bank")
    expect(rows(page).first).to_be_in_viewport()
    tops = rows(page).evaluate_all("rows => rows.map(row => row.getBoundingClientRect().top)")
    press(page, "2")
    wait_until_saved(page)
    done = project.decisions.count()
    assert 10 < done <= sum(top < page.viewport_size["height"] for top in tops) < 40
    expect(rows(page).nth(done + 10)).to_be_in_viewport()
    press(page, "k", "k")
    expect(page.get_by_role("link", name="The next word")).to_be_focused()
    wait_until_saved(page)
    assert project.decisions.count() == 40


def test_what_is_not_saved_stays_in_view_far_down_a_page(open_screen, project, alice):
    add_tagged_text(project, [{"bank": 0.5}] * 40)
    page = open_screen(alice, url("concordance", project) + "?form=bank")
    cut_off(page)
    press(page, "Enter")
    expect(page.get_by_text("1 not saved yet")).to_be_in_viewport()


def test_a_row_outlasts_the_undo_of_its_split_from_another_row(open_screen, project, banks, alice):
    page = open_screen(alice, url("concordance", project) + "?form=bank")
    press(page, "e", "End", "ArrowLeft", "Space", "Enter")
    expect(page.locator(".match").first).to_have_text("ban")
    press(page, "ArrowDown", "u")
    wait_until_saved(page)
    expect(page.locator(".match")).to_have_text(["bank"] * 5)


def test_a_click_beside_the_words_marks_the_row_that_keys_act_on(
    open_screen, project, banks, alice
):
    page = open_screen(alice, url("concordance", project) + "?form=bank")
    rows(page).nth(2).locator(".before").click(position={"x": 2, "y": 8})
    expect(rows(page).nth(2)).to_have_class("here")
    expect(page.locator("#sentence")).to_have_text("the bank c")
    press(page, "Space", "2")
    assert tags_of(page, banks) == [ADJ, ADJ, None, ADJ]


def test_a_word_that_was_decided_in_another_rows_context_leaves_the_batch(
    open_screen, project, alice
):
    store(project, conllu("had had"))
    add_tagged_text(project, [{"had": 0.5}])
    page = open_screen(alice, url("concordance", project) + "?form=had&order=text")
    expect(page.locator("#label")).to_have_text("3 rows ticked")
    press(page, "ArrowRight", "2", "Enter")
    assert tags_of(page, project.tokens.order_by("pk")) == [NOUN, ADJ, NOUN]


def test_undoing_a_batch_keeps_a_colleagues_decision_on_the_screen(
    open_screen, project, banks, alice, bob
):
    page = open_screen(alice, url("concordance", project) + "?form=bank")
    expect(rows(page)).to_have_count(5)
    bob.decide(banks[1], VERB)
    press(page, "2")
    expect(page.locator("#problems")).to_contain_text("Keep theirs")
    press(page, "u")
    expect(page.locator("#label")).to_have_text("4 rows ticked")
    expect(rows(page).nth(1)).to_contain_text("VERB")
    press(page, "2")
    assert tags_of(page, banks) == [ADJ, VERB, ADJ, ADJ]


def test_a_tag_that_was_merged_meanwhile_is_shown_as_its_successor(
    open_screen, project, banks, alice
):
    page = open_screen(alice, url("concordance", project) + "?form=bank")
    expect(rows(page)).to_have_count(5)
    project.tags.filter(value=ADJ).update(status="replaced", successor=tag(project, "X\tXX\t"))
    press(page, "2")
    expect(rows(page).nth(1)).to_contain_text("X XX")


def test_a_correction_offers_its_like_cases_with_that_analysis_first(
    open_screen, project, banks, alice
):
    page = open_screen(alice)
    expect(word(page)).to_have_text("bank")
    page.keyboard.type("/vb\n")
    expect(page.get_by_label("Lemma")).to_be_focused()
    press(page, "Enter")
    expect(page.locator("#offer")).to_contain_text("4 more")
    shoot(page, "review-like-cases")
    press(page, "a")
    expect(page.locator("#options [aria-selected=true]")).to_contain_text("VERB VB")
    press(page, "Enter")
    assert tags_of(page, banks) == [VERB] * 4
    press(page, "Enter")
    expect(word(page)).to_have_text("river")


@pytest.mark.parametrize(
    ("looked_at", "said"), [(1, "At least 1 more has"), (3, "At least 3 more have")]
)
def test_the_offer_says_when_its_count_was_cut_short(
    open_screen, banks, alice, monkeypatch, looked_at, said
):
    monkeypatch.setattr("corpora.precedents._LOOKED_AT", looked_at)
    page = open_screen(alice)
    expect(word(page)).to_have_text("bank")
    press(page, "2")
    expect(page.locator("#offer")).to_contain_text(said)


def test_an_offer_without_like_cases_leads_back_to_reviewing(
    open_screen, project, banks, alice, monkeypatch
):
    monkeypatch.setattr("corpora.precedents._LOOKED_AT", 3)
    page = open_screen(alice)
    expect(word(page)).to_have_text("bank")
    corrected = word(page).get_attribute("data-token")
    project.tokens.filter(form="bank").exclude(pk=corrected).update(lemma="other")
    press(page, "2")
    expect(page.locator("#offer")).to_contain_text("Others may have")
    press(page, "a")
    expect(page.get_by_text("There is no unchecked occurrence")).to_be_visible()
    expect(page.get_by_role("link", name="Back to reviewing")).to_be_visible()


def test_a_batch_survives_a_reload_offline_and_shows_its_conflicts(
    open_screen, project, banks, alice, bob
):
    page = open_screen(alice, url("concordance", project) + "?form=bank")
    expect(rows(page)).to_have_count(5)
    bob.decide(banks[0], VERB)
    cut_off(page)
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "2")
    page.reload()
    expect(page.locator("#saved")).to_contain_text("1 not saved yet")
    expect(page.locator(".analysis[data-state=checked]")).to_have_count(4)
    reconnect(page)
    expect(page.locator("#problems")).to_contain_text("Keep theirs VERB VB")
    assert [analysis(token)[0] for token in banks] == [VERB, ADJ, ADJ, ADJ]
    press(page, "m")
    assert saved(page, banks[0])[0] == ADJ


def test_search_results_are_corrected_in_place_and_downloaded(open_screen, project, banks, alice):
    page = open_screen(alice, url("search", project))
    shoot(page, "search-examples")
    assert_accessible(page)
    page.keyboard.type('"the" @[tag="NOUN"]\n')
    expect(rows(page)).to_have_count(4)
    press(page, "Enter")  # Pressed once too often, it decides nothing.
    assert_accessible(page)
    press(page, "ArrowDown", "2")
    assert tags_of(page, banks) == [ADJ, None, None, None]
    rows(page).nth(3).get_by_text("d", exact=True).click()
    press(page, "2")
    assert saved(page, project.tokens.get(form="d"))[0] == ADJ
    press(page, "x", "k")
    assert tags_of(page, banks) == [ADJ, NOUN, NOUN, NOUN]
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.path().read_text().count("the bank") == 3
    page.get_by_role("link", name="All its analyses").click()
    expect(page.get_by_role("heading", name="5 occurrences")).to_be_visible()
    assert_accessible(page)


def test_different_words_in_one_batch_keep_their_own_lemmas(open_screen, project, tokens, alice):
    page = open_screen(alice, url("search", project) + '?q="a."')
    expect(rows(page)).to_have_count(3)
    press(page, "x", "2")
    assert [saved(page, tokens[form])[:2] for form in ("a1", "a3")] == [(ADJ, "a1"), (ADJ, "a3")]


def test_a_batch_of_different_words_keeps_a_lemma_that_a_person_gave(
    open_screen, project, tokens, alice
):
    alice.decide(tokens["a1"], NOUN, "typed")
    page = open_screen(alice, url("search", project) + '?q="a."')
    page.get_by_label("Include a1").check()
    page.get_by_label("Include a2").check()
    press(page, "2")
    assert saved(page, tokens["a1"])[:2] == (ADJ, "typed")
