import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.jobs.actions import cancel_job
from annotator.starting import entries
from corpora import lexicon
from corpora.models import Tag
from tests.building import NOUN, VERB, analysis, conllu, store, tag, url, work

LIST = "geese\tNN\tgoose\nwent\tVB\tgo\nwalks\tVB\twalk\noften\tRB\toften\n"


@pytest.fixture
def preview(project, manager):
    def preview(content=LIST, name="words.txt"):
        file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
        return manager.post(url("lexicon-upload", project), {"file": file}).url

    return preview


@pytest.fixture
def load(manager, preview):
    def load(*file, **choices):
        manager.post(preview(*file), {"load": "", **choices})
        work("lexicon")

    return load


def listed(project):
    return list(lexicon.entries(project))


def test_a_list_brings_its_tags_to_a_project_that_has_none(project, load):
    load()
    load()
    assert listed(project)[:2] == [("geese", "\tNN\t", "goose"), ("often", "\tRB\t", "often")]
    assert (project.lexicon.count(), project.lexicon_files.count()) == (4, 0)
    assert not project.jobs.filter(kind="train").exists()


def test_tags_are_matched_to_the_tagset_and_unknown_ones_are_shown_and_left_out(
    project, manager, preview, load
):
    tag(project, NOUN), tag(project, VERB), tag(project, "AUX\tVB\t")
    assert manager.get(preview()).context["unknown"] == [("RB", 1)]
    assert listed(project) == []
    load()
    assert [tag for _, tag, _ in listed(project)] == [NOUN, "\tVB\t", "\tVB\t"]
    load(unknown="add")
    assert project.lexicon.count() == 4


def test_a_retired_tag_does_not_come_back(project, load):
    project.tags.create(value="\tVB\t", status=Tag.Status.RETIRED)
    load(unknown="add")
    assert [form for form, _, _ in listed(project)] == ["geese", "often"]


def test_a_changed_column_is_previewed_before_it_is_loaded(project, manager, preview):
    address, swapped = preview(), {"column 1": "lemma", "column 3": "form", "load": ""}
    assert manager.post(address, swapped).context["sample"][0] == ("goose", "NN", "geese")
    assert not project.jobs.exists()
    manager.post(address, swapped)
    work()
    assert listed(project)[0] == ("go", "\tVB\t", "went")


def test_an_unreadable_file_says_why_and_can_be_discarded(project, manager, preview):
    address = preview("just\nwords\n")
    assert "words.txt: no line has both" in manager.post(address, {"load": ""}).text
    manager.post(address, {"discard": ""})
    assert (project.lexicon_files.count(), project.jobs.count()) == (0, 0)


def test_cancelling_takes_back_what_was_loaded(project, manager, load, monkeypatch):
    load("cats\tNNS\tcat\n")
    real = entries.insert_rows

    def insert_and_cancel(*arguments):
        real(*arguments)
        cancel_job(project.jobs.latest("pk"))

    monkeypatch.setattr(entries, "insert_rows", insert_and_cancel)
    load(unknown="add")
    assert [entry.form for entry in project.lexicon.all()] == ["cats"]
    assert project.tags.filter(status="accepted").count() == 1


def test_the_model_is_retrained_with_the_list_and_again_without(project, manager, load):
    gold = ["cats/cat/NOUN/NN sleep/sleep/VERB/VB", "dogs/dog/NOUN/NN eat/eat/VERB/VB"]
    store(project, conllu(*gold), gold=True)
    store(project, "Geese went", "a.txt")
    load()
    work()
    geese, went = project.tokens.filter(state=0).order_by("pk")
    assert [analysis(token)[:2] for token in (geese, went)] == [(NOUN, "goose"), (VERB, "go")]
    manager.post(url("lexicon-remove", project))
    work()
    assert analysis(went)[1] != "go"


def test_searching_and_removing(project, manager, load):
    load(LIST + "Één\tCD\téén\n")

    def found(**query):
        return [x.form for x in manager.get(url("lexicon", project), query).context["entries"]]

    assert found(word="W") == found(tag="vb") == ["walks", "went"]
    assert (found(word="goose"), found(word="éé"), found(word="%")) == (["geese"], ["Één"], [])
    manager.post(url("lexicon-remove", project) + "?tag=VB")
    manager.post(url("lexicon-remove", project) + f"?entry={project.lexicon.get(form='Één').pk}")
    assert found() == ["geese", "often"]


def test_a_download_holds_no_formula_and_loads_again_unchanged(project, manager, load):
    load('form\tupos\tfeats\tlemma\n=A1\tSYM\t_\t=A1\n"\tPUNCT\ta,b\t\n')
    before, content = listed(project), manager.get(url("lexicon-download", project)).getvalue()
    assert b"\n'=A1," in content
    manager.post(url("lexicon-remove", project))
    load(content, "lexicon.csv")
    assert listed(project) == before != []
