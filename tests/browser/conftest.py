import os

import pytest
from django.conf import settings
from playwright.sync_api import expect, sync_playwright

from tests.browser.driving import CHROMIUM, launch
from tests.building import url

# Other tests may be training on every core meanwhile.
expect.set_options(timeout=20_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI, a browser test that is skipped for any reason has failed."""
    report = yield
    if report.skipped and os.environ.get("REQUIRE_BROWSER_TESTS"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("no chromium on PATH")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def new_page(browser):
    """Opens a page in a browser profile of its own. A script or policy error fails the test."""
    contexts, errors = [], []

    def new_page(**options):
        contexts.append(
            browser.new_context(**{"viewport": {"width": 1280, "height": 760}} | options)
        )
        page = contexts[-1].new_page()
        page.on("pageerror", errors.append)
        page.on("console", lambda m: "Content Security Policy" in m.text and errors.append(m.text))
        return page

    yield new_page
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def open_screen(live_server, new_page, project):
    def open_screen(screen, address=None, **options):
        page = new_page(**options)
        name = settings.SESSION_COOKIE_NAME
        cookie = {
            "name": name,
            "value": getattr(screen, "client", screen).cookies[name].value,
            "url": live_server.url,
        }
        page.context.add_cookies([cookie])
        page.goto(live_server.url + (address or url("review", project)))
        return page

    return open_screen
