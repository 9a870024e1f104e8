"""Changing the recipe, as an admin meets it. Jobs are run by the test."""

from datetime import timedelta

from django.utils import timezone
from playwright.sync_api import expect

from tests.browser.driving import assert_accessible, shoot
from tests.building import store, url, work
from tests.support import SAMPLE


def test_an_admin_changes_how_models_are_made(open_screen, project, admin):
    project.recipe = {"members": ["unigram"]}
    project.save()
    store(project, min(SAMPLE.glob("gold-*")).read_bytes(), gold=True)
    store(project, "We saw the zorbs near the river.", "a.txt")
    work()
    page = open_screen(admin, url("models", project))
    page.get_by_text("Change members").click()
    page.locator("[value=hmm]").check()
    page.get_by_role("radio", name="Meta-tagger").check()
    expect(page.get_by_label("No genre")).to_be_hidden()
    page.get_by_role("radio", name="Balanced").check()
    page.get_by_label("Words of untagged text").fill("")
    page.get_by_role("radio", name="Off").check()  # This hides the field that is wrong.
    page.get_by_role("button", name="Save and retrain").click()
    page.get_by_label("Words of untagged text").fill("1000")
    page.get_by_role("radio", name="Chosen genres").check()
    page.get_by_role("button", name="Save and retrain").click()
    expect(page.get_by_text("at least one genre")).to_be_visible()
    shoot(page, "models-recipe")
    page.get_by_label("No genre").fill("1")
    assert_accessible(page)
    page.get_by_role("button", name="Save and retrain").click()
    expect(page.locator("#recipe-now")).to_contain_text("made otherwise")
    work()
    expect(page.locator("#models")).to_contain_text("Self-training was not kept")
    expect(page.locator("#recipe-now")).not_to_contain_text("made otherwise")
    project.versions.update(created=timezone.now() - timedelta(minutes=15))  # A long cell.
    page.reload()
    assert page.locator("#models .scroll").evaluate("x => x.scrollWidth <= x.clientWidth")
    shoot(page, "models")
