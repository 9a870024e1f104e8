from contextlib import suppress
from pathlib import Path
from threading import Thread

import pytest
from django.db import connection
from filelock import FileLock, Timeout

from corpora import database, ledger
from corpora.models import Tag
from tests.building import at_once
from tests.support import wait_for


@pytest.mark.only_on("sqlite")
@pytest.mark.django_db(transaction=True)
def test_sqlite_syncs_each_commit_and_is_checkpointed_only_on_request(project, monkeypatch):
    with connection.cursor() as cursor:
        pragmas = ["journal_mode", "synchronous", "wal_autocheckpoint"]
        assert [cursor.execute(f"PRAGMA {name}").fetchone()[0] for name in pragmas] == ["wal", 2, 0]
    file = Path(connection.settings_dict["NAME"])
    before = file.stat().st_size
    Tag.objects.create(project=project, value="x", description="y" * (before + 5_000_000))
    assert file.stat().st_size == before
    monkeypatch.setattr(database, "CHECKPOINT_BYTES", 0)
    database.checkpoint()
    assert file.stat().st_size > before


@pytest.mark.django_db(transaction=True)
def test_only_a_bulk_transaction_commits_without_waiting_for_the_disk():
    def setting():
        sqlite = connection.vendor == "sqlite"
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA synchronous" if sqlite else "SHOW synchronous_commit")
            return cursor.fetchone()[0]

    before = setting()
    with suppress(ZeroDivisionError), database.bulk_transaction():
        assert setting() in (1, "off")
        raise ZeroDivisionError
    assert setting() == before


@pytest.mark.only_on("postgresql")
@pytest.mark.django_db(transaction=True)
def test_a_brief_transaction_ends_only_once_it_is_on_disk(project):
    for value in "xyz":
        with database.brief_transaction():
            Tag.objects.create(project=project, value=value)
            (written,) = database.query("SELECT pg_current_wal_insert_lsn()")
        assert database.query("SELECT pg_current_wal_flush_lsn() > %s", written) == [(True,)]


@pytest.mark.only_on("postgresql")
@pytest.mark.django_db(transaction=True)
def test_an_impatient_transaction_is_undone_if_it_must_wait(project, monkeypatch):
    def impatient():
        with database.impatient_transaction():
            Tag.objects.create(project=project, value="x")
            ledger.lock(project.pk)

    monkeypatch.setattr(database, "PATIENCE_MILLISECONDS", 1)
    with ledger.writing(project.pk):
        at_once(impatient)
    assert not project.tags.exists()
    impatient()
    assert project.tags.count() == 1


@pytest.mark.only_on("sqlite")
@pytest.mark.django_db(transaction=True)
def test_whoever_waits_to_write_comes_before_the_one_who_has_just_written():
    order, door = [], FileLock(f"{connection.settings_dict['NAME']}.door")

    def write(name):
        with database.write_turn():
            order.append(name)

    def is_held():
        with suppress(Timeout), door.acquire(blocking=False):
            return False
        return True

    with database.write_turn():
        (waiter := Thread(target=write, args=["waiter"])).start()
        wait_for(is_held)
    write("job")
    waiter.join()
    assert order == ["waiter", "job"]
