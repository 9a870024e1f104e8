"""The product as it ships: `tagsift serve` with its real workers, driven through Chromium."""

import re

from playwright.sync_api import expect

from tests.browser.driving import JOB_MS, shoot, wait_until_saved, word
from tests.support import SHARED, Server, needs_shared, run

PASSWORD = "correct horse staple"
# Enough to calibrate on. Most of this test's time goes into training on them.
GOLD_SENTENCES = 70
DUTCH = """\
De zwelpers fietsten gisteren naar de oude haven. Zij wisten dat het daar altijd waait.

Het schip dat er lag, werd door vier matrozen geschilderd. Eén van hen zong een lied over zijn dorp.
Niemand had verwacht dat de verf zo snel zou drogen. Daarna dronken ze koffie in het café.
"""


def go(page, *names):
    for level, name in zip(("Project", "Section"), names, strict=False):
        page.get_by_role("navigation", name=level).get_by_role("link", name=name).click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def upload(page, kind, files):
    page.get_by_role("radio", name=kind).check()
    page.get_by_label("Files").set_input_files(files)
    press(page, "Upload")
    expect(page.get_by_role("heading", name="1 file ready")).to_be_visible(timeout=JOB_MS)
    expect(page.get_by_role("progressbar")).to_have_count(0)


def start_project(page, server):
    page.goto(server.address)
    shoot(page, "setup")
    page.get_by_label("One-time code").fill(re.search(r"code=(\S+)", server.output)[1])
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    press(page, "Create the admin")
    shoot(page, "projects-empty")
    page.get_by_role("link", name="New project").click()
    page.get_by_label("Name").fill("Dutch")
    shoot(page, "new-project")
    press(page, "Create the project")


def invite_corrector(page, their_page):
    go(page, "People")
    page.get_by_label("Username").fill("corrector")
    press(page, "Invite a new person")
    shoot(page, "people")
    their_page.goto(page.locator(".notice.link").inner_text().split()[-1])
    shoot(their_page, "password")
    their_page.get_by_label("New password", exact=True).fill(PASSWORD)
    their_page.get_by_label("New password confirmation").fill(PASSWORD)
    press(their_page, "Save the password")
    shoot(their_page, "projects")
    their_page.get_by_role("link", name="Review").click()


def correct_by_keyboard(page):
    """Returns the form, lemma and tag of two corrections."""
    keys = page.keyboard
    expect(word(page)).to_be_visible()
    shoot(page, "review")
    picked = [word(page).inner_text()]
    second = page.locator("#options > li").nth(1)
    picked += [second.locator(".lemma").inner_text(), *second.locator(".tag").inner_text().split()]
    keys.press("2")
    typed = [word(page).inner_text(), "getypt-één", "ADV", "BW"]
    keys.type("/adv bw")
    expect(page.locator("#found ol")).to_have_attribute("data-query", "adv bw")
    shoot(page, "search")
    keys.press("Enter")
    keys.type(typed[1])
    keys.press("Enter")
    keys.press("Enter")
    wait_until_saved(page)
    return picked, typed


@needs_shared
def test_upload_tag_correct_retrain_check_export(tmp_path, new_home, new_page):
    gold, page, corrector = tmp_path / "train.conllu", new_page(), new_page()
    sentences = (SHARED / "data/nl/train.conllu").read_text().split("\n\n")
    gold.write_text("\n\n".join(sentences[:GOLD_SENTENCES]) + "\n\n")
    with Server(new_home(migrated=False)) as server:
        start_project(page, server)
        go(page, "Documents")
        upload(page, "Gold data", gold)
        press(page, "Import 1 file")
        expect(page.get_by_role("progressbar", name="Training")).to_be_visible(timeout=JOB_MS)
        shoot(page, "documents-working")
        files = {"haven.txt": DUTCH.encode("cp1252"), "kapot.conllu": b"1\tkapot\n"}
        upload(
            page,
            "Text to be tagged",
            [{"name": n, "mimeType": "text/plain", "buffer": b} for n, b in files.items()],
        )
        expect(page.get_by_text("Line 1: expected 10 columns, found 2")).to_be_visible()
        press(page, "Import 1 file")
        expect(page.get_by_text("The text is tagged")).to_be_visible(timeout=JOB_MS)
        shoot(page, "documents")

        go(page, "Tagger", "Threshold")
        page.get_by_label("% of words right").fill("99.5")
        expect(page.locator("#state")).to_have_text("A preview: not applied yet.")
        shoot(page, "threshold")
        press(page, "Apply")
        expect(page.get_by_text("The new threshold applies")).to_be_visible()

        invite_corrector(page, corrector)
        corrections = correct_by_keyboard(corrector)
        corrector.goto(server.address)

        go(page, "Tagger", "Models")
        press(page, "Retrain now")
        newest = page.locator("tr", has_text="In use").locator("td")
        expect(newest.first).to_have_text("2", timeout=JOB_MS)
        expect(newest.nth(5)).to_have_text("3")  # The decisions that it learned from.
        shoot(page, "models")

        go(page, "Quality", "Blacklist")
        page.get_by_label("Word").fill("dat")
        page.get_by_label("Tag", exact=True).fill("VG(onder)")
        page.get_by_label("Level").select_option("Suspect")
        press(page, "Add")
        expect(page.get_by_text("Checked just now")).to_be_visible(timeout=JOB_MS)
        shoot(page, "blacklist")
        page.get_by_role("link", name="Review findings").click()
        expect(page.locator("#reasons")).to_have_text("Suspect: “dat” as VG(onder).")
        shoot(page, "finding")
        findings = page.locator("[data-size=findings]")
        before = int(findings.inner_text())
        page.keyboard.press("Enter")
        expect(findings).to_have_text(str(before - 1))

        for name in ("Dashboard", "Tagset", "Settings", "Documents"):
            go(page, name)
            shoot(page, name.lower())
        page.get_by_role("link", name="Export…").click()
        with page.expect_download() as download:
            press(page, "Download")
        data = download.value.path().read_bytes()
        page.get_by_role("link", name="Accounts").click()
        shoot(page, "accounts")
        press(page, "Sign out")
        shoot(page, "login")
        assert run(server.home, "export", "Dutch").stdout == data

    assert data.startswith(gold.read_bytes())
    lines = [
        line.split("\t") for line in data.removeprefix(gold.read_bytes()).decode().splitlines()
    ]
    words = [[cell for cell in cells[1:6] if cell != "_"] for cells in lines]
    for correction in corrections:
        assert correction in words
    assert "Eén" in [cells[0] for cells in words if cells]
    assert "Traceback" not in server.output


def test_the_demo_keeps_decisions_through_a_kill(new_home, new_page):
    page, home = new_page(), new_home()
    with Server(home, "--demo") as server:
        page.goto(server.way_in)
        expect(word(page)).to_be_visible(timeout=JOB_MS)
        shoot(page, "demo")
        page.keyboard.type("ltyped-before\n")
        wait_until_saved(page)
        server.process.kill()
    page.keyboard.type("ltyped-during\n")
    expect(page.locator("#saved")).to_contain_text("1 not saved yet")
    with Server(home, "--demo", port=server.address.rpartition(":")[2]):
        wait_until_saved(page)
    export = run(home, "export", "Demo (model-labelled sample)").stdout.decode()
    lemmas = [line.split("\t")[2] for line in export.splitlines() if "\t" in line]
    assert lemmas.count("typed-before") == lemmas.count("typed-during") == 1
