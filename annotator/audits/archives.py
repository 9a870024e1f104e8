"""An audit's files. Each is written under a name of its own, and only then takes its place."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO
from uuid import uuid4
from zipfile import ZIP_DEFLATED, ZipFile

from annotator.audits.models import Audit

CORPUS = "corpus/"


@contextmanager
def draft(audit: Audit) -> Iterator[Path]:
    """A path that no other attempt writes to. What is not moved away from it goes."""
    path = Path(f"{audit.archive.path}.{uuid4().hex}")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)


@contextmanager
def adding_to(path: Path) -> Iterator[ZipFile]:
    """It is on the disk before any row points to it."""
    with ZipFile(path, "a", ZIP_DEFLATED) as archive:
        yield archive
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def checksum(file: IO[bytes]) -> str:
    return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload, no-any-return]


def checksums(archive: ZipFile) -> dict[str, str]:
    """Raises `BadZipFile` if a file is not what was written."""
    sums = {}
    for name in archive.namelist():
        with archive.open(name) as file:
            sums[name] = checksum(file)
    return sums


def clear_up(audit: Audit) -> None:
    """The frozen copy, what killed attempts left, and an archive that was never released."""
    if not audit.archive:
        return
    archive = Path(audit.archive.path)
    for path in archive.parent.glob(f"{archive.name}*"):
        if path != archive or audit.stage != Audit.Stage.RELEASED:
            with suppress(FileNotFoundError):
                path.unlink()
