"""The ways to start, and the lexicon, as a manager meets them. Jobs are run by the test."""

from django.core.files.base import ContentFile
from playwright.sync_api import expect

from annotator.documents.actions import upload_file
from annotator.tasks import tick
from corpora.models import Project
from corpora.projects import create_project
from tests.browser.driving import assert_accessible, press, shoot, wait_until_saved, word
from tests.building import NOUN, VERB, conllu, store, tag, url, work
from tests.treebank_server import archive, serving

GOLD = conllu("cats/cat/NOUN/NN sleep/sleep/VERB/VB", "dogs/dog/NOUN/NN eat/eat/VERB/VB")


def test_a_treebank_is_downloaded_by_name(open_screen, project, manager, monkeypatch):
    page = open_screen(manager, url("start", project))
    assert_accessible(page)
    shoot(page, "start")
    page.get_by_label("Treebank").fill("Dutch")
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("a hyphen and a code")
    page.get_by_label("Treebank").fill("Dutch-Alpino")
    press(page, "Enter")
    expect(page.get_by_role("progressbar", name="Downloading a treebank")).to_be_visible()
    with serving(monkeypatch) as server:
        server.answers["UD_Dutch-Alpino"] = archive("UD", {"nl-ud-train.conllu": GOLD})
        work()
    expect(page.locator(".steps .done")).to_contain_text(["CC BY-SA 4.0", "learned from 4 words"])
    assert_accessible(page)
    shoot(page, "start-treebank")


def test_another_projects_model_tags_the_text(open_screen, project, manager):
    source = create_project(Project(name="Newspapers"))
    source.memberships.create(user=manager.user, role="manager")
    store(source, GOLD, gold=True)
    store(project, "dogs sleep", "a.txt")
    work()
    narrow = {"viewport": {"width": 420, "height": 800}, "color_scheme": "dark"}
    page = open_screen(manager, url("start", project), **narrow)
    page.get_by_role("button", name="Use its model").click()
    expect(page.get_by_role("progressbar", name="Copying a model")).to_be_visible()
    work()
    expect(page.locator(".steps")).to_contain_text("The model of Newspapers is taken over")
    assert_accessible(page)
    shoot(page, "start-borrowed")
    page.get_by_role("link", name="Review the 2 doubtful words").click()
    expect(word(page)).to_have_text("dogs")


def test_tagging_by_hand_leads_to_a_first_model(open_screen, project, manager, alice):
    tag(project, NOUN)
    store(project, conllu(*["cats " * 7] * 8))
    for token in project.tokens.order_by("pk")[:49]:
        alice.decide(token, queue="hand")
    page = open_screen(manager, url("start", project))
    shoot(page, "start-by-hand")
    page.get_by_role("link", name="Tag 50 words by hand").click()
    expect(word(page)).to_have_text("cats")
    press(page, "1")
    wait_until_saved(page)
    tick()
    work()
    expect(page.get_by_role("link", name="Go on with its suggestions")).to_be_visible()
    shoot(page, "first-model-ready")
    page.get_by_role("link", name="Tagger", exact=True).click()
    page.get_by_role("link", name="Start", exact=True).click()
    expect(page.locator(".steps")).to_contain_text("A model has learned from 50 words")


def test_another_taggers_output_is_reviewed_by_its_scores(open_screen, project, manager):
    rows = [("De", "de", "LID(bep)", "0.999000"), ("was", "zijn", "WW(pv)", "0.600000")]
    frog = "".join(
        f"{i}\t{x}\t{lemma}\t\t{tag}\t{score}" + "\t" * 8 + "\n"
        for i, (x, lemma, tag, score) in enumerate(rows, 1)
    )
    upload_file(project, "frog.tsv", ContentFile(frog.encode()), gold=False, keeps_tags=True)
    work()
    page = open_screen(manager, url("start", project))
    expect(page.get_by_role("row").nth(1)).to_contain_text("The other tagger")
    assert_accessible(page)
    shoot(page, "start-outside")
    page.get_by_role("link", name="Review 50 words").click()
    expect(page.locator("[data-size=review]")).to_have_text("2")


SET_TO_FORM_ONCE_REDRAWN = """({ name }) => new MutationObserver((_, observer) => {
  observer.disconnect();
  window.said = document.querySelector("#preview [role=alert]").textContent;
  const select = document.getElementById("preview").elements[name];
  select.value = "form";
  select.dispatchEvent(new Event("change", { bubbles: true }));
}).observe(document.getElementById("preview").parentNode, { childList: true })"""


def test_a_lexicon_is_previewed_loaded_searched_and_removed(open_screen, project, manager):
    tag(project, NOUN), tag(project, VERB)
    page = open_screen(manager, url("lexicon", project))
    content = "goose\tgeese\tNN\ngo\twent\tVB\noften\toften\tRB\nספר\tספרים\tNN\n".encode()
    file = {"name": "words.tsv", "mimeType": "text/plain", "buffer": content}
    page.get_by_label("Word list").set_input_files(file)
    page.get_by_role("button", name="Upload and preview").click()
    page.get_by_label("Column 2").evaluate(SET_TO_FORM_ONCE_REDRAWN)
    page.get_by_label("Column 1").select_option("lemma")
    page.wait_for_function("() => window.said?.includes('two columns are set to Lemma')")
    expect(page.get_by_role("row").nth(1)).to_have_text("geeseNNgoose")
    expect(page.locator(".lexicon-unknown")).to_have_text("RB × 1")
    assert_accessible(page)
    shoot(page, "lexicon-preview")
    page.get_by_role("button", name="Load into the lexicon").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    work()
    expect(page.get_by_role("heading", name="3 entries")).to_be_visible()
    assert_accessible(page)
    shoot(page, "lexicon")

    page.get_by_label("Start of a form").fill("ge")
    press(page, "Enter")
    expect(page.get_by_role("heading", name="1 entry found")).to_be_visible()
    page.get_by_text("Remove all that were found").click()
    page.get_by_role("button", name="Yes, remove").click()
    expect(page.get_by_role("heading", name="2 entries")).to_be_visible()
