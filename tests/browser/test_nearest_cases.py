"""Similar cases beside the review card."""

from playwright.sync_api import expect

from tests.browser.driving import assert_accessible, press, shoot
from tests.remembering import add_remembered_text


def test_similar_cases_open_on_a_key_and_stay_open_for_the_next_word(open_screen, project, alice):
    add_remembered_text(project)
    page = open_screen(alice)
    button = page.get_by_role("button", name="Similar cases")
    cases = page.locator("h2:has(button) + .precedents")
    expect(button).to_have_attribute("aria-expanded", "false")
    press(page, "p")
    expect(cases).to_contain_text("she is walking hereVERB VB walk")
    expect(cases).to_contain_text("the <b>ring is")
    shoot(page, "review-similar-cases")
    assert_accessible(page)
    press(page, "ArrowLeft")
    expect(cases.locator("b").first).to_have_text("is")
    button.click()
    expect(cases).to_have_count(0)
