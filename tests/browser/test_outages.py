"""Decisions that wait in the browser, and the page of backups."""

from django.urls import reverse
from playwright.sync_api import expect

from annotator.backups import keeping, schedule
from annotator.backups.archive import is_backup
from annotator.backups.models import Backup
from tests.browser.driving import assert_accessible, press, shoot, wait_until_saved, word


def answer_with(page, status):
    """As a proxy does while the server is down."""
    script = "status => { window.fetch = async () => new Response('<h1>Sorry</h1>', { status }) }"
    page.evaluate(script, status)


def test_decisions_outlast_no_network_another_login_and_a_proxys_errors(
    open_screen, project, tokens, alice, bob, settings
):
    def sign_in(screen):
        name = settings.SESSION_COOKIE_NAME
        cookie = {"name": name, "value": screen.client.cookies[name].value}
        page.context.add_cookies([cookie | {"url": page.url.split("/projects/")[0]}])

    page = open_screen(alice)
    page.on("dialog", lambda dialog: dialog.accept())
    expect(word(page)).to_have_text("b1")
    page.context.set_offline(True)
    press(page, "2")
    expect(page.locator("#saved")).to_contain_text("1 not saved yet")
    sign_in(bob)
    page.context.set_offline(False)
    expect(page.locator("#signed-out")).to_be_visible()
    assert not project.decisions.exists()
    sign_in(alice)
    wait_until_saved(page)

    answer_with(page, 502)
    press(page, "2")
    expect(page.locator("#saved")).to_contain_text("1 not saved yet")
    answer_with(page, 404)
    expect(page.locator("#problems")).to_contain_text("Reload to try again")
    page.reload()
    expect(word(page)).to_have_text("a3")
    wait_until_saved(page)
    made = project.decisions.order_by("pk").values_list("token__form", "person__username")
    assert list(made) == [("b1", "alice"), ("a2", "alice")]


def test_an_admin_sees_a_failure_makes_a_backup_and_downloads_it(open_screen, tokens, admin):
    schedule.fail(Backup.objects.create(scheduled=True).pk, "the disk is too full for a backup")
    page = open_screen(admin, reverse("projects"))
    page.get_by_role("link", name="See the backups").click()
    expect(page.get_by_role("alert")).to_contain_text("too full")
    shoot(page, "backups-failed")
    page.get_by_role("button", name="Back up now").click()
    expect(page.get_by_role("status")).to_contain_text("about to start")
    keeping.make(Backup.objects.get(state=Backup.State.WAITING))
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert is_backup(download.value.path())
    shoot(page, "backups")
    assert_accessible(page)
