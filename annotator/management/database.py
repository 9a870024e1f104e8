"""For the commands that need a database. The others start sooner without these imports."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from annotator import home
from corpora.formats.base import clean
from corpora.models import Project

# Well below a job's lease. Machines also compare times to see which of two acts came first.
MAX_CLOCK_SKEW_SECONDS = 5
MIGRATION_LOCK = 0x7A6517F7  # Any number, among this database's advisory locks.


@contextmanager
def migration_lock() -> Iterator[None]:
    """Also makes the data folder."""
    with home.lock("migrate"):
        if connection.vendor != "postgresql":
            yield
            return
        with closing(connection.copy()) as holder, holder.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
            yield


def _migrations() -> tuple[bool, bool]:
    """Whether any are applied, and whether any are missing."""
    executor = MigrationExecutor(connection)
    loader = executor.loader
    if loader.applied_migrations.keys() - loader.disk_migrations.keys():
        raise CommandError("the database is of a newer Tagsift than this one: upgrade here too")
    missing = executor.migration_plan(loader.graph.leaf_nodes())
    return bool(loader.applied_migrations), bool(missing)


def _place() -> str:
    name, host = connection.settings_dict["NAME"], connection.settings_dict["HOST"]
    return f"{name} on {host}" if host else str(name)


def _needs_migrating() -> CommandError:
    advice = "stop Tagsift on all machines and run `tagsift migrate`"
    return CommandError(f"the database {_place()} is not up to date: {advice}")


def prepare_database(*, upgrade: bool = False) -> None:
    """Create the data folder and the tables.

    Other machines may be at work on a PostgreSQL, so an older one is changed only with `upgrade`.
    """
    with migration_lock():
        home.SPOOL.mkdir(exist_ok=True)
        begun, missing = _migrations()
        if missing and begun and not upgrade and connection.vendor == "postgresql":
            raise _needs_migrating()
        if missing:
            call_command("migrate", verbosity=0)
    home.secret_key()


def _check_clock() -> None:
    with connection.cursor() as cursor:
        before = time.time()
        cursor.execute("SELECT extract(epoch FROM clock_timestamp())")
        theirs = float(cursor.fetchone()[0])
    if (skew := max(before - theirs, theirs - time.time())) > MAX_CLOCK_SKEW_SECONDS:
        raise CommandError(
            f"this machine's clock is {skew:.0f} seconds off the database's: turn on NTP on both"
        )


def require_ready() -> None:
    """For one process of several: refuse a setup in which they would not find each other."""
    if connection.vendor == "postgresql":
        if settings.CELERY_BROKER_URL == "filesystem://":
            raise CommandError(
                "set CELERY_BROKER_URL to a Redis that all machines reach, or use `tagsift serve`"
            )
        _check_clock()
    with migration_lock():
        home.SPOOL.mkdir(exist_ok=True)
        begun, missing = _migrations()
    if not begun:
        raise CommandError(
            f"the database {_place()} is empty: check DATABASE_URL, or run `tagsift migrate`"
        )
    if missing:
        raise _needs_migrating()
    home.secret_key()


def project_called(name: str) -> Project:
    if project := Project.objects.filter(name=clean(name)).first():
        return project
    names = ", ".join(Project.objects.order_by("name").values_list("name", flat=True))
    raise CommandError(f"no project is called {name!r}; there are: {names or 'none'}")
