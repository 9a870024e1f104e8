"""Starting Chromium, and reading the review screen as a person would."""

import os
import shutil
from pathlib import Path

from axe_playwright_python.base import AXE_SCRIPT, AxeResults
from playwright.sync_api import expect

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# The shell is the same engine without the browser's windows, which are slow to open.
_NAMES = ["chromium-headless-shell", "chromium", "chromium-browser"]
CHROMIUM = next(filter(None, map(shutil.which, _NAMES)), None)
# Long enough for the first compilation and a training run on a busy machine.
JOB_MS = 180_000


def launch(playwright):
    return playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


def shoot(page, name):
    """Save a screenshot if SCREENSHOTS names a folder."""
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png", full_page=True, caret="initial")


def word(page):
    return page.locator("#item:visible #sentence [aria-current]")


def wait_until_saved(page):
    expect(page.locator("#saved")).to_have_text("✓ All saved", timeout=20_000)


def assert_accessible(page):
    """Run axe-core's default rules: WCAG A and AA, and its best practices."""
    if os.environ.get("TEST_DATABASE_URL"):  # The run on SQLite has checked the same page.
        return
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    # Without the rules that passed, whose details are slow to hand over.
    found = "axe.run({resultTypes: ['violations']}).then(({violations}) => ({violations}))"
    results = AxeResults(page.evaluate(found))
    assert not results.violations_count, results.generate_report()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


# In the page itself: on a busy machine, Playwright's routing now and then lets a request through.
_CUT_OFF = """{
  const real = fetch;
  window.fetch = async (...sent) => {
    const lost = `${sent[0]}`.includes("/tokens/") && sessionStorage.lost;
    const response = lost === "request" ? null : await real(...sent);
    if (lost) throw new TypeError();
    return response;
  };
}"""


def cut_off(page, lost="request"):
    """Lose each act's "request" or its "answer", also after a reload, until `reconnect`."""
    page.add_init_script(_CUT_OFF)
    page.evaluate(f"lost => {{ sessionStorage.lost = lost; {_CUT_OFF} }}", lost)


def reconnect(page):
    page.evaluate("sessionStorage.removeItem('lost')")
