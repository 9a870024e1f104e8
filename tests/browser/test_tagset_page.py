"""Loading a tagset and changing it, as a manager does."""

import pytest
from playwright.sync_api import expect

from annotator.jobs.models import Job
from tests.browser.driving import assert_accessible, shoot
from tests.building import ADJ, NOUN, analysis, conllu, store, tag, url, work


@pytest.fixture
def open_tagset(open_screen, project):
    return lambda person, **options: open_screen(person, url("tagset", project), **options)


def look(page, name):
    shoot(page, f"tagset-{name}")
    assert_accessible(page)


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def test_an_empty_project_gets_a_tagset(open_tagset, manager, project):
    page = open_tagset(manager)
    look(page, "empty")
    click(page, "Load or type a tagset", "link")
    look(page, "load")
    table = 'Tag;Description;Guideline\nN;noun;"First line.\nSecond line."\nV;فعل;\n'
    file = {"name": "tags.csv", "mimeType": "text/csv", "buffer": table.encode()}
    page.get_by_label("A file").set_input_files(file)
    click(page, "Preview")
    look(page, "load-preview")
    click(page, "Load")
    click(page, "Load tags", "link")
    page.get_by_label("Or type or paste").fill("A adjective\nP")
    click(page, "Preview")
    click(page, "Load")
    page.get_by_label("Description of P").fill("particle")
    page.keyboard.press("Tab")
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    assert sorted(project.tags.values_list("value", "description", "guideline")) == [
        ("\tA\t", "adjective", ""),
        ("\tN\t", "noun", "First line.\nSecond line."),
        ("\tP\t", "particle", ""),
        ("\tV\t", "فعل", ""),
    ]
    with page.expect_download() as download:
        click(page, "xlsx", "link")
    assert download.value.suggested_filename == "Test tagset.xlsx"


def test_a_manager_splits_and_merges(open_tagset, manager, project, tokens):
    store(project, conllu("milk/milk/NOUN/NN red/red/ADJ/JJ"), "gold.conllu", gold=True)
    project.blacklist.create(form="the", tag="NN")
    page = open_tagset(manager)
    click(page, "NOUN NN", "link")
    look(page, "tag")
    click(page, "Split", "link")
    page.get_by_label("XPOS of choice 1").fill("NM")
    page.get_by_label("XPOS of choice 2").fill("NC")
    click(page, "Preview")
    expect(page.get_by_text("Choose NOUN NM or NOUN NC")).to_be_visible()
    look(page, "split")
    click(page, "Split")
    expect(page.get_by_role("progressbar", name="Changing the tagset")).to_be_visible()
    look(page, "working")
    work(Job.Kind.TAGSET)
    expect(page.get_by_role("progressbar")).to_be_hidden()

    click(page, "ADJ JJ", "link")
    click(page, "Merge", "link")
    page.get_by_label("Merge it into").select_option(label="VERB VB")
    click(page, "Preview")
    look(page, "merge")
    click(page, "Merge")
    expect(page.locator("#log")).to_contain_text("Merged ADJ JJ into VERB VB")
    work(Job.Kind.TAGSET)
    assert analysis(project.tokens.get(form="red"))[0] == "VERB\tVB\t"
    click(page, "1", "link")
    expect(page.get_by_role("main")).to_contain_text("red")


def test_a_corrector_reads_in_a_narrow_dark_window(open_tagset, alice, project, tokens):
    project.tags.filter(value=NOUN).update(guideline="Not <b>names</b>.\nAlso gerunds.")
    page = open_tagset(alice, color_scheme="dark", viewport={"width": 390, "height": 700})
    expect(page.locator(f"#count-{tag(project, NOUN).pk}")).to_have_text("6")
    expect(page.locator(f"#count-{tag(project, ADJ).pk}")).to_have_text("0")
    expect(page.get_by_role("textbox")).to_have_count(0)
    look(page, "corrector")
    click(page, "NOUN NN", "link")
    expect(page.get_by_text("Not <b>names</b>.")).to_be_visible()
    expect(page.get_by_role("link", name="Rename")).to_have_count(0)
    look(page, "corrector-tag")
