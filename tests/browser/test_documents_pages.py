"""Uploading with a preview, managing documents and exporting. The tests do the workers' jobs."""

import pytest
from playwright.sync_api import expect

from annotator.documents.actions import set_metadata
from annotator.jobs.models import Job
from corpora.models import Upload
from tests.browser.driving import assert_accessible, shoot
from tests.building import NOUN, VERB, conllu, store, tag, url, work

TSV = "word\tpos\tlemma\tnote\nDogs\tNN\tdog\tsic\nbark\tVBP\tbark\t\n.\t.\t.\t\n"


@pytest.fixture
def open_list(open_screen, manager, project):
    return lambda **options: open_screen(manager, url("documents", project), **options)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def judge(page, name):
    shoot(page, name)
    assert_accessible(page)


def upload(page, kind, files):
    page.get_by_role("radio", name=kind).check()
    page.get_by_label("Files", exact=True).set_input_files(
        [{"name": n, "mimeType": "text/plain", "buffer": t.encode()} for n, t in files.items()]
    )
    press(page, "Upload")
    expect(page.get_by_role("progressbar", name="Reading files")).to_be_visible(timeout=20_000)
    work(Job.Kind.READ)


def test_files_are_previewed_set_right_and_imported(open_list, project):
    for value in (NOUN, VERB):
        tag(project, value)
    page = open_list()
    page.get_by_text("Add genre, source").click()
    page.get_by_label("Value of genre").fill("fable")
    press(page, "Add a key")
    page.keyboard.type("year")
    page.keyboard.press("Tab")
    page.keyboard.type("1668")
    judge(page, "documents-empty")
    files = {"dogs.tsv": TSV, "twin.tsv": TSV, "bad.conllu": "1\tbroken\n"}
    upload(page, "Gold data", files | {"שלום.txt": "שלום עולם. מה שלומך?"})
    expect(page.get_by_role("heading", name="1 file ready, 3 words; 3 need a look")).to_be_visible()
    judge(page, "previews")

    follow(page, "Check שלום.txt")
    expect(page.get_by_role("alert")).to_contain_text("cannot be gold")
    page.get_by_label("Kind").select_option("Text to be tagged")
    expect(page.get_by_role("heading", name="6 words in 2 sentences")).to_be_visible()
    expect(page.get_by_label("Kind")).to_be_focused()
    judge(page, "preview-text")
    follow(page, "Preview of all files")
    follow(page, "Check dogs.tsv")
    expect(page.get_by_role("row", name="bark VBP bark")).to_be_visible()
    judge(page, "preview-columns")

    follow(page, "Choose for each")
    page.get_by_label("Replace VBP by").fill("VERB VB")
    judge(page, "preview-tags")
    press(page, "Save")
    press(page, "Drop the other 2")
    press(page, "Import 2 files")
    expect(page.get_by_role("progressbar", name="Importing")).to_have_count(2)
    work(Job.Kind.IMPORT)
    expect(page.get_by_role("row", name="dogs.tsv")).to_contain_text("year: 1668")
    expect(page.get_by_text("Importing")).to_have_count(0)
    assert project.tokens.get(form="bark").tag.value == VERB
    assert project.documents.first().metadata == {"genre": "fable", "year": "1668"}


def test_a_large_file_is_read_again_only_when_asked(open_list, project, monkeypatch):
    monkeypatch.setattr("annotator.documents.previews.MOST_BYTES_AT_ONCE", 1)
    page = open_list()
    upload(page, "Another tagger", {"dogs.tsv": TSV})
    follow(page, "Check dogs.tsv")
    page.get_by_label("Column 3").select_option("Something else, which is kept")
    expect(page.get_by_role("button", name="Import this file")).to_be_disabled()
    press(page, "Read it again")
    expect(page.get_by_role("progressbar", name="Reading files")).to_be_visible()
    work(Job.Kind.READ)
    expect(page.get_by_text("3 with a tag, 0 with a lemma, 0 with a score")).to_be_visible()


def test_hundreds_of_files_upload_at_once(open_list, project):
    page = open_list()
    upload(page, "Text to be tagged", {f"{i}.conllu": conllu(f"w{i}") for i in range(210)})
    press(page, "Import 210 files")
    expect(page.get_by_text("205 more waiting.")).to_be_visible(timeout=20_000)
    assert project.uploads.filter(state=Upload.State.IMPORTING).count() == 210


def test_documents_are_described_assigned_found_and_deleted(
    open_list, open_screen, project, tokens, alice
):
    letters = "".join(f"# newdoc id = Letter {i}\n{conllu(f'w{i}/w/NOUN/NN')}" for i in (1, 2, 3))
    store(project, letters, "letters.conllu", gold=True)
    set_metadata(project, [d.pk for d in project.documents.all()], {"source": "Town archive"})
    alice.decide(tokens["a2"])
    page = open_list()
    for name in ("Letter 2", "Letter 3"):
        page.get_by_label(f"Tick {name}").check()
    with page.expect_response(lambda response: "hx-request" in response.request.headers):
        judge(page, "documents-list")  # A job is waiting, so the page is renewed meanwhile.
    page.get_by_label("Key to set").fill("genre")
    page.get_by_label("Value to set").fill("letter")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Changed genre in 2 documents.")).to_be_visible()
    page.get_by_label("Name or metadata").fill("genre=letter")
    press(page, "Search")
    expect(page.get_by_text("2 found")).to_be_visible()
    page.get_by_label("Tick this page").check()
    page.get_by_label("Person to assign").select_option("alice")
    press(page, "Assign")
    expect(page.get_by_text("Assigned 2 documents to alice.")).to_be_visible()

    narrow = {"viewport": {"width": 420, "height": 760}, "color_scheme": "dark"}
    theirs = open_screen(alice, url("documents", project), **narrow)
    expect(theirs.locator("tbody tr").first).to_contain_text("Letter 2")
    judge(theirs, "documents-corrector")
    shoot(open_list(**narrow), "documents-narrow")

    follow(page, "Edit Letter 3")
    page.get_by_label("Value of genre").fill("postcard")
    judge(page, "document-details")
    press(page, "Save")
    expect(page.get_by_text("1 found")).to_be_visible()

    follow(page, "2 files")
    judge(page, "files")
    follow(page, "Delete file.conllu")
    expect(page.get_by_text("1 decision: 1 by alice")).to_be_visible()
    judge(page, "delete")
    press(page, "Delete 1 document")
    expect(page.get_by_role("progressbar", name="Deleting")).to_be_visible()
    work(Job.Kind.DELETE)
    assert not project.decisions.exists()


def test_an_export_says_what_it_drops(open_list, project):
    store(project, TSV, "dogs.tsv", gold=True)
    page = open_list()
    follow(page, "Export…")
    expect(page.locator("#outcome")).to_have_text("dogs.tsv. Nothing is dropped.")
    page.get_by_label("Format").select_option("conllu")
    page.get_by_label("state").check()
    expect(page.locator("#outcome:visible")).to_contain_text("note")
    judge(page, "export")
    with page.expect_download() as download:
        press(page, "Download")
    assert download.value.suggested_filename == "dogs.conllu"
    assert "1\tDogs\tdog\t_\tNN\t_\t_\t_\t_\tState=" in download.value.path().read_text()
