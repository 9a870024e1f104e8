"""Any table as lines of JSON that both databases can read, and back.

A line holds many rows. Values are spelled as SQLite stores them, with times in UTC and binary
data in Base64. The models are those of a migration state, so that no table can be forgotten.
"""

import json
import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta
from typing import Any, TypeAlias
from uuid import UUID

from django.db import connection, models
from django.db.migrations.loader import MigrationLoader

from corpora.database import insert_rows

Table = type[models.Model]
Field: TypeAlias = "models.Field[Any, Any]"
Migration = tuple[str, str]

# What concerns one server's sign-ins, the list of the backups themselves, and PostgreSQL's
# stored files, which are copied as files.
LEFT_OUT = {
    *("sessions.session", "accounts.startcode", "accounts.failure"),
    *("backups.backup", "storage.piece"),
}
ROWS_A_LINE = 2000
# For tables in which a single value can take megabytes.
LARGE_ROWS_A_LINE = 8
MICROSECOND = timedelta(microseconds=1)
REPLACEMENT = "\N{REPLACEMENT CHARACTER}"


def tables_at(loader: MigrationLoader, migrations: Collection[Migration]) -> dict[str, Table]:
    """Every table by its name, as it is after these migrations."""
    state = loader.graph.make_state(sorted(migrations), real_apps=loader.unmigrated_apps)
    found = state.apps.get_models(include_auto_created=True)
    owned = (table for table in found if table._meta.managed and not table._meta.proxy)
    return dict(sorted((table._meta.db_table, table) for table in owned))


def worth_keeping(tables: dict[str, Table]) -> dict[str, Table]:
    return {name: t for name, t in tables.items() if t._meta.label_lower not in LEFT_OUT}


def _fields(table: Table) -> Sequence[Field]:
    return table._meta.local_concrete_fields


def columns_of(table: Table) -> list[str]:
    return [str(field.column) for field in _fields(table)]


def file_names(tables: Iterable[Table]) -> set[str]:
    """The stored files that rows refer to."""
    return {
        name
        for table in tables
        for field in _fields(table)
        if isinstance(field, models.FileField)
        for name in table._base_manager.values_list(field.name, flat=True)
        if name
    }


def _spelled(value: object) -> str | int:
    match value:
        case datetime():
            return str(value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value)
        case date():
            return str(value)
        case timedelta():
            return value // MICROSECOND
        case UUID():
            return value.hex
        case bytes() | memoryview():
            return b64encode(value).decode()
    raise TypeError(f"a backup cannot hold a {type(value).__name__}")


_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=_spelled).encode


def lines_of(table: Table, without: Collection[str] = ()) -> Generator[bytes, None, None]:
    large = any(isinstance(f, models.BinaryField | models.JSONField) for f in _fields(table))
    names = [field.attname for field in _fields(table) if field.name not in without]
    rows = table._base_manager.order_by("pk").values_list(*names)
    with connection.chunked_cursor() as cursor:
        cursor.execute(*rows.query.sql_with_params())
        while some := cursor.fetchmany(LARGE_ROWS_A_LINE if large else ROWS_A_LINE):
            yield f"{_encode(some)}\n".encode()


def _readers(fields: Sequence[Field]) -> dict[int, Callable[[Any], object]]:
    """For the columns that this database does not take as they are spelled."""
    readers: dict[int, Callable[[Any], object]] = {}
    for place, field in enumerate(fields):
        if isinstance(field, models.BinaryField):
            readers[place] = b64decode
        elif isinstance(field, models.DurationField) and connection.vendor == "postgresql":
            readers[place] = MICROSECOND.__mul__
    return readers


def _without_nul(field: Field, value: object) -> object:
    if not isinstance(value, str):
        return value
    if isinstance(field, models.JSONField):
        return re.sub(r"(\\\\)|\\u0000", lambda found: found[1] or REPLACEMENT, value)
    return value.replace("\0", REPLACEMENT)


def load(table: Table, columns: Sequence[str], lines: Iterable[bytes]) -> int:
    """Gives the number of rows that lost a NUL character, which PostgreSQL cannot store."""
    fields = sorted(_fields(table), key=lambda field: columns.index(field.column))
    readers, quoted, altered = _readers(fields), list(map(connection.ops.quote_name, columns)), 0
    for line in lines:
        rows = json.loads(line)
        if connection.vendor == "postgresql" and b"\\u0000" in line:
            clean = [list(map(_without_nul, fields, row)) for row in rows]
            altered += sum(old != new for old, new in zip(rows, clean, strict=True))
            rows = clean
        for place, read in readers.items():
            for row in rows:
                row[place] = None if row[place] is None else read(row[place])
        with connection.wrap_database_errors:
            insert_rows(table, quoted, rows)
    return altered


# Each gives a table's name, how to drop something of it, and how to make that again.
_INDEXES_AND_KEYS = {
    # In the order in which they were made, as that settles ties in SQLite's plans.
    "sqlite": """
        SELECT tbl_name, 'DROP INDEX "' || name || '"', sql FROM sqlite_master
        WHERE type = 'index' AND sql IS NOT NULL ORDER BY rowid""",
    "postgresql": """
        SELECT indrelid::regclass::text, 'DROP INDEX ' || indexrelid::regclass,
            pg_get_indexdef(indexrelid)
        FROM pg_index WHERE indexrelid NOT IN (SELECT conindid FROM pg_constraint)
        UNION ALL
        SELECT conrelid::regclass::text,
            concat('ALTER TABLE ', conrelid::regclass, ' DROP CONSTRAINT ', quote_ident(conname)),
            concat('ALTER TABLE ', conrelid::regclass, ' ADD CONSTRAINT ', quote_ident(conname),
                ' ', pg_get_constraintdef(oid))
        FROM pg_constraint WHERE contype = 'f'""",
}


@contextmanager
def indexed_afterwards(names: Collection[str]) -> Iterator[None]:
    """Build indexes and check foreign keys once, and not for each row. Call in a transaction."""
    with connection.cursor() as cursor:
        cursor.execute(_INDEXES_AND_KEYS[connection.vendor])
        steps = [(drop, make) for name, drop, make in cursor.fetchall() if name in names]
        for drop, _ in steps:
            cursor.execute(drop)
        yield
        for _, make in steps:
            cursor.execute(make)
    connection.check_constraints(list(names))
