"""Times the workbench in Chromium, on a million words with `tagsift serve` and its workers."""

import re
import time
from statistics import median, quantiles
from urllib.parse import urlencode

from playwright.sync_api import expect, sync_playwright

from tests.benchmarks import searching
from tests.browser.driving import launch, wait_until_saved
from tests.support import SHARED, Server, run

DELAY_MS = 150
KEYS = 300
# Quicker than anyone reads a sentence.
KEY_SECONDS = 0.25
LOADS = 7
DOCUMENT_WORDS = 100_000
PASSWORD = "correct horse staple"
# From the key's own time stamp until the frame that shows another word has been painted.
STOPWATCH = """() => {
  const shown = () => document.querySelector("#desk [data-token][aria-current]:not(td)");
  const visible = () => !document.getElementById("item").hidden && shown()?.dataset.token;
  window.times = [];
  addEventListener("keydown", ({ timeStamp }) => {
    const before = visible();
    const look = () => {
      if (!visible() || visible() === before) requestAnimationFrame(look);
      else setTimeout(() => times.push(performance.now() - timeStamp));
    };
    requestAnimationFrame(look);
  }, true);
}"""
# Module scripts draw the rows before this event.
DRAWN = "() => performance.getEntriesByType('navigation')[0].domContentLoadedEventEnd"


def p95(times):
    return quantiles(times, n=20, method="inclusive")[-1]


def _add_long_document(home):
    sentences = (SHARED / "data/en/train.conllu").read_text().split("\n\n")
    lines, words = [], 0
    while words < DOCUMENT_WORDS:
        rows = [row for row in sentences.pop().splitlines() if not row.startswith("#")]
        lines, words = [*lines, *rows, ""], words + sum(bool(re.match(r"\d+\t", r)) for r in rows)
    path = home.parent / "long.conllu"
    path.write_text("\n".join(lines))
    run(home, "import", "p", path)


def _sign_in(page, server):
    page.goto(server.way_in)
    page.get_by_label("Username").fill("admin")
    for field in page.locator("input[type=password]").all():
        field.fill(PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_url(f"{server.address}/")


def _load(page, address):
    page.goto(address)
    return page.evaluate(DRAWN)


def _pages(page, project, report):
    slowest = []
    for name, (query, order) in searching.QUERIES.items():
        address = f"{project}search/?{urlencode({'q': query, 'order': order})}"
        times = [_load(page, address) for _ in range(LOADS)]
        assert page.locator("#rows tr").count(), query
        report.note(f"search for {name}, rows drawn, median (ms)", median(times), ".0f")
        slowest += times
    report.check("first page of a search, p95 (ms)", p95(slowest), ".0f", most=300)
    report.note("first page of a search, slowest (ms)", max(slowest), ".0f")
    for name in ("words/", "words/word/?form=the", "words/concordance/?form=that"):
        times = [_load(page, project + name) for _ in range(LOADS)]
        report.note(f"{name}, median (ms)", median(times), ".0f")


def _saving(page, *keys):
    """Milliseconds from the last key until the server has answered."""
    for key in keys[:-1]:
        page.keyboard.press(key)
    with page.expect_response("**/tokens/**") as answer:
        page.keyboard.press(keys[-1])
    assert answer.value.ok
    answer.value.finished()
    wait_until_saved(page)
    return answer.value.request.timing["responseEnd"]


def _keys(page, name, report):
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    unlimited = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.emulateNetworkConditions", unlimited | {"latency": DELAY_MS})
    expect(page.locator("#item")).to_be_visible()
    page.evaluate(STOPWATCH)
    for _ in range(KEYS):
        page.keyboard.press("Enter")
        time.sleep(KEY_SECONDS)
    wait_until_saved(page)
    times = page.evaluate("times")
    assert len(times) == KEYS
    report.check(f"key to next token drawn, {name}, p95 (ms)", p95(times), ".0f", most=50)
    network.send("Network.emulateNetworkConditions", unlimited | {"latency": 0})


def _document(page, project, report):
    page.goto(f"{project}documents/?q=long.conllu")
    address = page.get_by_role("link", name="long.conllu").first.evaluate("link => link.href")
    times = [_load(page, f"{address}?page={10 * n + 1}") for n in range(LOADS)]
    report.note("a page of a 100,000-word document, median (ms)", median(times), ".0f")
    report.note("checking a sentence there, saved (ms)", _saving(page, "k"), ".0f")
    page.keyboard.press("e")
    page.get_by_role("button", name="after it").focus()
    report.note("joining two words there, saved (ms)", _saving(page, "Enter"), ".0f")
    page.goto(f"{address}?page=90")
    _keys(page, "in that document", report)


def measure(home, report):
    _add_long_document(home)
    with Server(home) as server, sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport={"width": 1280, "height": 760})
        project = f"{server.address}/projects/1/"
        _sign_in(page, server)
        time.sleep(20)  # The workers are loading their compiled code.
        _pages(page, project, report)
        report.note("a batch of 50, saved (ms)", _saving(page, "Enter"), ".0f")
        report.note("its undo, saved (ms)", _saving(page, "u"), ".0f")
        page.goto(f"{project}review/")
        _keys(page, "review", report)
        _document(page, project, report)
