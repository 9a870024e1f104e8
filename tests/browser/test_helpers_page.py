"""The page of helper taggers. Jobs are run by the test."""

from playwright.sync_api import expect

from annotator.jobs.models import Job
from tests.browser.driving import assert_accessible, shoot
from tests.building import conllu, store, url, work


def test_an_output_is_uploaded_measured_and_removed(open_screen, project, manager):
    store(project, conllu("cats sleep", "dogs eat"))
    page = open_screen(manager, url("helpers", project))
    page.get_by_label("Tagger", exact=True).fill("<b>TreeTagger")
    file = {
        "name": "a.tt",
        "mimeType": "text/plain",
        "buffer": b"cats\tNNS\tcat\nsleep\tVB\tsleep\n",
    }
    page.get_by_label("Files", exact=True).set_input_files(file)
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    work(Job.Kind.HELP)
    page.reload()
    row = page.locator("#helpers tr", has_text="<b>TreeTagger")
    expect(row).to_contain_text("50")
    row.locator("summary").click()
    assert_accessible(page)
    shoot(page, "helpers")
    row.get_by_role("button", name="Remove and retrain").click()
    expect(page.locator("#helpers")).to_contain_text("No helpers yet")
