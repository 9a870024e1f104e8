"""The copy follows the database. Transactions are real here, so that files are written."""

import pytest
from django.db import connection

from corpora import ledger
from corpora.models import Chunk, Sentence, Token, Totals, Upload
from corpora.search import copying, keeping, refresh, search, tend
from tests.building import at_once, member
from tests.corpora.search.texts import DOUBTFUL, add, change, decide, shown

pytestmark = pytest.mark.django_db(transaction=True)
restart = keeping._keeper.cache_clear


@pytest.fixture(autouse=True)
def folder(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    return tmp_path / "search"


@pytest.fixture
def reads(monkeypatch):
    """The chunks that were read from the database."""
    chunk_ids, read = [], copying._Reader._tokens
    spy = lambda self, ids: chunk_ids.extend(ids) or read(self, ids)  # noqa: E731
    monkeypatch.setattr(copying._Reader, "_tokens", spy)
    return chunk_ids


@pytest.fixture
def saved(project):
    add(project, *(f"w{i}/lemma{i} and" for i in range(20)), per_chunk=1)
    refresh(project)


def on_disk(folder):
    return b"".join(path.read_bytes() for path in folder.glob("*/*"))


def kinds(folder):
    return sorted(path.suffix for path in folder.glob("*/*.*"))


def test_only_changed_chunks_are_read_even_after_a_restart(project, saved, find, reads):
    restart()
    assert find("w3 and") == ["w3 and"]
    assert reads == []
    decision = decide(project, "w3", member(project, "ann"))
    assert find('[tag="X" & person="ann"]') == find('[lemma="w3"]') == ["w3"]
    assert reads == []  # The decision is replayed.
    change(project, "w3", lemma="new")
    assert find('[lemma="new" & person="ann"]') == ["w3"]
    assert reads == [decision.token.sentence.chunk_id]


def test_an_unchanged_project_costs_one_query(project, saved, django_assert_num_queries):
    search(project, "w1", doubtful=DOUBTFUL)
    with django_assert_num_queries(3):  # With the start and the end of its transaction.
        search(project, "w1", doubtful=DOUBTFUL).hits(0, 9)


def test_few_changes_are_saved_as_patches_and_many_as_a_base(
    project, saved, find, reads, folder, monkeypatch
):
    monkeypatch.setattr(keeping, "MOST_PATCHES", 3)
    for changed, patches in enumerate([1, 2, 3, 1, 2, 0], 1):
        files = [".base", *[".patch"] * patches]
        change(project, f"w{changed}", form=f"New{-changed}", lemma=f"é{changed}")
        refresh(project)
        restart()
        new = [f"New{-i}" for i in range(1, changed + 1)]
        assert find('"New.*"') == find('[lemma="é."]') == new
        assert find("[] []", order="text")[:2] == ["w0 and", "New-1 and"]
        assert find(f"new{-changed}") == new[-1:]
        assert (kinds(folder), len(reads)) == (files, changed)


def test_a_search_takes_up_what_another_process_has_saved(project, saved, find, reads):
    change(project, "w1", form="mine")
    assert find("mine") == ["mine"]
    change(project, "w2", form="theirs")
    worker = keeping._Keeper(keeping._folder(project))
    worker.update(project.pk)
    worker.save()
    reads.clear()
    assert find('"mine|theirs"') == ["mine", "theirs"]
    assert reads == []


def test_a_slow_process_saves_no_patch_for_a_base_that_is_gone(project, saved, find, folder):
    change(project, "w1", form="patched")
    slow = keeping._Keeper(keeping._folder(project))
    slow.update(project.pk)
    change(project, "and", form="or")
    refresh(project)
    slow.save()
    assert kinds(folder) == [".base"]
    assert find("patched or") == ["patched or"]


@pytest.mark.parametrize("step", [1, -1])
def test_a_whole_copy_outlasts_a_portion_whichever_is_saved_first(project, find, reads, step):
    add(project, *"abcde", per_chunk=1)
    job, tick = (keeping._Keeper(keeping._folder(project)) for _ in range(2))
    job.update(project.pk)
    tick.update(project.pk, most_chunks=2)
    for keeper in [job, tick][::step]:
        keeper.save()
    reads.clear()
    assert (find("[]"), reads) == (list("abcde"), [])


def test_splits_joins_and_retired_tokens(project, find):
    add(project, "a b", "c d", "e f", per_chunk=1)
    before = search(project, "[]+", doubtful=DOUBTFUL)
    first, second, _ = Sentence.objects.order_by("position")
    change(project, "b", state=Token.State.RETIRED)
    change(project, "c", position=2)
    with ledger.writing(project.pk):
        second.tokens.update(sentence=first)
        ledger.revise([first.chunk_id, second.chunk_id])
    assert find("[]+") == ["a d c", "e f"]
    refresh(project)
    restart()
    assert find("[]+") == ["a d c", "e f"]
    assert shown(before.hits(0, 9)) == ["a b", "c d", "e f"]


def test_a_sentence_that_moves_during_a_search_is_found_once(project, find, monkeypatch):
    add(project, "a", "b", per_chunk=1)
    assert find("[]") == ["a", "b"]
    change(project, "a", lemma="stale")
    chunks, read = list(Chunk.objects.order_by("pk").values_list("pk", flat=True)), copying._Reader

    def move():
        with ledger.writing(project.pk):
            Sentence.objects.update(chunk=chunks[0])
            ledger.revise(chunks)

    monkeypatch.setattr(copying, "_Reader", lambda *given: at_once(move) and read(*given))
    assert find("[]") == ["a", "b"]


def test_a_large_vocabulary_takes_new_words_without_doubling_old_ones(project, find):
    add(project, " ".join(f"w{i}" for i in range(300)))
    assert find("w7") == ["w7"]
    add(project, "W7 w7 new")
    assert find("w7") == ["w7", "W7", "w7"]
    assert len(keeping.current(project).forms) == 303


def test_an_upload_shows_once_it_is_ready_in_its_own_place(project, find):
    early = add(project, "early")
    add(project, "late")
    for state, words in [("importing", ["late"]), ("ready", ["early", "late"])]:
        with ledger.writing(project.pk):
            Upload.objects.filter(pk=early.upload_id).update(state=state)
        assert find("[]") == words


def test_a_deleted_documents_words_leave_the_disk(project, saved, find, folder):
    document = add(project, "secret/hidden")
    tend()
    assert b"secret" in on_disk(folder)
    with ledger.writing(project.pk):
        project.documents.filter(pk=document.pk).update(deleting=True)
    assert find("secret") == []
    restart()
    tend()
    assert b"secret" not in on_disk(folder)
    assert b"hidden" not in on_disk(folder)
    assert find('[lemma="lemma19"] "and"') == ["w19 and"]
    project.delete()
    tend()
    assert list(folder.iterdir()) == []


def test_files_from_another_history_are_not_believed(project, saved, find):
    revisions = dict(Chunk.objects.values_list("pk", "revision"))
    writes = Totals.objects.get().writes
    change(project, "w1", form="lost")
    refresh(project)
    project.tokens.filter(form="lost").update(form="w1")  # As a restored backup would have it.
    Chunk.objects.bulk_update([Chunk(pk, revision=r) for pk, r in revisions.items()], ["revision"])
    Totals.objects.update(writes=writes)
    change(project, "w1", form="kept")
    restart()
    assert (find("lost"), find("kept")) == ([], ["kept"])


def test_a_transaction_sees_its_own_writes_and_leaves_no_trace(project, saved, find):
    with ledger.writing(project.pk):
        assert find("w1") == ["w1"]
        ledger.revise(list(Chunk.objects.values_list("pk", flat=True)))
        project.tokens.filter(form="w1").update(form="dropped")
        assert find("dropped") == ["dropped"]
        connection.set_rollback(True)
    change(project, "w2", form="other")
    assert (find("dropped"), find('"w1|other"')) == ([], ["w1", "other"])


@pytest.mark.parametrize("kept_bytes", [0, 30, -100])
def test_a_damaged_file_is_replaced(project, saved, find, folder, reads, kept_bytes):
    restart()
    [path] = folder.glob("*/*.base")
    path.write_bytes(path.read_bytes()[:kept_bytes])
    assert find("w3") == ["w3"]
    tend()
    restart()
    assert (find("w4"), len(reads)) == (["w4"], 20)


def test_search_works_when_its_files_cannot_be_written(project, find, folder, monkeypatch, caplog):
    monkeypatch.setattr(keeping, "UNSAVED_CHUNKS", 0)
    folder.touch()
    add(project, "a")
    assert find("a") == ["a"]
    assert "could not be saved" in caplog.text


def test_the_tick_catches_up_in_portions(project, find, reads, monkeypatch):
    monkeypatch.setattr(keeping, "CHUNKS_A_TICK", 2)
    add(project, *"abcde", per_chunk=1)
    for total in (2, 4, 5, 5):
        tend()
        assert len(reads) == total
    restart()
    assert (find("[]"), len(reads)) == (list("abcde"), 5)


def test_threads_search_and_save_at_once(project, saved, find):
    def correct(word):
        change(project, word, form=f"new{word}")
        refresh(project)
        return find(f"new{word} and")

    words = ["w1", "w2", "w3", "w4"]
    found = at_once(*(lambda word=word: correct(word) for word in words))
    assert found == [[f"new{word} and"] for word in words]
