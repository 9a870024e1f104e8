"""The few things that are done differently on SQLite and PostgreSQL."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from functools import cache, partial
from itertools import compress
from pathlib import Path
from typing import Any, TypeVar

from django.db import OperationalError, connection, transaction
from django.db.models import Model
from django.db.models.expressions import RawSQL
from filelock import FileLock

# Large enough to batch page writes, small enough to be copied back in well under 100 ms.
CHECKPOINT_BYTES = 8_000_000
BUSY_SECONDS = 30
POLL_SECONDS = 0.001
# Well under the second after which PostgreSQL would end a deadlock at either party's cost.
PATIENCE_MILLISECONDS = 300
_LOCK_NOT_AVAILABLE = "55P03"

T = TypeVar("T")
# For each table, SQL with its values.
Conditions = dict[type[Model], tuple[str, Sequence[Any]]]


def insert_rows(
    model: type[Model], columns: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    """Insert about three times as fast as `bulk_create`."""
    target = f"{model._meta.db_table} ({', '.join(columns)})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            marks = ", ".join(["%s"] * len(columns))
            cursor.executemany(f"INSERT INTO {target} VALUES ({marks})", rows)  # type: ignore[arg-type]


def _as_text(value: object) -> str:
    return f"\\x{value.hex()}" if isinstance(value, bytes) else str(value)


def update_rows(
    model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[object]]
) -> None:
    """Set `columns` from rows that hold their values and then the id."""
    table = model._meta.db_table
    if not rows:
        return
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql" and len(rows) > 1:
            fields = {field.column: field for field in model._meta.concrete_fields}
            names = [*columns, "id"]
            new = {name: f"new.{name}::{fields[name].cast_db_type(connection)}" for name in names}
            # As JSON, since psycopg spells out an array in Python, a value at a time.
            lists = ", ".join(["json_array_elements_text(%s::json)"] * len(names))
            as_json = partial(json.dumps, ensure_ascii=False, default=_as_text)
            values = list(zip(*rows, strict=True))
            cursor.execute(
                f"UPDATE {table} SET {', '.join(f'{name} = {new[name]}' for name in columns)} "
                f"FROM ROWS FROM ({lists}) AS new({', '.join(names)}) "
                # Without the range it would read a table of middling size whole.
                f"WHERE {table}.id = {new['id']} AND {table}.id BETWEEN %s AND %s",
                [*map(as_json, values), min(values[-1]), max(values[-1])],
            )
        else:
            assignments = ", ".join(f"{name} = %s" for name in columns)
            statement = f"UPDATE {table} SET {assignments} WHERE id = %s"
            # psycopg's `executemany` sets up a pipeline, which takes longer than one row.
            cursor.executemany(statement, rows) if rows[1:] else cursor.execute(statement, rows[0])  # type: ignore[arg-type]


def id_list(ids: Iterable[int]) -> str:
    return ", ".join([f"{pk:d}" for pk in ids]) or "NULL"


def listed(ids: Iterable[int]) -> RawSQL:
    """For `__in`, where there are hundreds: Django takes longer over them than the database."""
    return RawSQL(id_list(ids), ())


def execute(statement: str, values: Sequence[Any] = ()) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement, values)


def query(statement: str, values: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
    """For the time under a project's lock, where building a query would take most of it."""
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return list(cursor.fetchall())


@contextmanager
def pipelined() -> Iterator[None]:
    """Wait for PostgreSQL only where rows are fetched. So `update()` cannot tell its count here."""
    if has_one_writer():
        yield
        return
    with connection.wrap_database_errors, connection.connection.pipeline():
        yield


def with_rows(conditions: Conditions) -> set[type[Model]]:
    """The tables that have a row which meets their condition."""
    tests = (
        f"EXISTS (SELECT 1 FROM {m._meta.db_table} WHERE {c[0]})" for m, c in conditions.items()
    )
    values = [value for _, own in conditions.values() for value in own]
    return set(compress(conditions, query(f"SELECT {', '.join(tests)}", values)[0]))


def has_one_writer() -> bool:
    return connection.vendor == "sqlite"


@contextmanager
def bulk_transaction() -> Iterator[None]:
    """One whose commit does not wait for the disk.

    A power cut can undo it, but only whole and with all that came after it. The next ordinary
    commit, such as a decision's, makes it last.
    """
    if connection.in_atomic_block:
        with transaction.atomic():
            yield
    elif has_one_writer():
        execute("PRAGMA synchronous=NORMAL")
        try:
            with write_turn(), transaction.atomic():
                yield
        finally:
            execute("PRAGMA synchronous=FULL")
    else:
        with transaction.atomic():
            execute("SET LOCAL synchronous_commit=off")
            yield


@contextmanager
def brief_transaction() -> Iterator[None]:
    """One that lasts like any other. On PostgreSQL it frees its locks before it awaits the disk."""
    if has_one_writer() or connection.in_atomic_block:
        with write_turn(), transaction.atomic():
            yield
        return
    with bulk_transaction():
        yield
    execute("SELECT pg_logical_emit_message(true, 'tagsift', '')")  # The least that is a commit.


@contextmanager
def impatient_transaction() -> Iterator[None]:
    """A bulk one on PostgreSQL that may take locks in any order: if it must wait, it is undone."""
    try:
        with bulk_transaction():
            execute(f"SET LOCAL lock_timeout = {PATIENCE_MILLISECONDS}")
            yield
    except OperationalError as error:
        if getattr(error.__cause__, "sqlstate", None) != _LOCK_NOT_AVAILABLE:
            raise


def meanwhile(work: Callable[[], T]) -> Callable[[], T]:
    """Have this done while the caller waits for PostgreSQL. Gives the way to ask for the result.

    On SQLite, and inside a transaction, it is done only then.
    """
    if has_one_writer() or connection.in_atomic_block:
        return cache(work)

    def in_thread() -> T:
        with closing(connection):
            return work()

    pool = ThreadPoolExecutor(1)
    future = pool.submit(in_thread)
    pool.shutdown(wait=False)
    return future.result


def check_references() -> None:
    """Have PostgreSQL check new rows' foreign keys now, and not at the commit, under a lock."""
    if not has_one_writer():
        connection.check_constraints()


def analyse(*models: type[Model]) -> None:
    """Renew PostgreSQL's statistics. SQLite plans without any."""
    if not has_one_writer():
        execute(f"ANALYZE (SKIP_LOCKED) {', '.join(model._meta.db_table for model in models)}")


def _copy_log(name: str, guard: str) -> None:
    with connection.wrap_database_errors, closing(sqlite3.connect(name, BUSY_SECONDS)) as other:
        other.executescript(guard)
        query("PRAGMA wal_checkpoint(PASSIVE)")


def checkpoint() -> None:
    """Copy SQLite's write-ahead log into the database once it has grown large.

    Before 3.51.3, data can be lost if a commit restarts the log just as a checkpoint begins. So
    automatic checkpoints are off, and these run while a second connection reads or bars commits.
    A reader of the log prevents the restart, and a reader of the database alone prevents copying.
    """
    name = connection.settings_dict["NAME"]
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    connection.ensure_connection()  # An open connection keeps the log file in place.
    log = Path(f"{name}-wal")
    if log.exists() and log.stat().st_size > CHECKPOINT_BYTES:
        for _ in range(2):  # One that a commit overtakes leaves waiting for the disk to the next.
            _copy_log(name, "BEGIN; SELECT count(*) FROM sqlite_master")
        with write_turn():
            _copy_log(name, "BEGIN IMMEDIATE")


def write_turn() -> AbstractContextManager[object]:
    """Wait for a turn to write to SQLite.

    Its own waiters look less and less often, and so miss the short gaps between bulk writes.
    Here the first waiter holds the door, so that whoever has just written cannot get in again.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return nullcontext()
    door, turn = (FileLock(f"{connection.settings_dict['NAME']}.{x}") for x in ("door", "turn"))
    with door.acquire(BUSY_SECONDS, POLL_SECONDS):
        return turn.acquire(BUSY_SECONDS, POLL_SECONDS)


def let_others_write() -> None:
    """Leave a gap between bulk writes that every waiter in `write_turn` will notice."""
    if connection.vendor == "sqlite":
        time.sleep(3 * POLL_SECONDS)
