import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.jobs.actions import cancel_job, release_jobs
from annotator.jobs.models import Job
from corpora import formats, importing, ledger, tagset
from corpora.models import Token, Upload
from tests.building import (
    VERB,
    assert_tallies_match_a_recount,
    conllu,
    exported,
    store,
    upload,
    url,
    work,
)
from tests.support import SHARED, needs_shared

GOLD = conllu("cats/cat/NOUN/NNS sleep/sleep/VERB/VBP")
LONG = conllu("a/a/DET b/b/NOUN c/c/VERB d/d/ADV") * 700


@needs_shared
@pytest.mark.parametrize(
    "path", sorted(SHARED.rglob("*.conllu")), ids=lambda p: f"{p.parent.name}/{p.name}"
)
def test_every_shared_file_comes_back_byte_for_byte(project, path):
    assert store(project, path.read_bytes(), path.name, gold=True).state == Upload.State.READY
    assert exported(project) == path.read_bytes()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_file_comes_back_in_its_own_encoding(project, encoding):
    text = (
        "\ufeff" * (encoding == "utf-16-be")
        + "# text = één café\n"
        + conllu("één/één/NUM café/café/NOUN")
    )
    data = text.replace("\n", "\r\n").encode(encoding)
    store(project, data, gold=True)
    assert list(project.tokens.order_by("pk").values_list("form", flat=True)) == ["één", "café"]
    assert exported(project) == data


def test_a_lemma_that_the_files_encoding_lacks_makes_it_utf8(project, alice):
    store(project, GOLD, gold=True)
    alice.decide(project.tokens.get(form="sleep"), VERB, "спать")
    assert exported(project).decode() == conllu("cats/cat/NOUN/NNS sleep/спать/VERB/VB")


def test_several_files_export_as_one_with_sentences_and_ids_apart(project):
    store(project, GOLD.rstrip(), gold=True)
    store(project, "Hi.", "a 1.txt")
    store(project, "Bye.", "a_1")
    text = exported(project).decode()
    assert [p.forms for p in formats.open_bytes("x.conllu", text.encode()).read()] == [
        ["cats", "sleep"],
        ["Hi", "."],
        ["Bye", "."],
    ]
    assert len({line for line in text.splitlines() if line.startswith("# sent_id")}) == 2


def test_the_export_can_leave_out_the_gold(project, manager):
    store(project, GOLD, gold=True)
    store(project, conllu("dogs"))
    response = manager.get(url("export", project) + "?without-gold")
    assert b"".join(response.streaming_content).decode() == conllu("dogs")


def test_gold_gives_the_tagset_and_asks_for_a_model(project):
    store(project, GOLD, gold=True)
    assert [tag.label for tag in tagset.assignable(project)] == ["NOUN NNS", "VERB VBP"]
    assert project.jobs.filter(kind=Job.Kind.TRAIN, state=Job.State.QUEUED).exists()


@pytest.mark.parametrize(
    ("word", "error"),
    [
        ("a/a/DET", ""),
        ("a/a/DET/DT/Definite=Ind", ""),
        (
            "a/a/DET/_/Definite=Ind",
            "it fills UPOS and FEATS, but the gold data before it fills UPOS and XPOS",
        ),
        ("a", "no word has a tag or a lemma"),
    ],
)
def test_more_gold_must_be_annotated_and_leave_whole_tags_possible(project, word, error):
    store(project, GOLD, gold=True)
    stored = store(project, conllu(word), gold=True)
    assert (stored.state == Upload.State.READY) == (not error)
    assert error in stored.jobs.get(kind=Job.Kind.IMPORT).error


def test_annotation_in_a_file_to_be_tagged_is_not_taken_as_checked(project):
    store(project, GOLD)
    assert set(project.tokens.values_list("state", "tag", "lemma")) == {
        (Token.State.MACHINE, None, "")
    }
    assert exported(project).decode() == GOLD


def test_newdoc_starts_a_document(project):
    store(project, f"{GOLD}# newdoc id = second\n{LONG}", "two.conllu", gold=True)
    documents = project.documents.order_by("pk")
    assert [(d.name, d.tally.gold) for d in documents] == [("two.conllu", 2), ("second", 2800)]
    assert_tallies_match_a_recount(project)


def test_text_is_split_as_the_gold_data_is(project):
    store(project, conllu("I/I/PRON do/do/AUX n't/not/PART"), gold=True)
    store(project, "They don't.", "a.txt")
    forms = (
        project.tokens.filter(state=Token.State.MACHINE)
        .order_by("pk")
        .values_list("form", flat=True)
    )
    assert list(forms) == ["They", "do", "n't", "."]


def test_multiword_tokens_are_learned_stored_and_exported_without_a_model(project):
    blank = "\t_" * 8
    gold = conllu("de/de/ADP el/el/DET mar/mar/NOUN")
    store(project, f"1-2\tdel{blank}\n{gold}", gold=True)
    text = store(project, "Del sur (del) mar", "a.txt")
    assert project.model is None
    words = project.tokens.filter(sentence__document__upload=text).order_by("pk")
    assert "".join(w.form + " " * w.space_after for w in words) == "De el sur (de el) mar "
    lines = exported(project).decode().split("# text = ")[1].splitlines()
    assert lines[0] == "Del sur (del) mar"
    assert [(row[0], row[1], row[9]) for line in lines[1:-1] if (row := line.split("\t"))] == [
        *[("1-2", "Del", "_"), ("1", "De", "_"), ("2", "el", "_"), ("3", "sur", "_")],
        *[("4", "(", "SpaceAfter=No"), ("5-6", "del", "SpaceAfter=No")],
        *[("5", "de", "_"), ("6", "el", "_"), ("7", ")", "_"), ("8", "mar", "_")],
    ]


def assert_nothing_imported(project):
    assert not project.documents.exists()
    assert not project.tokens.exists()
    assert not tagset.assignable(project)
    assert ledger.totals(project.pk).words == 0
    assert exported(project) == b""


def test_a_bad_last_line_imports_nothing_and_is_reported(project, manager):
    store(project, LONG + "1\tbroken\n", "<b>bad.conllu", gold=True)
    assert_nothing_imported(project)
    page = manager.get(url("documents", project)).text
    assert "&lt;b&gt;bad.conllu, line 3501: expected 10 columns, found 2" in page


def interrupt(monkeypatch, action):
    """Do `action` once, after the import has committed its first chunk."""
    calls = iter([action])
    monkeypatch.setattr("annotator.jobs.running.STEP_SECONDS", 0)
    monkeypatch.setattr("annotator.jobs.running.let_others_write", lambda: next(calls, int)())


def test_a_cancelled_import_leaves_nothing(project, monkeypatch):
    def cancel():
        assert project.tokens.count() == importing.CHUNK_WORDS
        assert ledger.totals(project.pk).words == 0
        cancel_job(project.jobs.get())

    interrupt(monkeypatch, cancel)
    assert store(project, LONG, gold=True).state == Upload.State.DISCARDED
    assert_nothing_imported(project)


def test_an_import_killed_halfway_is_done_once_by_the_next_worker(project, monkeypatch):
    def die():
        raise SystemExit

    upload(project, LONG, gold=True)
    interrupt(monkeypatch, die)
    with pytest.raises(SystemExit):
        work()
    release_jobs(project.jobs.get().worker, crashed=True)
    work(Job.Kind.IMPORT)
    assert project.tokens.count() == 2800
    assert exported(project).decode() == LONG
    assert_tallies_match_a_recount(project)


def test_one_bad_file_in_an_upload_does_not_stop_the_others(project, manager):
    contents = {"a.txt": b"One.", "b.conllu": b"oops", "c.txt": b"Two."}
    files = [SimpleUploadedFile(name, data) for name, data in contents.items()]
    manager.post(url("upload", project), {"kind": "text", "files": files})
    work()
    assert sorted(project.documents.values_list("name", flat=True)) == ["a.txt", "c.txt"]


def test_a_file_past_the_limit_is_refused_at_once(project, manager, monkeypatch):
    monkeypatch.setattr(formats.archive, "MAX_FILE_MB", 1)
    files = [SimpleUploadedFile("big.txt", b"a " * 500_001)]
    page = manager.post(url("upload", project), {"kind": "text", "files": files}, follow=True)
    assert "big.txt: the file is larger than 1 MB" in page.text
    assert not project.uploads.exists()


def test_the_download_is_named_safely(project, manager):
    stored = store(project, GOLD, 'caf"é.conllu', gold=True)
    response = manager.get(url("export-file", project, stored.pk))
    assert response["Content-Disposition"] == "attachment; filename*=utf-8''caf%22%C3%A9.conllu"
    assert b"".join(response.streaming_content).decode() == GOLD
