"""From a decision, through a blind second opinion and its ruling, to the manager's pages."""

from playwright.sync_api import expect

from corpora.models import Project
from tests.browser.driving import assert_accessible, press, shoot, wait_until_saved, word
from tests.browser.stored import saved
from tests.building import ADJ, NOUN, Screen, member, url


def cells(page, table, name):
    return page.locator(f"#{table} tr", has_text=name).first.locator("td")


def test_an_adjudicator_settles_a_disagreement_and_a_flag(
    open_screen, project, tokens, alice, bob, manager
):
    judy = Screen(project, member(project, "judy", "adjudicator"))
    managing = open_screen(manager, url("team", project))
    managing.get_by_label("of decisions").fill("100")
    managing.get_by_role("button", name="Save").click()
    expect(managing.get_by_role("status")).to_contain_text("Saved")

    first = open_screen(alice)
    expect(word(first)).to_have_text("b1")
    press(first, "Enter", "f")
    first.keyboard.type("A noun here?\n")
    expect(word(first)).to_have_text("a3")
    wait_until_saved(first)
    first.close()
    project.leases.all().delete()  # A tab that is closed may not get to say so.
    Project.objects.update(second_opinion_share=0)  # Or the flag's answer would be drawn too.

    second = open_screen(bob, "/")
    cells(second, "work", "Test").nth(3).get_by_role("link", name="1").click()
    expect(word(second)).to_have_text("b1")
    shoot(second, "second-opinion")
    press(second, "1")
    expect(second.locator("#empty")).to_be_visible()
    wait_until_saved(second)
    assert saved(second, tokens["b1"])[0] == NOUN

    managing.get_by_role("link", name="Dashboard").click()
    expect(managing.locator("#next li").first).to_have_text("Adjudicate 1 disagreement and 1 flag")

    project.leases.all().delete()  # And its last request may have been answered late.
    ruling = open_screen(judy)
    ruling.get_by_role("link", name="Adjudication 2").click()
    expect(ruling.locator("#item")).to_contain_text("disagree on the tag.")
    expect(word(ruling)).to_have_text("b1")
    shoot(ruling, "adjudication")
    press(ruling, "1")
    expect(ruling.locator("#item")).to_contain_text("Flagged by alice: A noun here?")
    shoot(ruling, "adjudication-flag")
    press(ruling, "Enter")
    assert (saved(ruling, tokens["b1"])[0], saved(ruling, tokens["a2"])[2]) == (ADJ, "DECIDED")
    expect(ruling.locator("#empty")).to_be_visible()

    managing.reload()
    expect(managing.locator("#next li")).to_have_text(["Review 1 doubtful word"])
    assert_accessible(managing)
    shoot(managing, "dashboard-small")
    managing.get_by_role("link", name="agree", exact=True).click()
    expect(cells(managing, "people", "alice").nth(7)).to_have_text("0.0%")
    expect(cells(managing, "people", "bob").nth(7)).to_have_text("100.0%")
    expect(cells(managing, "agreement-by-tag", "NOUN NN (1)").first).to_have_text("ADJ JJ")
    assert_accessible(managing)
    shoot(managing, "team-small")
