from contextlib import closing

import pytest
from django.conf import settings
from playwright.sync_api import expect, sync_playwright

from tests.browser.driving import CHROMIUM, launch
from tests.building import url
from tests.support import wait_for
from tests.training_once import each_model_is_trained_once, trained_models  # noqa: F401

# Other tests may be training on every core meanwhile.
expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        pytest.skip("no chromium-headless-shell or chromium on PATH")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="session")
def application(live_server):
    return live_server.thread.httpd.get_app()


@pytest.fixture(autouse=True)
def requests_end_with_the_test(request):
    """A page's last request may arrive while the tables are emptied, and deadlock with that."""
    if "live_server" not in request.fixturenames:
        yield
        return
    application, running, over = request.getfixturevalue("application"), [], False

    def answer(environ, start_response):
        running.append(None)
        try:
            if over:
                start_response("503 Service Unavailable", [])
                return []
            with closing(application(environ, start_response)) as response:
                return list(response)
        finally:
            running.pop()

    request.getfixturevalue("live_server").thread.httpd.set_app(answer)
    yield
    over = True
    wait_for(lambda: not running)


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
