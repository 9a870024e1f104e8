"""Which tests run on which database, and databases for the processes that tests start."""

import os
import shutil
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit
from uuid import uuid4

import pytest
from django.db import connection

from tests.support import DATABASE_URLS

FIXTURES = {"db", "transactional_db", "live_server"}


def pytest_configure(config):
    config.addinivalue_line("markers", "database: touches a database, so is run on both")
    config.addinivalue_line("markers", "only_on(vendor): is about 'sqlite' or 'postgresql' alone")


@pytest.hookimpl(tryfirst=True)  # Before `-m` is applied.
def pytest_collection_modifyitems(config, items):
    here, elsewhere = [], []
    for item in items:
        only_on = item.get_closest_marker("only_on")
        if only_on or item.get_closest_marker("django_db") or FIXTURES & set(item.fixturenames):
            item.add_marker("database")
        assert not only_on or only_on.args[0] in ("sqlite", "postgresql"), item.nodeid
        (elsewhere if only_on and only_on.args[0] != connection.vendor else here).append(item)
    config.hook.pytest_deselected(items=elsewhere)
    items[:] = here


@contextmanager
def _postgres_copy(template, blocker):
    def execute(sql):
        with blocker.unblock(), connection._nodb_cursor() as cursor:
            cursor.execute(sql)

    name = f"test_{uuid4().hex}"
    execute(f'CREATE DATABASE {name} TEMPLATE "{template}"')
    yield name
    execute(f"DROP DATABASE {name} WITH (FORCE)")


def _empty_by_deleting(patch):
    """TRUNCATE makes new files for each table and index, which takes longer than most tests."""
    operations = type(connection.ops)
    truncate = operations.sql_flush

    def sql_flush(self, style, tables, **options):
        if options.get("reset_sequences"):
            return truncate(self, style, tables, **options)
        return [";".join(f"DELETE FROM {self.quote_name(table)}" for table in tables)]

    patch.setattr(operations, "sql_flush", sql_flush)


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker, tmp_path_factory):
    """Gives a copy of the database as the migrations left it."""
    connection.close()
    name = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite":
        yield shutil.copy(name, tmp_path_factory.mktemp("migrated"))
        return
    with _postgres_copy(name, django_db_blocker) as copy, pytest.MonkeyPatch.context() as patch:
        _empty_by_deleting(patch)
        yield copy


@pytest.fixture
def new_home(db, django_db_setup, django_db_blocker, tmp_path):
    """Makes a data folder for `run` and `Server`, with its own database of this run's kind."""

    def new_home(name="home", *, migrated=True):
        home = tmp_path / name
        if connection.vendor == "postgresql":
            template = django_db_setup if migrated else "template0"
            copy = stack.enter_context(_postgres_copy(template, django_db_blocker))
            server = urlsplit(os.environ["TEST_DATABASE_URL"])
            DATABASE_URLS[home] = server._replace(path=copy).geturl()
        elif migrated:
            home.mkdir()
            shutil.copy(django_db_setup, home / "tagsift.sqlite3")
        return home

    with ExitStack() as stack:
        yield new_home
