"""Correcting by word, by document, in search results and by hand."""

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
from tests.browser.stored import saved
from tests.building import (
    ADJ,
    NOUN,
    VERB,
    add_tagged_text,
    analysis,
    conllu,
    store,
    tag,
    text_of,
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


def marked(page):
    return page.locator("#text [aria-current] .form")


def tags_of(page, tokens):
    wait_until_saved(page)
    return [analysis(token)[0] if analysis(token)[2] == "DECIDED" else None for token in tokens]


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


def test_a_token_is_made_and_tried_on_the_api_page(open_screen, project, alice):
    page = open_screen(alice, "/api/tokens/")
    page.get_by_label("What it is for").fill("My script")
    press(page, "Enter")
    secret = page.locator("#secret").inner_text()
    shoot(page, "api-token")
    assert_accessible(page)
    page.get_by_role("link", name="What the API offers").click()
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".auth-container input").fill(secret)
    page.locator(".auth-container button[type=submit]").click()
    page.locator(".auth-container .btn-done").click()
    page.get_by_text("Your projects").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"Test"')
    shoot(page, "api")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_managers_pages_are_accessible(open_screen, project, tokens, alice, admin, scheme):
    alice.decide(tokens["b1"])
    project.blacklist.create(form="x")
    page = open_screen(admin, "/", color_scheme=scheme)
    names = ("dashboard", "threshold", "models", "blacklist", "people", "settings")
    origin = page.url.rstrip("/")
    for address in ["/", "/accounts/", "/projects/new/", *(url(name, project) for name in names)]:
        page.goto(origin + address)
        assert_accessible(page)
