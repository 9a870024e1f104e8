"""A manager makes a release."""

import json

import pytest
from playwright.sync_api import expect

from annotator.jobs.models import Job
from tests.auditing import files_in
from tests.browser.driving import assert_accessible, press, shoot, wait_until_saved, word
from tests.building import NOUN, analysis, url, work

pytestmark = pytest.mark.django_db(transaction=True)


def choose(page, form, tag):
    expect(word(page)).to_have_text(form)
    options = page.locator("#options > *").all_inner_texts()
    press(page, str(1 + next(i for i, text in enumerate(options) if tag in text)))


def test_a_manager_makes_a_release(project, tokens, manager, open_screen):
    page = open_screen(manager, url("releases", project))
    page.get_by_label("Precision").fill("0")
    expect(page.locator("#plan")).to_contain_text("greater than or equal to 0.05")
    page.get_by_label("Precision").fill("2")
    expect(page.locator("#plan")).to_contain_text("the whole corpus")
    shoot(page, "releases-start")
    page.get_by_role("button", name="Freeze and draw the sample").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    work(Job.Kind.FREEZE)

    page.get_by_role("link", name="Judge words").click()
    expect(word(page)).to_have_text("a1")
    expect(page.locator("#options [aria-selected=true]")).to_have_count(0)
    choose(page, "a1", "JJ")
    wait_until_saved(page)
    with page.expect_response("**/items/"):  # Its answer no longer asks for a1.
        page.evaluate("document.dispatchEvent(new Event('more-work'))")
    press(page, "u")
    for form in tokens:
        choose(page, form, "JJ" if form == "a2" else "NN")
    wait_until_saved(page)
    page.get_by_role("link", name="Releases").click()
    expect(page.locator("#running")).to_contain_text("5 of 6")
    expect(page.get_by_role("button", name="see the report")).to_have_count(0)
    page.get_by_role("link", name="Rule on disagreements").click()
    choose(page, "a2", "JJ")
    wait_until_saved(page)

    page.get_by_role("link", name="Releases").click()
    page.get_by_role("button", name="see the report").click()
    expect(page.locator(".figures .card").first).to_contain_text("16.7%")
    assert_accessible(page)
    page.locator("#confusions").get_by_role("button", name="Start a campaign").click()
    expect(page.locator("h1")).to_contain_text("ADJ")
    assert project.campaigns.count() == 1
    page.go_back()

    page.get_by_label("Name").fill("1.0")
    page.get_by_role("button", name="Release", exact=True).click()
    expect(page.locator("h1")).to_contain_text("Being released")
    work(Job.Kind.RELEASE)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the archive").click()
    expect(page.locator(".statement")).to_contain_text("Tag wrong: 16.7% (1 of 6)")
    shoot(page, "releases-release")
    files = files_in(download.value.path().read_bytes())
    assert json.loads(files["statement.json"])["error_rates"]["all"]["tag"]["wrong"] == 1
    assert b"JJ" not in files["corpus/file.conllu"]
    assert analysis(tokens["a2"])[0] != NOUN
