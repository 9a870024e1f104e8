"""The backup file: a zip with a manifest, the tables and the stored files. Each has a checksum."""

import json
import os
import shutil
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from annotator import home
from annotator.backups import tables
from annotator.backups.tables import Migration, Table
from annotator.management.base import replacing
from corpora.search.copying import one_moment

# The first member, so that a file is known for a backup even if its end is cut off.
MARK = "tagsift-backup"
_NAME_OFFSET = 30  # of a zip's first member
FORMAT = 1
MANIFEST, TABLES, FILES = "manifest.json", "tables/", "files/"
PIECE_BYTES = 1 << 20
# A backup leaves this much of the data folder's disk, so that correctors can still save.
RESERVED_BYTES = 250_000_000
# What zipfile raises on a file whose bytes have changed.
_DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OverflowError)

Add = Callable[[str, Iterable[bytes]], None]


class BackupError(Exception):
    """The message names the cause."""


@dataclass(frozen=True)
class Manifest:
    tagsift: str
    created: str
    migrations: list[list[str]]
    # The columns of each table.
    tables: dict[str, list[str]]
    files: list[str]
    # Files that rows refer to, and that the storage had lost before the backup.
    missing: list[str]


def current_tables() -> tuple[list[Migration], dict[str, Table]]:
    """The migrations that the database has had, and the tables that they made."""
    loader = MigrationLoader(connection)
    applied = sorted(loader.applied_migrations)
    if unknown := set(applied) - set(loader.disk_migrations):
        raise BackupError(f"the database is of a newer Tagsift: it has {'.'.join(min(unknown))}")
    return applied, tables.tables_at(loader, applied)


def pieces(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, PIECE_BYTES), b"")


def _copy_file(add: Add, name: str) -> bool:
    try:
        source = default_storage.open(name)
    except FileNotFoundError:
        return False
    with source:
        add(FILES + name, pieces(source))
    return True


@contextmanager
def _moment_with_its_files(
    add: Add, kept: Collection[Table]
) -> Iterator[tuple[list[str], list[str]]]:
    """A snapshot of the database whose files are in the archive. Gives those, and the lost ones.

    A job may delete a file after the snapshot was taken. A later snapshot then no longer names it.
    """
    copied: set[str] = set()
    absent: set[str] = set()
    while True:
        with one_moment():
            named = tables.file_names(kept)
            new = sorted(named - copied - absent)
            copied.update(name for name in new if _copy_file(add, name))
            if copied.issuperset(new):
                yield sorted(named & copied), sorted(named & absent)
                return
            absent.update(set(new) - copied)


def _fill(add: Add, migrations: list[Migration], kept: dict[str, Table]) -> Manifest:
    add(MARK, [str(FORMAT).encode()])
    with _moment_with_its_files(add, kept.values()) as (files, missing):
        manifest = Manifest(
            tagsift=version("tagsift"),
            created=timezone.now().isoformat(timespec="seconds"),
            migrations=list(map(list, migrations)),
            tables={name: tables.columns_of(table) for name, table in kept.items()},
            files=files,
            missing=missing,
        )
        for name, table in kept.items():
            with closing(tables.lines_of(table)) as lines:
                add(TABLES + name, lines)
    add(MANIFEST, [json.dumps(asdict(manifest), indent=1).encode()])
    return manifest


def room_in(folder: Path) -> int:
    """The bytes that a backup may take there."""
    shared = home.HOME.exists() and home.HOME.stat().st_dev == folder.stat().st_dev
    return shutil.disk_usage(folder).free - RESERVED_BYTES * shared


def write(path: Path) -> Manifest:
    """Holds up no writer. The file gets its name once it is whole and on the disk."""
    migrations, every = current_tables()
    if not migrations:
        raise BackupError("there is nothing to back up: the database is empty")
    private = partial(os.open, mode=0o600)
    with replacing(path) as draft, open(draft, "wb", opener=private) as out:
        on_disk = draft.is_file()

        def add(name: str, content: Iterable[bytes]) -> None:
            with archive.open(name, "w", force_zip64=True) as member:
                for piece in content:
                    if on_disk and room_in(draft.parent) < len(piece):
                        raise BackupError(f"the disk of {draft.parent} is too full for a backup")
                    member.write(piece)

        with ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            manifest = _fill(add, migrations, tables.worth_keeping(every))
        if on_disk:
            out.flush()
            os.fsync(out.fileno())
    return manifest


def is_backup(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(_NAME_OFFSET + len(MARK))[_NAME_OFFSET:] == MARK.encode()


def _checked(archive: ZipFile) -> Manifest:
    if int(archive.read(MARK)) > FORMAT:
        raise BackupError("a newer Tagsift made this backup. Upgrade, and try again.")
    manifest = Manifest(**json.loads(archive.read(MANIFEST)))
    for name in [*(TABLES + t for t in manifest.tables), *(FILES + f for f in manifest.files)]:
        with archive.open(name) as member:  # Its checksum is compared at its end.
            for _ in pieces(member):
                pass
    return manifest


@contextmanager
def opened(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    """Reads the whole file once, to refuse a damaged one before anything is changed."""
    if path.exists() and not path.is_file():
        raise BackupError("name a backup file, and not a folder or a pipe")
    if not is_backup(path):
        raise BackupError("this file is not a Tagsift backup")
    with path.open("rb") as file:
        try:
            archive = ZipFile(file)
            manifest = _checked(archive)
        except (*_DAMAGE, TypeError, OSError) as error:
            raise BackupError(f"this backup is damaged or incomplete ({error})") from error
        yield archive, manifest
