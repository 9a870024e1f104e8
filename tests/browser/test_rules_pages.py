"""Declaring a class and writing a rule, as a manager does."""

from playwright.sync_api import expect

from annotator.jobs.models import Job
from annotator.rules import proposals
from tests.annotator import ruling
from tests.annotator.ruling import ADP, AFTER_TO, VERB, cross, tag_again
from tests.browser.driving import assert_accessible, shoot
from tests.building import analysis, url, work


def look(page, name):
    shoot(page, f"rules-{name}")
    assert_accessible(page)


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def test_a_manager_closes_a_class_and_writes_a_rule(open_screen, manager, project, monkeypatch):
    monkeypatch.setattr(proposals, "LEAST_TOKENS", 10)
    text = ruling.build(project, monkeypatch, "they like to walk amid the trees", "to <b>שלום")
    cross(project)
    page = open_screen(manager, url("word-classes", project))
    shoot(page, "rules-classes")
    click(page, "ADP", "link")
    expect(page.get_by_role("heading", name="It objects to 1 token")).to_be_visible()
    click(page, "Save ADP and tag again")
    expect(page.get_by_role("status")).to_contain_text("Saved the class")
    tag_again()
    assert analysis(text["amid"])[0] == VERB
    shoot(page, "rules-class")
    click(page, "Add to class: amid")
    expect(page.get_by_role("status")).to_contain_text("Added “amid”")
    tag_again()
    assert analysis(text["amid"])[0] == ADP

    click(page, "Rules", "link")
    click(page, "Look for rules")
    work(Job.Kind.RULES)
    page.reload()
    expect(page.locator(".offer")).to_contain_text("Fixes 12, breaks 2.")
    look(page, "offered")
    click(page, "Dismiss for good")
    expect(page.locator("#offered")).to_contain_text("No further rule")
    page.get_by_label("Pattern").fill(AFTER_TO)
    page.get_by_label("Give it").fill("VERB")
    click(page, "Save and score")
    expect(page.locator(".figures dd")).to_have_text(["12", "2", "0", "2"])
    look(page, "rule")
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 420, "height": 760})
    shoot(page, "rules-rule-narrow")
    assert page.evaluate("document.documentElement.scrollWidth") <= 420
    click(page, "Switch on")
    expect(page.get_by_role("progressbar")).to_be_visible()
    tag_again()
    page.set_viewport_size({"width": 1280, "height": 760})
    shoot(page, "rules-list")
    page.goto(page.url.replace(url("rules", project), url("review", project)))
    expect(page.locator("#reasons")).to_contain_text("A rule chose this tag")
    shoot(page, "rules-review")
