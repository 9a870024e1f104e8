"""From a proposal and a pattern to a fixed finding, as a manager goes."""

from playwright.sync_api import expect

from annotator.checks.schedule import check_now
from tests.browser.driving import assert_accessible, shoot, wait_until_saved, word
from tests.building import VERB, add_tagged_text, url, work


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def test_a_manager_fills_the_blacklist_and_sees_its_hit_rate(open_screen, manager, project, alice):
    texts = ["we walk home", "they walk there", "birds walk <b>slowly", "הם הולכים הביתה"]
    add_tagged_text(project, [dict.fromkeys(text.split(), 0.01) for text in texts])
    for token in project.tokens.filter(form="walk").order_by("pk")[:2]:
        alice.decide(token, VERB)
    project.blacklist.create(form="the", tag="GONE", note="Never a verb.")
    check_now(project)
    work("check")

    page = open_screen(manager, url("blacklist", project))
    expect(page.get_by_label("Or a pattern")).to_be_empty()
    page.get_by_label("Or a pattern").fill('<s> [] @[tag="NOUN"')
    click(page, "Preview")
    expect(page.get_by_role("alert")).to_contain_text("The query ends too soon")
    page.get_by_label("Or a pattern").fill('<s> [] [] @[tag="NOUN"]')
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="4 hits")).to_be_visible()
    shoot(page, "checks-preview")
    assert_accessible(page)
    click(page, "Accept “walk” as NOUN NN")
    expect(page.locator("#patterns")).to_contain_text("often been corrected to VERB VB")
    work("check")
    expect(page.get_by_text("Checked just now")).to_be_visible()
    shoot(page, "checks-blacklist")

    click(page, "Review findings", "link")
    expect(word(page)).to_have_text("walk")
    expect(page.locator("#reasons")).to_contain_text("often been corrected")
    page.keyboard.press("2")
    wait_until_saved(page)

    page.goto(page.url.partition("/projects/")[0] + url("checks", project))
    expect(page.get_by_role("row", name="Blacklist")).to_contain_text("100")
    click(page, "Switch off Numerals")
    expect(page.get_by_role("button", name="Switch on Numerals")).to_be_visible()
    shoot(page, "checks")
    assert_accessible(page)
