"""The API's page, and the accessibility of a manager's pages."""

import pytest
from playwright.sync_api import expect

from tests.browser.driving import (
    assert_accessible,
    press,
    shoot,
)
from tests.building import (
    url,
)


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
