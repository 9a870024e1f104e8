import io
import subprocess
import sys
import zipfile
from pathlib import Path
from uuid import uuid4

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from annotator.documents.actions import delete_documents, set_metadata
from annotator.jobs.models import Job
from corpora import editing, exporting, formats, ledger, snapshots
from corpora.exporting import Export, ready_uploads
from corpora.formats.base import Feature
from corpora.formats.joining import BROKEN_OFF
from corpora.models import Edit, Tag
from tests.building import NOUN, VERB, at_once, conllu, exported, store, tag, url, work

GOLD = conllu("cats/cat/NOUN/NNS sleep/sleep/VERB/VBP")
TSV = "word\tpos\tlemma\tnote\ndogs\tNNS\tdog\tsic\nbark\tVBP\tbark\t\n"


def export(project, **options):
    return b"".join(Export(ready_uploads(project), **options).pieces())


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def read(name, data):
    return formats.open_bytes(name, data).read()


def test_several_files_export_as_one_with_sentences_and_ids_apart(project):
    store(project, GOLD.rstrip(), gold=True)
    store(project, "Hi.", "a 1.txt")
    store(project, "Bye.", "a_1")
    data = exported(project)
    forms = [passage.forms for passage in read("x.conllu", data)]
    assert forms == [["cats", "sleep"], ["Hi", "."], ["Bye", "."]]
    assert len({line for line in data.splitlines() if line.startswith(b"# sent_id")}) == 2


def test_joined_files_pass_the_ud_validators_format_level(project, tmp_path):
    for i, encoding in enumerate(["utf-8-sig", "utf-16"]):
        text = f"# sent_id = 1\n{conllu(f'café{i}/café/NOUN')}\n\n".replace("\n", "\r\n")
        store(project, text.encode(encoding), gold=True)
    store(project, TSV, "a.tsv")
    (tmp_path / "all.conllu").write_bytes(data := export(project, format="conllu", remarks=True))
    validator = [Path(sys.executable).with_name("udvalidate"), "--lang", "ud", "--level", "1"]
    done = subprocess.run([*validator, tmp_path / "all.conllu"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert len({line for line in data.splitlines() if line.startswith(b"# sent_id")}) == 3


def edit(project, person, change, form, *arguments):
    with ledger.writing(project.pk):
        token = project.tokens.get(form=form)
        act = Edit(document=token.sentence.document, person=person, client_id=uuid4())
        change(act, token, *arguments)


def test_an_export_follows_splits_and_joins_across_chunks(project, alice, monkeypatch):
    monkeypatch.setattr("corpora.storing.CHUNK_WORDS", 1)
    store(project, conllu("zegik/z/X a", "b", "c") + "# newdoc id = gone\n" + conllu("d"))
    edit(project, alice.user, editing.split_word, "zegik", ["zeg", "ik"])
    edit(project, alice.user, editing.join_sentences, "b")
    delete_documents(project, [project.documents.get(name="gone").pk])
    passages = read("a.conllu", exported(project))
    assert [passage.text() for passage in passages] == ["zegik a b", "c"]
    assert passages[0].forms == ["zeg", "ik", "a", "b"]


@pytest.mark.django_db(transaction=True)
def test_an_export_during_edits_has_every_word_once(project, alice, monkeypatch):
    monkeypatch.setattr("corpora.storing.CHUNK_WORDS", 1)
    forms, finished = [f"w{i}" for i in range(30)], []
    store(project, conllu(*forms))

    def join_all():
        try:
            for form in reversed(forms[1:]):
                edit(project, alice.user, editing.join_sentences, form)
        finally:
            finished.append(True)

    def export_meanwhile():
        while not finished:
            assert [f for p in read("a.conllu", exported(project)) for f in p.forms] == forms

    at_once(join_all, export_meanwhile)
    assert [passage.forms for passage in read("a.conllu", exported(project))] == [forms]


def test_files_that_cannot_be_joined_come_as_a_zip_with_safe_and_unique_names(project):
    store(project, TSV, "../../etc/a.tsv")
    for i, name in enumerate(["A.conllu", "a.txt", "C:\\x\\NUL.txt", "é" * 300 + ".txt"]):
        store(project, conllu(f"w{i}") if name.endswith("conllu") else f"w{i}", name)
    files = unzipped(exported(project))
    assert list(files) == [
        *("_/_/etc/a.tsv", "A.conllu", "a (2).conllu"),
        *("C_/x/_NUL.conllu", "é" * 100 + ".conllu"),
    ]
    assert (files["_/_/etc/a.tsv"], files["A.conllu"]) == (TSV, conllu("w0"))
    assert len(read("x.conllu", export(project, format="conllu"))) == 5


def test_a_conversion_keeps_what_the_project_does_not_know_and_adds_metadata(project, alice):
    store(project, TSV, "a.tsv")
    set_metadata(project, [project.documents.get().pk], {"genre": "fable"})
    alice.decide(project.tokens.get(form="bark"), "\tVB\t", "barken")
    [passage] = read("a.conllu", export(project, format="conllu"))
    assert (passage.tags, passage.lemmas) == (["\tNNS\t", "\tVB\t"], ["dog", "barken"])
    assert passage.metadata == {"genre": "fable"}


def test_plain_text_can_come_back_as_plain_text_on_request(project):
    store(project, "One (two).", "a.txt")
    assert export(project, format="text").decode().strip() == "One (two)."
    assert Export(ready_uploads(project)).filename == "a.conllu"


def test_state_and_doubt_come_on_request(project, tokens, alice):
    store(project, GOLD, gold=True)
    alice.decide(tokens["a2"])
    rows = [line.split("\t") for line in export(project, remarks=True).decode().splitlines()]
    misc = {row[1]: row[9] for row in rows if len(row) > 1}
    assert "Doubt=0.6000" in misc["b1"]
    for form, state in {"b1": "machine", "a2": "decided", "cats": "gold"}.items():
        assert state in misc[form].lower()
        assert ("Doubt" in misc[form]) == (state == "machine")
    assert b"Doubt" not in exported(project)


def test_multiword_tokens_and_odd_lemmas_stay_with_their_words(project):
    text = conllu("a b c de el").replace("4\tde", "4-5\td l" + "\t_" * 8 + "\n4\tde")
    store(project, text)
    project.tokens.filter(form="a").update(lemma="x\ty\nz")
    (passage,) = read("a.xml", export(project, format="tei"))
    assert passage.multiwords == [(3, 5, "d l")]
    assert (passage.forms[:2], passage.lemmas[:2]) == (["a", "b"], ["x y z", None])


@pytest.mark.only_on("sqlite")
def test_a_sentence_of_one_word_is_exported_by_an_old_sqlite(project, monkeypatch):
    class OldConcat(list):
        step = list.append

        def finalize(self):
            return "\t".join(map(str, self)) or None

    connection.connection.create_aggregate("old_concat", 1, OldConcat)
    monkeypatch.setitem(snapshots._JOINED, "sqlite", "old_concat({})")
    store(project, "Preface", "a.txt")
    assert [passage.forms for passage in read("x.conllu", exported(project))] == [["Preface"]]


def test_a_tag_that_is_being_merged_is_written_as_its_successor(project):
    store(project, conllu("run/run/NOUN/NN"), gold=True)
    replaced = {"status": Tag.Status.REPLACED, "successor": tag(project, VERB)}
    project.tags.filter(value=NOUN).update(**replaced)
    assert exported(project).decode() == conllu("run/run/VERB/VB")


def test_what_is_deleted_during_an_export_is_left_out_whole(project):
    parts = [f"# newdoc id = {name}\n{conllu(name)}" for name in "ab"]
    store(project, "".join(parts))
    store(project, conllu("c"), "c")
    store(project, conllu("d"), "d")
    delete_documents(project, [project.documents.get(name="a").pk])
    pieces = Export(ready_uploads(project)).pieces()
    start = next(pieces)
    delete_documents(project, [project.documents.get(name="c").pk])
    work(Job.Kind.DELETE)
    assert b"".join([start, *pieces]).decode() == parts[1] + conllu("d")


@pytest.fixture
def long_file(project, monkeypatch):
    """Of many chunks, queries and pieces."""
    monkeypatch.setattr("corpora.storing.CHUNK_WORDS", 1)
    monkeypatch.setattr("corpora.snapshots._CHUNKS_A_QUERY", 2)
    monkeypatch.setattr("corpora.formats.memory._PIECE_CHARACTERS", 1)
    store(project, text := conllu("a/a/NOUN/NN", "b", "c", "d", "ef", "g"), gold=True)
    return text


@pytest.mark.django_db(transaction=True)
def test_a_slow_download_holds_nothing_up_and_is_of_one_moment(project, long_file, alice):
    pieces = Export(ready_uploads(project)).pieces()
    start = next(pieces)
    assert start.decode() == conllu("a/a/NOUN/NN")
    link = connection.connection
    assert not (
        link.in_transaction if connection.vendor == "sqlite" else link.info.transaction_status
    )
    alice.decide(project.tokens.get(form="c"), NOUN)
    edit(project, alice.user, editing.join_sentences, "b")
    edit(project, alice.user, editing.split_word, "ef", ["e", "f"])
    assert b"".join([start, *pieces]).decode() == long_file
    assert [p.text() for p in read("a.conllu", exported(project))] == ["a b", "c", "d", "ef", "g"]


@pytest.mark.parametrize("query", [{}, {"format": "tnt"}, {"zip": "on"}])
def test_what_an_error_cuts_off_passes_for_no_whole_file(project, long_file, manager, query):
    store(project, conllu("lost")).file.delete(save=False)
    received = []
    with pytest.raises(FileNotFoundError):
        received.extend(manager.get(url("export", project), query).streaming_content)
    assert received[-1] == BROKEN_OFF
    with pytest.raises(formats.FormatError, match=r"NUL|damaged|not a text file"):
        [read(*file) for file in formats.unpack("a.conllu", b"".join(received))]


def test_a_large_projects_losses_take_no_look_at_its_words(
    project, monkeypatch, django_assert_max_num_queries
):
    monkeypatch.setattr(exporting, "MOST_WORDS_INSPECTED", 1)
    monkeypatch.setattr("corpora.formats.decoding.BLOCK", 100)
    for i in range(4):
        store(project, TSV + f"w{i}\tNN\tw\t\n" * 20 + "<late/>\n", f"{i}.tsv")
    uploads = ready_uploads(project)
    with django_assert_max_num_queries(4):
        losses = Export(uploads, format="conllu").losses()
        assert Export(uploads).losses() == [Feature.SPACING.value, Feature.JOINED_SENTENCES.value]
    assert losses == ["the other columns: note", exporting.UNINSPECTED]


def test_the_page_says_what_is_dropped_before_the_download(project, manager):
    stored = store(project, TSV, 'caf"é.tsv', gold=True)
    query, address = {"file": stored.pk}, url("export-options", project)
    assert "Nothing is dropped" in manager.get(address, query, HTTP_HX_REQUEST="true").text
    query["format"] = "conllu"
    assert "note" in manager.get(address, query, HTTP_HX_REQUEST="true").text
    response = manager.get(url("export-file", project, stored.pk), query)
    assert response["Content-Disposition"] == "attachment; filename*=utf-8''caf_%C3%A9.conllu"
    assert read("a.conllu", b"".join(response.streaming_content))[0].forms == ["dogs", "bark"]
    assert manager.get(url("export", project), {"format": "pdf"}).status_code == 400


def test_the_export_can_leave_out_the_gold(project, manager):
    store(project, GOLD, gold=True)
    store(project, conllu("dogs"))
    response = manager.get(url("export", project) + "?without-gold")
    assert b"".join(response.streaming_content).decode() == conllu("dogs")


def test_the_command_picks_files_and_says_what_it_drops(project, capsysbinary, monkeypatch):
    monkeypatch.setattr("annotator.management.commands.export.prepare_database", int)
    store(project, TSV, "a.tsv")
    store(project, GOLD, "b.conllu")
    call_command("export", "Test", "--file", "a.tsv", "--format", "conllu")
    output, errors = capsysbinary.readouterr()
    assert [p.forms for p in read("a.conllu", output)] == [["dogs", "bark"]]
    assert b"Dropped:" in errors
    with pytest.raises(CommandError, match="no file called 'c'"):
        call_command("export", "Test", "--file", "c")


@pytest.mark.parametrize("format", ["tnt", "treetagger", "pyrrha", "word_tag"])
def test_a_format_with_one_tag_gets_the_decided_one_and_not_the_uploads(project, alice, format):
    store(project, TSV, "a.tsv")
    alice.decide(project.tokens.get(form="dogs"), "VERB\t\t")
    assert "VERB" in export(project, format=format).decode()
