"""A mini editor's day, from signing in to a flag that a full editor answers."""

from playwright.sync_api import expect

from tests.annotator.campaigning import add_gold, add_text, start
from tests.browser.driving import assert_accessible, press, shoot, wait_until_saved, word
from tests.building import ADJ, NOUN, VERB, analysis, member, url

# The key for "that" in each gold sentence.
KEYS = {"That fell": "2", "that cat": "1", "we that": "f"}


def practise(page):
    """The first answer is a wrong one."""
    page.get_by_role("link", name="Practise first").click()
    expect(page.get_by_role("button", name="Begin")).to_be_focused()
    press(page, "Enter")
    for number in (1, 2, 3):
        expect(page.get_by_text(f"Example {number} of 3")).to_be_visible()
        page.wait_for_load_state()
        key = KEYS[page.locator(".sentence").inner_text().strip()]
        press(page, key if number > 1 else "2" if key == "1" else "1")
        expect(page.locator("#verdict")).to_contain_text("✓ Right" if number > 1 else "✗ Not quite")
        if number == 1:
            shoot(page, "practice")
            assert_accessible(page)
        expect(page.locator("#verdict a")).to_be_focused()
        press(page, "Enter")
    expect(page.get_by_role("heading", name="You had 2 of 3 right")).to_be_visible()


def test_a_mini_editor_practises_decides_and_flags(
    live_server, new_page, open_screen, project, manager, alice
):
    add_text(project, ["that dog runs", "dogs That"], {"that": (NOUN, 0.05)})
    first, second = (project.tokens.get(form=form) for form in ("that", "That"))
    add_gold(project)
    campaign, mini = start(manager, project, word="that"), member(project, "mia", "mini")
    campaign.people.add(mini)
    mini.set_password("a long password")
    mini.save()

    page = new_page()
    page.goto(live_server.url + url("project", project))
    page.get_by_label("Username").fill("mia")
    page.get_by_label("Password").fill("a long password")
    press(page, "Enter")
    practise(page)

    page.get_by_role("link", name="Check words").click()
    expect(word(page)).to_have_text("that")
    expect(page.locator("#options .tag")).to_have_text(["ADJ JJ", "NOUN NN"])
    expect(page.get_by_role("option", selected=True)).to_contain_text("NOUN")
    expect(page.locator("#item")).not_to_contain_text("%")
    assert_accessible(page)
    shoot(page, "mini-editor")
    press(page, "1")
    expect(word(page)).to_have_text("That")
    page.keyboard.type("fa verb?\n")
    expect(page.get_by_role("heading", name="No words are left")).to_be_visible()
    assert (analysis(first)[0], analysis(second)[2]) == (ADJ, "MACHINE")

    full = open_screen(alice, url("review", project) + "?queue=flags")
    expect(full.locator("#reasons")).to_have_text("Flagged by mia: a verb?")
    full.keyboard.type("/vb\n")
    expect(full.get_by_label("Lemma")).to_be_focused()
    press(full, "Enter")
    expect(full.locator("[data-size=flags]")).to_have_text("0")
    wait_until_saved(full)
    assert analysis(second)[0] == VERB
    found = manager.get(url("campaign", project, campaign.pk))
    assert found.context["outcome"].errors == 2
    assert "2 of 3" in found.text
