from playwright.sync_api import expect

from annotator.jobs.models import Job
from tests.browser.driving import assert_accessible, shoot
from tests.building import store, url, work
from tests.support import SAMPLE


def test_a_run_is_started_shows_its_results_by_itself_and_is_deleted(project, manager, open_screen):
    for path in sorted(SAMPLE.glob("gold-*"))[:2]:
        store(project, path.read_bytes(), path.name, gold=True)
    page = open_screen(manager, url("laboratory", project), viewport={"width": 400, "height": 800})
    page.get_by_role("link", name="Corpus statistics").click()
    page.get_by_label("As tags").select_option("Parts of speech")
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    work(Job.Kind.LAB)
    expect(page.locator("#spread .series path")).to_have_count(2)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    shoot(page, "laboratory-run")
    assert_accessible(page)
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("Nothing has been run yet")).to_be_visible()
