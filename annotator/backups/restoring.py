"""Filling an empty install from a backup, wholly or not at all."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from django.core.exceptions import SuspiciousFileOperation
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.files.utils import validate_file_name
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from annotator.backups import tables
from annotator.backups.archive import (
    FILES,
    TABLES,
    BackupError,
    Manifest,
    current_tables,
    opened,
    pieces,
)
from annotator.backups.tables import Migration, Table
from annotator.jobs.models import Job
from taggers.progress import Progress

# Everything that people make belongs to one of these.
ROOTS = {"corpora.project": "projects", "accounts.user": "accounts"}


def _tables_of(manifest: Manifest, migrations: list[Migration]) -> dict[str, Table]:
    loader = MigrationLoader(None)
    if not set(migrations) <= set(loader.disk_migrations):
        raise BackupError(
            f"a newer Tagsift ({manifest.tagsift}) made this backup. Upgrade, and try again."
        )
    known = tables.tables_at(loader, migrations)
    for name, columns in manifest.tables.items():
        if name not in known or sorted(columns) != sorted(tables.columns_of(known[name])):
            raise BackupError(f"this backup's table {name} is not one that Tagsift made")
    for name in manifest.files:
        try:
            validate_file_name(name, allow_relative_path=True)
        except SuspiciousFileOperation:
            raise BackupError(f"this backup names a file outside the storage: {name}") from None
    return known


def _refuse_unless_empty(present: dict[str, Table]) -> None:
    for table in present.values():
        if (what := ROOTS.get(table._meta.label_lower)) and table._base_manager.exists():
            raise BackupError(
                f"this install already has {what}, and a restore needs an empty one. "
                "Point TAGSIFT_HOME at a new folder, or DATABASE_URL at a new PostgreSQL database."
            )


def _migrate_to(migrations: list[Migration]) -> None:
    applied, present = current_tables()
    _refuse_unless_empty(present)
    if not set(applied) <= set(migrations):  # Not every migration can be reversed.
        with connection.schema_editor() as editor:
            for name in present:
                editor.execute(editor.sql_delete_table % {"table": editor.quote_name(name)})
            MigrationRecorder(connection).flush()
    executor = MigrationExecutor(connection)
    whole = executor.migration_plan(executor.loader.graph.leaf_nodes())
    plan = [step for step in whole if (step[0].app_label, step[0].name) in migrations]
    executor.migrate(migrations, plan)


def _is_stored(name: str, member: ZipInfo) -> bool:
    """As it is where only the database is new, or after a restore was killed."""
    if not default_storage.exists(name) or default_storage.size(name) != member.file_size:
        return False
    with default_storage.open(name) as file:
        checksum = 0
        for piece in pieces(file):
            checksum = zlib.crc32(piece, checksum)
    return checksum == member.CRC


@contextmanager
def _files_in_place(archive: ZipFile, names: list[str]) -> Iterator[None]:
    added = []
    try:
        for name in names:
            if not _is_stored(name, info := archive.getinfo(FILES + name)):
                if default_storage.exists(name):
                    default_storage.delete(name)
                else:
                    added.append(name)
                with archive.open(info) as member:
                    content = File(member, name)
                    content.size = info.file_size
                    default_storage.save(name, content)
        yield
    except BaseException:
        for name in added:
            with suppress(Exception):
                default_storage.delete(name)
        raise


def _load(archive: ZipFile, manifest: Manifest, known: dict[str, Table], show: Progress) -> int:
    done, total = 0, sum(archive.getinfo(TABLES + name).file_size for name in manifest.tables)

    def lines_in(name: str) -> Iterator[bytes]:
        nonlocal done
        with archive.open(TABLES + name) as lines:
            for line in lines:
                show((done := done + len(line)) / total)
                yield line

    filled = {name: known[name] for name in manifest.tables}
    with connection.constraint_checks_disabled(), transaction.atomic(), connection.cursor() as sql:
        _refuse_unless_empty(known)
        with tables.indexed_afterwards(filled):
            altered = 0
            for name, table in filled.items():
                sql.execute(f"DELETE FROM {connection.ops.quote_name(name)}")
                altered += tables.load(table, manifest.tables[name], lines_in(name))
        for statement in connection.ops.sequence_reset_sql(no_style(), list(filled.values())):
            sql.execute(statement)
        if connection.vendor == "postgresql":  # SQLite's plans are made for having no statistics.
            sql.execute(f"ANALYZE {', '.join(map(connection.ops.quote_name, filled))}")
    return altered


def restore(path: Path, show: Progress) -> tuple[Manifest, int]:
    """Also gives the number of rows that lost a NUL character."""
    with opened(path) as (archive, manifest):
        migrations = [(app, name) for app, name in manifest.migrations]
        known = _tables_of(manifest, migrations)
        _migrate_to(migrations)
        with _files_in_place(archive, manifest.files):
            altered = _load(archive, manifest, known, show)
    call_command("migrate", verbosity=0)
    # Their workers did not crash, and need not be waited for.
    Job.objects.filter(state=Job.State.RUNNING).update(state=Job.State.QUEUED)
    return manifest, altered
