"""The backup file: a zip with a manifest, the tables and the stored files. Each has a checksum."""

import json
import os
import shutil
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import IO, cast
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

Member = tuple[str, Iterable[bytes]]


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


def room_in(folder: Path) -> int:
    """The bytes that a backup may take there."""
    shared = home.HOME.exists() and home.HOME.stat().st_dev == folder.stat().st_dev
    return shutil.disk_usage(folder).free - RESERVED_BYTES * shared


def _open(name: str) -> IO[bytes] | None:
    try:
        return default_storage.open(name)
    except FileNotFoundError:
        return None


class _Outlet:
    """Takes what the zip writes, until it is passed on."""

    def __init__(self) -> None:
        self.pieces: list[bytes] = []

    def write(self, data: bytes) -> int:
        self.pieces.append(data)
        return len(data)

    def flush(self) -> None:
        pass

    def take(self) -> bytes:
        taken, self.pieces = self.pieces, []
        return b"".join(taken)


class Snapshot:
    """A backup of this moment, as a stream. It holds up no writer."""

    def __init__(self) -> None:
        self.migrations, every = current_tables()
        if not self.migrations:
            raise BackupError("there is nothing to back up: the database is empty")
        self.tables = tables.worth_keeping(every)
        self.missing: list[str] = []

    def _members(self) -> Generator[Member, None, None]:
        yield MARK, [str(FORMAT).encode()]
        copied: set[str] = set()
        absent: set[str] = set()
        # A job may delete a file after the moment has begun. A later moment no longer names it.
        while True:
            with one_moment():
                named = tables.file_names(self.tables.values())
                new = named - copied - absent
                for name in sorted(new):
                    if (file := _open(name)) is not None:
                        with file:
                            yield FILES + name, pieces(file)
                        copied.add(name)
                if new <= copied:
                    self.missing = sorted(named & absent)
                    yield from self._database(sorted(named & copied))
                    return
                absent |= new - copied

    def _database(self, files: list[str]) -> Iterator[Member]:
        manifest = Manifest(
            tagsift=version("tagsift"),
            created=timezone.now().isoformat(timespec="seconds"),
            migrations=list(map(list, self.migrations)),
            tables={name: tables.columns_of(table) for name, table in self.tables.items()},
            files=files,
            missing=self.missing,
        )
        for name, table in self.tables.items():
            with closing(tables.lines_of(table)) as lines:
                yield TABLES + name, lines
        yield MANIFEST, [json.dumps(asdict(manifest), indent=1).encode()]

    def stream(self) -> Generator[bytes, None, None]:
        outlet = _Outlet()
        archive = ZipFile(cast(IO[bytes], outlet), "w", ZIP_DEFLATED, compresslevel=1)
        with archive, closing(self._members()) as members:
            for name, content in members:
                with archive.open(name, "w", force_zip64=True) as member:
                    for piece in content:
                        member.write(piece)
                        yield outlet.take()
        yield outlet.take()

    def save(self, path: Path, count: Callable[[int], object] = lambda size: None) -> None:
        """The file gets its name once it is whole and on the disk."""
        private = partial(os.open, mode=0o600)
        with (
            replacing(path) as draft,
            open(draft, "wb", opener=private) as out,
            closing(self.stream()) as stream,
        ):
            on_disk = draft.is_file()
            for piece in stream:
                if on_disk and room_in(draft.parent) < len(piece):
                    raise BackupError(f"the disk of {draft.parent} is too full for a backup")
                count(out.write(piece))
            if on_disk:
                out.flush()
                os.fsync(out.fileno())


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
