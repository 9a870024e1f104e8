"""The list of documents, their metadata, and whom they are assigned to."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.documents import views
from annotator.documents.actions import assign, set_metadata
from corpora.models import Project
from corpora.projects import create_project
from tests.building import NOUN, conllu, member, store, tag, url


def add(project, *names):
    text = "".join(f"# newdoc id = {name}\n{conllu(name.replace('/', ''))}" for name in names)
    store(project, text, "all.conllu")
    return {document.name: document.pk for document in project.documents.all()}


@pytest.fixture
def documents(project):
    return add(project, "Één", "two", "three")


def listed(client, project, **query):
    page = client.get(url("documents", project), query).text
    return re.findall(r'class="name"><a [^>]*><bdi>(.*?)</bdi>', page)


def metadata(project):
    return dict(project.documents.values_list("name", "metadata"))


def test_search_by_name_metadata_and_assignee(project, documents, manager, alice):
    set_metadata(project, [documents["two"], documents["three"]], {"genre": "Letter"})
    set_metadata(project, [documents["Één"]], {"source": "letter box"})
    assign(project, [documents["three"]], alice.user)
    assert listed(manager, project, q="ÉÉN") == ["Één"]
    assert listed(manager, project, q="letter") == ["Één", "two", "three"]
    assert listed(manager, project, q="genre=letter") == ["two", "three"]
    assert listed(manager, project, q="genre=letter", assignee="nobody") == ["two"]
    assert listed(manager, project, assignee=alice.user.pk) == ["three"]
    assert listed(manager, project, assignee=0) == []


def test_a_corrector_sees_their_own_first_and_nothing_to_change(project, documents, alice):
    assign(project, [documents["three"]], alice.user)
    assert listed(alice.client, project) == ["three", "Één", "two"]
    page = alice.client.get(url("documents", project)).text
    assert url("read", project, documents["two"]) in page
    assert "checkbox" not in page
    assert url("upload", project) not in page


def test_many_are_changed_at_once_also_beyond_the_page(project, documents, manager, monkeypatch):
    monkeypatch.setattr(views, "ROWS_A_PAGE", 1)
    address = url("change-documents", project)
    manager.post(address, {"all": "on", "q": "t", "key": "genre", "value": " news\n"})
    manager.post(address, {"all": "on", "key": "year", "value": "1900"})
    manager.post(address, {"documents": [documents["two"]], "key": "year", "value": ""})
    assert metadata(project) == {
        "Één": {"year": "1900"},
        "two": {"genre": "news"},
        "three": {"genre": "news", "year": "1900"},
    }


def test_only_this_projects_documents_and_members_can_be_chosen(project, documents, manager, alice):
    other = create_project(Project(name="Other"))
    theirs, stranger = add(other, "theirs"), member(other, "stranger")
    address, ticked = url("change-documents", project), [documents["two"], theirs["theirs"]]
    manager.post(address, {"documents": ticked, "assign": "", "person": alice.user.pk})
    page = manager.post(address, {"all": "on", "assign": "", "person": stranger.pk}, follow=True)
    assert "not a member" in page.text
    assert [d.name for d in project.documents.exclude(assignee=None)] == ["two"]
    assert other.documents.get().assignee is None
    manager.post(url("delete-documents", project), {"documents": theirs["theirs"], "seen": 0})
    assert not other.documents.get().deleting


def test_one_document_is_edited_and_bad_metadata_changes_nothing(project, documents, manager):
    address = url("document-details", project, documents["two"])
    form = {"name": "<b>2</b>", "key": ["items", "source", ""], "value": ["<i>", "", ""]}
    manager.post(address, form)
    page = manager.post(address, form | {"name": "x", "value": ["", "", "typed"]}).text
    assert "needs a key" in page
    assert 'value="typed"' in page
    assert metadata(project)["<b>2</b>"] == {"items": "<i>"}
    assert "<bdi>items</bdi>: <bdi>&lt;i&gt;</bdi>" in manager.get(url("documents", project)).text


def test_the_lists_take_no_more_queries_for_more_documents(project, documents, manager, alice):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            manager.get(url("documents", project))
            manager.get(url("files", project))
        return len(captured)

    few = queries()
    assign(project, list(add(project, *"uvwxyz").values()), alice.user)
    assert queries() == few


def test_without_a_model_the_page_says_how_to_start(project, documents, manager):
    page = manager.get(url("documents", project)).text
    assert url("start", project) in page
    assert "Tag the first words by hand" in page
    assert f"{url('review', project)}?queue=hand" in page


def test_with_a_tagset_and_no_text_the_page_asks_for_text(project, manager):
    assert "Begin with gold data" in manager.get(url("documents", project)).text
    tag(project, NOUN)
    page = manager.get(url("documents", project)).text
    assert "Begin with gold data" not in page
    assert "Now upload your text" in page


def test_another_taggers_output_is_handed_to_the_model_once_there_is_one(project, tokens, manager):
    project.uploads.update(keeps_tags=True)
    address = url("hand-to-model", project, project.uploads.get().pk)
    for model, kept in [(None, True), (project.model, False)]:
        Project.objects.update(model=model)
        assert (address in manager.get(url("files", project)).text) != kept
        manager.post(address)
        assert project.uploads.get().keeps_tags == kept
