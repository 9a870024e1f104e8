"""A tool's report, from its upload to the corrector who answers it."""

from playwright.sync_api import expect

from tests.browser.driving import assert_accessible, press, shoot, wait_until_saved, word
from tests.building import url, work

REPORT = "document,sentence,word_id,form,message,suggestion\n" + (
    "file.conllu,1,1,a1,No finite verb in this clause,VERB\n"
    "file.conllu,2,1,b2,A noun phrase without a head,\n"
)


def test_a_report_is_uploaded_answered_and_withdrawn(open_screen, project, tokens, manager):
    page = open_screen(manager, url("reports", project))
    shoot(page, "reports-empty")
    file = {"name": "chunker.csv", "mimeType": "text/csv", "buffer": REPORT.encode()}
    page.get_by_label("Complaints", exact=True).set_input_files(file)
    page.get_by_role("button", name="Upload").click()
    expect(page.locator("#unplaced")).to_contain_text("Word 1 is “b1”, not “b2”.")
    work("check")
    expect(page.get_by_role("link", name="Review findings")).to_be_visible()
    assert_accessible(page)
    shoot(page, "report")
    page.get_by_role("link", name="Review findings").click()
    expect(word(page)).to_have_text("a1")
    expect(page.locator("#item")).to_contain_text("chunker.csv: No finite verb in this clause")
    shoot(page, "report-finding")
    press(page, "3")
    wait_until_saved(page)
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 420, "height": 760})
    page.goto(page.url.partition("review/")[0] + "reports/")
    expect(page.locator("#reports")).to_contain_text("100")
    assert_accessible(page)
    shoot(page, "reports-narrow")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Withdraw chunker.csv").click()
    expect(page.locator("#reports")).to_contain_text("None yet")
