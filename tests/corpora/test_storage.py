"""What the application asks of its storage, on disk with SQLite and in PostgreSQL."""

import io
import random
import tracemalloc
import zipfile
from contextlib import suppress
from uuid import uuid4

import pytest
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage as storage
from django.db import DatabaseError, connection, transaction

from corpora.search.copying import one_moment
from corpora.storage import database
from corpora.storage.models import Piece

pytestmark = pytest.mark.django_db
in_database = pytest.mark.only_on("postgresql")
PIECE = 1000
DATA = random.Random(0).randbytes(3 * PIECE + 1)


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(database, "PIECE_BYTES", PIECE)


class Trickle(io.RawIOBase):
    """A pipe: it cannot seek, and gives less than it is asked for."""

    def __init__(self, parts):
        self.read = lambda size=-1: next(parts, b"")


def save(data=DATA):
    parts = (data[at : at + 333] for at in range(0, len(data), 333))
    return storage.save(f"{uuid4().hex}/file", File(Trickle(parts)))


def read(name):
    with storage.open(name) as file:
        return file.read()


@pytest.mark.parametrize("size", [0, 1, PIECE - 1, PIECE, PIECE + 1, 3 * PIECE])
def test_a_file_comes_back_as_it_was_saved(size):
    name = save(DATA[:size])
    assert (read(name), storage.size(name), storage.exists(name)) == (DATA[:size], size, True)
    assert storage.listdir(name.removesuffix("/file")) == ([], ["file"])
    storage.delete(name)
    assert not storage.exists(name)
    for use in (storage.open, storage.size):
        with pytest.raises(FileNotFoundError):
            use(name)


def test_a_closed_file_opens_again_as_a_models_field_expects():
    file = storage.open(save())
    for _ in range(2):
        with file.open("rb"):
            assert file.read() == DATA


def test_it_can_be_read_from_anywhere():
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("a", DATA)
    with storage.open(save(packed.getvalue())) as file:
        assert zipfile.ZipFile(file).read("a") == DATA
    with storage.open(save()) as file:
        for start in (2 * PIECE - 1, 5, len(DATA) - 2, len(DATA) + 5):
            file.seek(start)
            assert file.read(PIECE + 2) == DATA[start : start + PIECE + 2]


def test_a_taken_name_is_not_overwritten():
    name = save()
    assert (read(storage.save(name, ContentFile(b"new"))), read(name)) == (b"new", DATA)


def test_a_file_is_never_held_whole(monkeypatch):
    monkeypatch.setattr(database, "PIECE_BYTES", 50_000)
    tracemalloc.start()
    name = storage.save("large", File(Trickle(bytes(50_000) for _ in range(100))))
    with storage.open(name) as file:
        size = sum(map(len, file.chunks()))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert size == 5_000_000 > 4 * peak


@in_database
def test_a_broken_off_save_leaves_nothing():
    def parts():
        yield DATA
        raise OSError

    with pytest.raises(OSError):  # noqa: PT011
        storage.save("broken", File(Trickle(parts())))
    assert not Piece.objects.filter(name="broken").exists()


@in_database
def test_a_file_that_is_deleted_while_open_does_not_pass_for_a_short_one():
    with storage.open(name := save()) as file:
        storage.delete(name)
        with pytest.raises(FileNotFoundError):
            file.read()


@in_database
@pytest.mark.django_db(transaction=True)
def test_it_works_whatever_the_connection_is_doing():
    with one_moment():
        name = save()
    assert read(name) == DATA
    with connection.cursor() as cursor, cursor.copy("COPY storage_piece FROM STDIN"):
        assert read(name) == DATA
    with transaction.atomic(), connection.cursor() as cursor:
        with suppress(DatabaseError):
            cursor.execute("SELECT 1 / 0")
        storage.delete(name)
    assert not storage.exists(name)
