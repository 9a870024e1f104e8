from contextlib import suppress
from pathlib import Path

import pytest
from django.db import connection

from corpora import database
from corpora.models import Tag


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
