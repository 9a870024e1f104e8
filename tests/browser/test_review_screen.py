"""The review screen's keys and failure modes, on tokens with known doubts: b1, then a2 and a3."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from corpora import candidates
from tests.browser.driving import cut_off, press, reconnect, shoot, wait_until_saved, word
from tests.browser.stored import saved
from tests.building import ADJ, NOUN, VERB, add_tagged_text, analysis, tag


@pytest.fixture
def page(open_screen, tokens, alice):
    page = open_screen(alice)
    expect(word(page)).to_have_text("b1")
    return page


def test_enter_confirms_and_a_digit_picks(page, tokens):
    press(page, "Enter", "2")
    expect(word(page)).to_have_text("a3")
    assert saved(page, tokens["b1"]) == (NOUN, "b1", "DECIDED")
    assert saved(page, tokens["a2"]) == (ADJ, "a2", "DECIDED")
    expect(page.locator("[data-size=review]")).to_have_text("1")


def test_enter_straight_after_typing_takes_the_tag_that_was_typed(page, tokens):
    page.keyboard.type("/vb\n")
    expect(page.get_by_label("Lemma")).to_be_focused()
    press(page, "Enter")
    expect(word(page)).to_have_text("a2")
    assert saved(page, tokens["b1"])[0] == VERB


def test_a_typed_lemma_is_text_and_goes_with_the_tag_picked_next(page, tokens):
    page.keyboard.type("ls/2u")
    press(page, "Escape", "2")
    assert saved(page, tokens["b1"]) == (ADJ, "s/2u", "DECIDED")


def test_a_missing_tag_can_be_proposed(page, tokens):
    page.evaluate("htmx.config.defaultSettleDelay = 300")  # As on a busy machine.
    page.keyboard.type("/zzz\n")
    expect(page.get_by_label("UPOS")).to_be_focused()
    page.keyboard.type("X")
    press(page, "Tab")
    page.keyboard.type("SPEC(vreemd)\n")
    expect(page.get_by_label("Lemma")).to_be_focused()
    press(page, "Enter")
    expect(word(page)).to_have_text("a2")
    assert saved(page, tokens["b1"])[0] == "X\tSPEC(vreemd)\t"


def test_a_neighbour_can_be_fixed_without_losing_the_item(page, tokens):
    press(page, "ArrowRight", "2")
    expect(word(page)).to_have_text("b1")
    assert saved(page, tokens["b2"])[0] == ADJ
    press(page, "u")
    expect(word(page)).to_have_text("b2")
    assert saved(page, tokens["b2"]) == (NOUN, "b2", "MACHINE")


def test_undo_walks_back_through_decisions_skips_and_flags(page, project, tokens):
    page.keyboard.type("2sfOdd?\n")
    expect(page.get_by_text("You skipped 1")).to_be_visible()
    shoot(page, "review-empty")
    assert project.flags.get(open=True).note == "Odd?"
    page.keyboard.type("uuu")
    expect(word(page)).to_have_text("b1")
    assert saved(page, tokens["b1"]) == (NOUN, "b1", "MACHINE")
    assert not project.skips.exists()
    assert not project.flags.filter(open=True).exists()
    press(page, "Enter", "Enter", "Enter")
    expect(page.get_by_text("No doubtful words are left")).to_be_visible()


def test_undone_items_outlast_an_answer_that_was_made_before_the_undo(page, tokens):
    held = []
    press(page, "Enter", "Enter")
    wait_until_saved(page)
    page.route("**/items/", lambda route: held.append(route))
    while not held:
        page.evaluate("document.dispatchEvent(new Event('more-work'))")
    stale = held[0].fetch()
    press(page, "u", "u")
    wait_until_saved(page)
    with page.expect_request("**/items/"):
        held[0].fulfill(response=stale)
    press(page, "Enter")
    expect(word(page)).to_have_text("a2")


def test_context_and_keys_come_on_request(page):
    expect(page.get_by_text("A neighbouring word")).to_be_hidden()
    press(page, "c", "?")
    expect(page.locator("#context")).to_have_text("a1 a2 a3 b1 b2 c1")
    expect(page.get_by_text("A neighbouring word")).to_be_in_viewport()
    expect(word(page)).to_be_in_viewport()


def test_a_held_key_decides_one_word(page, project):
    for _ in range(3):
        page.keyboard.down("Enter")
    wait_until_saved(page)
    assert project.decisions.count() == 1


def test_keys_work_on_a_cyrillic_layout(page):
    page.locator("#item").dispatch_event("keydown", {"key": "ы", "code": "KeyS", "bubbles": True})
    expect(word(page)).to_have_text("a2")


def test_a_forbidden_choice_is_stopped_at_once_and_can_be_insisted_on(
    open_screen, project, tokens, alice
):
    project.blacklist.create(form="b1", tag="ADJ", note="Never.")
    page = open_screen(alice)
    expect(word(page)).to_have_text("b1")
    press(page, "2")
    expect(page.locator("#warning")).to_contain_text("Forbidden: “b1” as ADJ. Never.")
    shoot(page, "review-forbidden")
    assert saved(page, tokens["b1"])[2] == "MACHINE"
    press(page, "Enter")
    assert saved(page, tokens["b1"])[0] == ADJ


def test_offline_work_goes_on_is_shown_as_unsaved_and_survives_a_reload(page, project):
    cut_off(page)
    press(page, "2", "Enter")
    expect(word(page)).to_have_text("a3")
    expect(page.locator("#saved")).to_contain_text("2 not saved yet")
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    expect(word(page)).to_have_text("a3")
    assert not project.decisions.exists()
    reconnect(page)
    wait_until_saved(page)
    assert project.decisions.count() == 2


def test_a_decision_whose_answer_was_lost_is_applied_once(page, project):
    cut_off(page, "answer")
    press(page, "2")
    expect(page.locator("#saved")).to_contain_text("not saved yet")
    assert project.decisions.count() == 1
    reconnect(page)
    wait_until_saved(page)
    assert project.decisions.count() == 1


def test_decisions_wait_for_a_new_sign_in(page, tokens, alice):
    alice.user.set_password("a new password")
    alice.user.save()
    Session.objects.all().delete()
    press(page, "2")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("link", name="Sign in again").click()
    page.get_by_label("Username").fill("alice")
    page.get_by_label("Password").fill("a new password")
    press(page, "Enter")
    expect(word(page)).to_have_text("a2")
    assert saved(page, tokens["b1"])[0] == ADJ


@pytest.mark.parametrize(("key", "kept"), [("m", ADJ), ("t", VERB)])
def test_a_conflict_shows_both_values_until_one_is_chosen(page, tokens, bob, key, kept):
    bob.decide(tokens["b1"], VERB)
    press(page, "2")
    expect(page.locator("#problems")).to_contain_text("changed by bob")
    shoot(page, "review-conflict")
    page.reload()
    expect(page.locator("#problems")).to_contain_text("Keep mine ADJ JJ")
    expect(page.locator("#problems")).to_contain_text("Keep theirs VERB VB")
    assert analysis(tokens["b1"])[0] == VERB
    press(page, key)
    assert saved(page, tokens["b1"])[0] == kept


def test_a_refused_undo_shows_the_colleagues_value_and_enter_keeps_it(page, tokens, bob):
    press(page, "Enter")
    saved(page, tokens["b1"])
    bob.decide(tokens["b1"], VERB)
    press(page, "u")
    expect(page.locator("#options [aria-selected=true]")).to_contain_text("VERB")
    press(page, "Enter")
    assert saved(page, tokens["b1"])[0] == VERB


def test_unsaved_work_is_announced_on_leaving_and_on_other_pages(
    open_screen, project, tokens, manager
):
    page, dialogs = open_screen(manager), []
    expect(word(page)).to_be_visible()
    page.evaluate("() => { window.fetch = () => new Promise(() => {}); }")  # A connection hangs.
    page.on("dialog", lambda dialog: (dialogs.append(dialog.type), dialog.accept()))
    press(page, "Enter")
    page.get_by_role("link", name="Dashboard").click()
    expect(page.get_by_text("decisions that are not saved yet")).to_be_visible()
    assert dialogs == ["beforeunload"]


def test_a_person_does_not_conflict_with_their_own_decision_from_before_a_reload(page, tokens):
    press(page, "Enter")
    wait_until_saved(page)
    cut_off(page)
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "2")
    page.reload()
    expect(word(page)).to_have_text("a3")
    press(page, "ArrowLeft")
    expect(page.locator("#options [aria-selected=true]")).to_contain_text("ADJ")
    press(page, "2")
    reconnect(page)
    assert saved(page, tokens["a2"])[0] == NOUN


def test_a_long_run_shows_each_token_once_with_a_labelled_round_between(
    open_screen, project, alice
):
    # With few sure words, a whole round may fall on words that the screen is about to decide.
    sentences = [{f"w{i}": 0.5} | {f"x{i}_{n}": 0.01 for n in range(20)} for i in range(64)]
    add_tagged_text(project, sentences)
    page, labels = open_screen(alice), []
    while True:
        expect(word(page).or_(page.get_by_text("No doubtful words are left"))).to_be_visible()
        if not word(page).count():
            break
        labels.append(page.locator("#label").inner_text())
        press(page, "Enter")
    assert (
        project.decisions.count()
        == project.decisions.values("token").distinct().count()
        == len(labels)
    )
    spots = [i for i, label in enumerate(labels) if label.startswith("Spot check")]
    assert spots[0] >= 50
    assert spots == list(range(spots[0], spots[0] + len(spots)))


def test_markup_stays_text_and_arrows_follow_right_to_left_script(open_screen, project, alice):
    add_tagged_text(project, [{"ذهب": 0.5, "الولد": 0.01, "<img>&amp;": 0.01}])
    page = open_screen(alice, viewport={"width": 400, "height": 800}, color_scheme="dark")
    expect(page.locator("#sentence")).to_have_text("ذهب الولد <img>&amp;")
    press(page, "ArrowLeft")
    expect(word(page)).to_have_text("الولد")
    shoot(page, "review-narrow")
    assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")


def test_the_count_goes_down_between_loads(open_screen, project, alice):
    add_tagged_text(project, [{f"w{i}": 0.5} for i in range(15)])
    page = open_screen(alice)
    expect(word(page)).to_have_text("w0")
    press(page, "Enter", "Enter")
    expect(page.locator("[data-size=review]")).to_have_text("13")


@pytest.mark.parametrize("height", [760, 800, 900])
def test_nine_short_candidates_fit_a_laptops_window(open_screen, project, tokens, alice, height):
    offers = [(tag(project, f"T{i}\t\t").pk, "b1", 5) for i in range(8)]
    project.tokens.filter(form="b1").update(candidates=candidates.pack(offers))
    page = open_screen(alice, viewport={"width": 1280, "height": height})
    expect(page.locator("#options > li")).to_have_count(9)
    assert page.locator("#options").evaluate("list => list.scrollHeight - list.clientHeight") == 0
