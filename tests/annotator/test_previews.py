"""Uploading through the pages: nothing is imported before a person has seen how it is read."""

import io
import zipfile

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.documents import new_tags, waiting
from annotator.jobs.actions import release_jobs
from annotator.jobs.models import Job
from annotator.jobs.running import MAX_CRASHES
from corpora import formats, incoming, previews
from corpora.formats import archive
from corpora.incoming import Kind
from corpora.models import Tag, Upload
from tests.building import (
    ADJ,
    NOUN,
    VERB,
    analysis,
    conllu,
    exported,
    store,
    tag,
    upload,
    url,
    work,
)
from tests.support import SHARED, needs_shared

GOLD = conllu("cats/cat/NOUN/NN sleep/sleep/VERB/VB")


@pytest.fixture
def send(project, manager):
    def send(files, kind="text", read=True, **form):
        contents = {n: c.encode() if isinstance(c, str) else c for n, c in files.items()}
        form |= {"kind": kind, "files": [SimpleUploadedFile(*file) for file in contents.items()]}
        response = manager.post(url("upload", project), form)
        if read:
            work(Job.Kind.READ)
        return manager.get(response.url, follow=True).text

    return send


@pytest.fixture
def import_all(project, manager):
    """Asks for every file, whether or not it is ready. Returns the names of those imported."""

    def import_all():
        manager.post(url("previews", project), {"import": [u.pk for u in project.uploads.all()]})
        work(Job.Kind.IMPORT)
        return sorted(project.uploads.filter(state="ready").values_list("name", flat=True))

    return import_all


def rows(project):
    return {row.upload.name: row for row in waiting.waiting(project)}


def change(manager, project, name, **form):
    address = url("preview", project, rows(project)[name].upload.pk)
    sent = {key.replace("set_", "set-"): value for key, value in form.items()}
    return manager.post(address, sent, follow=True).text


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def test_each_file_of_a_zip_waits_until_it_is_imported(project, manager, send, import_all):
    files = {"a/one.txt": "One <b>. Two.", "bad.conllu": "1\tbroken\n", "c.txt": "Three."}
    page = send({"all.zip": zipped(files)}, key=["genre", "source"], value=["news", ""])
    assert "One &lt;b&gt;. Two." in page
    assert "Line 1: expected 10 columns" in page
    assert not project.documents.exists()
    assert "3 uploaded files are not imported yet" in manager.get(url("documents", project)).text
    assert import_all() == ["a/one.txt", "c.txt"]
    assert [d.metadata for d in project.documents.all()] == [{"genre": "news"}] * 2
    assert list(rows(project)) == ["bad.conllu"]


@needs_shared
@pytest.mark.parametrize("folder", ["columns", "folia", "tei"])
def test_shared_files_come_back_as_they_were(project, folder, manager, send, import_all):
    paths = sorted((SHARED / "formats" / folder).iterdir())
    send({"all.zip": zipped({path.name: path.read_bytes() for path in paths})})
    manager.post(url("previews", project), {"allow": [u.pk for u in project.uploads.all()]})
    for row in rows(project).values():
        assert row.ready, row.preview.error
        assert manager.get(url("preview", project, row.upload.pk)).status_code == 200
    imported = import_all()
    assert len(imported) > 1
    with zipfile.ZipFile(io.BytesIO(exported(project))) as files:
        for name in imported:
            untokenised = not project.uploads.get(name=name).keeps_tags
            assert untokenised or files.read(name) == (paths[0].parent / name).read_bytes()


def test_a_dropped_file_is_gone_from_the_disk(project, manager, send):
    send({"a.txt": "One.", "b.txt": "Two."})
    dropped, kept = project.uploads.order_by("pk")
    manager.post(url("previews", project), {"drop": dropped.pk})
    work(Job.Kind.DELETE)
    assert [default_storage.exists(u.file.name) for u in (dropped, kept)] == [False, True]


def test_a_file_or_a_zip_that_is_refused_leaves_nothing(project, send, monkeypatch, settings):
    def stored():
        return set((settings.MEDIA_ROOT / "uploads").rglob("*/*"))

    monkeypatch.setattr(archive, "MAX_STREAMED_MB", 1)
    damaged, before = zipped({"a.txt": "Fine.", "b.txt": "Intact."}), stored()
    page = send({"big.txt": "a " * 500_001, "z.zip": damaged.replace(b"Intact", b"Broken")})
    assert "big.txt: the file is larger than 1 MB" in page
    assert "z.zip: the file is damaged" in page
    assert not project.uploads.exists()
    assert stored() == before


def test_a_file_that_cannot_be_opened_can_be_set_right(project, manager, send, import_all):
    send({"a.conllu": "Привет, мир.".encode("koi8-r")})
    assert rows(project)["a.conllu"].preview.error
    assert "Привет" in change(
        manager, project, "a.conllu", set_format="text", set_encoding="koi8-r"
    )
    assert import_all() == ["a.conllu"]
    assert "# text = Привет, мир." in exported(project).decode()


def test_columns_are_swapped_one_change_at_a_time(project, manager, send, import_all):
    text = "word\tpos\tlemma\ndogs\tdog\tNNS\n"
    send({"a.tsv": text}, "gold")
    _, tags, lemmas = (c for c in rows(project)["a.tsv"].preview.choices if "Column" in c.label)
    change(manager, project, "a.tsv", **{f"set-{tags.key}": lemmas.value})
    change(manager, project, "a.tsv", **{f"set-{lemmas.key}": tags.value})
    assert import_all() == ["a.tsv"]
    assert analysis(project.tokens.get()) == ("\tNNS\t", "dog", "GOLD")
    assert exported(project).decode() == text


def test_only_changed_settings_are_applied_to_files_of_that_format(project, manager, send):
    files = {"a.conllu": GOLD, "b.conllu": conllu("één").encode("utf-16"), "c.txt": "Text."}
    send(files, "gold")
    change(manager, project, "a.conllu", kind="text", set_format="text")
    assert rows(project)["b.conllu"].preview.format == "conllu"
    change(manager, project, "a.conllu", alike="")
    work(Job.Kind.READ)
    now = {name: (row.kind, row.upload.settings, row.ready) for name, row in rows(project).items()}
    assert now["a.conllu"] == now["b.conllu"] == (Kind.TEXT, {"format": "text"}, True)
    assert now["c.txt"] == (Kind.GOLD, {}, False)


def test_duplicates_are_held_back_unless_both_are_wanted(project, manager, send, import_all):
    store(project, "Café noir.", "old.txt")
    page = send(
        {
            "bytes.txt": "Café noir.",
            "words.conllu": conllu("Café noir .").encode("utf-16"),
            "new.txt": "Thé vert.",
            "twin.txt": "Thé\nvert .",
        }
    )
    assert "The same file is there already as old.txt" in page
    assert "The same text is there already as old.txt" in page
    assert "The same text is there already as new.txt" in page
    assert import_all() == ["new.txt", "old.txt"]
    manager.post(url("previews", project), {"allow": rows(project)["twin.txt"].upload.pk})
    assert import_all() == ["new.txt", "old.txt", "twin.txt"]


def test_a_long_text_is_judged_by_its_start_and_still_known_again(project, send, monkeypatch):
    text = "Één (café) drinkt thé.\n" * 100
    store(project, text, "old.txt")
    monkeypatch.setattr(previews, "LONG_TEXT", 460)
    monkeypatch.setattr("corpora.formats.decoding.BLOCK", 500)
    page = send({"new.txt": text.encode("utf-16")})
    assert "about 700" in page
    assert "The same text is there already as old.txt" in page


def test_a_duplicate_that_shows_only_in_the_import_can_still_be_kept(
    project, manager, send, import_all
):
    send({"a.txt": "One."})
    upload(project, "One .", "direct.txt")
    assert import_all() == ["direct.txt"]
    row = rows(project)["a.txt"]
    assert row.held_back
    manager.post(url("previews", project), {"allow": row.upload.pk})
    assert import_all() == ["a.txt", "direct.txt"]


def test_a_file_that_clashes_with_one_before_it_goes_back_to_its_preview(project, send, import_all):
    send({"a.conllu": conllu("a/a/DET"), "b.conllu": conllu("b/b/_/NN")}, "gold")
    assert import_all() == ["a.conllu"]
    row = rows(project)["b.conllu"]
    assert "it fills XPOS" in row.preview.error
    assert default_storage.exists(row.upload.file.name)


def test_tags_in_a_text_are_proposed_to_be_kept_while_no_model_can_come(project, manager, send):
    assert "taken as another tagger’s output" in send({"a.conllu": GOLD, "b.conllu": conllu("b")})
    assert [row.kind for row in rows(project).values()] == [Kind.TAGGED, Kind.TEXT]
    change(manager, project, "a.conllu", kind="text")
    store(project, conllu("x/x/NOUN/NN"), gold=True)
    send({"c.conllu": conllu("c/c/NOUN/NN")})
    assert {row.kind for row in rows(project).values()} == {Kind.TEXT}


def choose(manager, project, **actions):
    """By XPOS: "leave", or the label of the tag to use."""
    form = {}
    for new in new_tags.lacking(project, waiting.waiting(project)):
        if wanted := actions.get(new.value.split("\t")[1]):
            form[f"action-{new.key}"] = "leave" if wanted == "leave" else "use"
            form[f"tag-{new.key}"] = wanted
    return manager.post(url("preview-tags", project), form, follow=True).text


def test_new_tags_are_added_replaced_or_left_out(project, manager, alice, send, import_all):
    for value in (NOUN, VERB):
        tag(project, value)
    text = conllu("a/a/NOUN/NN b/b/NOUN/N c/c/NOUN/N d/d/X/XX e/e/ADJ/JJ")
    assert "3 tags are not in the tagset" in send({"a.conllu": text}, "gold")
    assert "Choose a tag from the list" in choose(manager, project, N="NOUN NNN")
    assert "1 replaced" in choose(manager, project, N="NOUN NN", XX="leave")
    import_all()
    tokens = list(project.tokens.order_by("pk"))
    assert [analysis(token)[0] for token in tokens] == [NOUN, NOUN, NOUN, None, ADJ]
    assert set(project.tags.values_list("value", flat=True)) == {NOUN, VERB, ADJ}
    assert exported(project).decode() == text.replace("\tN\t", "\tNN\t")


def test_a_loosely_matched_tag_is_no_change_until_it_is_corrected(project, alice, send, import_all):
    for value in (NOUN, VERB):
        tag(project, value)
    send({"a.conllu": (text := conllu("a/a/_/NN b/b/_/NN"))}, "tagged")
    import_all()
    assert exported(project).decode() == text
    alice.decide(project.tokens.get(form="b"), VERB)
    assert exported(project).decode() == text.replace("b\t_\tNN", "b\tVERB\tVB")


@pytest.mark.parametrize("format", ["tsv", "word_tag", "tnt", "tei", "folia"])
@pytest.mark.parametrize(
    ("ours", "third"), [("{}\t\t", "NUON"), ("\t{}\t", "ADJ"), ("{}\tN\t", "NUON")]
)
def test_a_lone_tag_column_is_read_as_the_one_that_has_its_tags(
    project, send, import_all, format, ours, third
):
    tag(project, ours.format("NOUN"))
    typed = conllu(f"cats/cat/_/NOUN dogs/dog/_/NOUN rats/rat/_/{third}")
    source = formats.open_bytes("a.conllu", typed.encode())
    text = source.convert(source.read(), format).decode().replace("xpos", "pos")
    send({f"a{formats.FORMATS[format].suffixes[0]}": text}, "gold")
    assert import_all()
    assert project.tokens.get(form="cats").tag.value == ours.format("NOUN").replace("\tN\t", "\t\t")
    assert exported(project).decode() == text


def test_a_column_that_a_person_chose_is_not_fitted(project, manager, send):
    tag(project, "NOUN\t\t")
    send({"a.tsv": "word\tpos\ncats\tNOUN\ndogs\tNOUN\nrats\tNUON\n"}, "gold")
    change(manager, project, "a.tsv", **{"set-column2": "xpos"})
    assert "it fills XPOS" in rows(project)["a.tsv"].preview.error


def test_tags_that_could_not_be_kept_are_not_proposed(project, send):
    tag(project, "NOUN\t\t")
    send({"a.conllu": conllu("cats/cat/_/NNS")})
    row = rows(project)["a.conllu"]
    assert (row.kind, row.ready) == (Kind.TEXT, True)


def test_a_retired_tag_is_pointed_out(project, manager, send):
    project.tags.create(value=NOUN, status=Tag.Status.RETIRED)
    assert "1 kept on their words, but still out of use" in send({"a.conllu": GOLD}, "gold")
    assert "Keep it, still retired" in manager.get(url("preview-tags", project)).text


def test_words_read_as_tags_are_refused(project, send, monkeypatch):
    monkeypatch.setattr(incoming, "MAX_NEW_TAGS", 1)
    assert "is the right column read as tags?" in send({"a.conllu": GOLD}, "gold")


def test_a_change_while_the_file_is_being_read_wins(project, send, monkeypatch):
    send({"a.conllu": GOLD}, "gold", read=False)
    read, calls = previews.reading, []

    def read_and_be_overtaken(upload):
        yield from read(upload)
        if not calls:
            waiting.set_reading(project, [upload.pk], Kind.TEXT, {"format": "text"})
        calls.append(upload.pk)

    monkeypatch.setattr(previews, "reading", read_and_be_overtaken)
    work(Job.Kind.READ)
    row = rows(project)["a.conllu"]
    assert (row.kind, row.preview.format, row.ready) == (Kind.TEXT, "text", True)


def test_a_file_that_kills_the_worker_does_not_hold_up_the_others(project, send, monkeypatch):
    send({"a.txt": "One.", "huge.txt": "Two.", "c.txt": "Three."}, read=False)
    read = previews.reading

    def read_or_die(upload):
        if upload.name == "huge.txt":
            raise SystemExit
        return read(upload)

    monkeypatch.setattr(previews, "reading", read_or_die)
    for _ in range(MAX_CRASHES - 1):
        with pytest.raises(SystemExit):
            work(Job.Kind.READ)
        release_jobs(project.jobs.get().worker, crashed=True)
    work(Job.Kind.READ)
    assert [row.ready for row in rows(project).values()] == [True, False, True]
    assert "stopped the worker" in rows(project)["huge.txt"].preview.error
    assert project.uploads.filter(state=Upload.State.PREVIEW).count() == 3
