"""An audit's files. Each attempt stores its own, and a row points to one only once it is whole."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO
from uuid import uuid4
from zipfile import ZipFile

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import Q

from annotator.audits.models import Audit
from corpora import ledger

CORPUS = "corpus/"


def _start(audit: Audit) -> str:
    """Of the names of its files. An id alone may come again after a backup is restored."""
    return f"audits/{audit.project_id}/{audit.pk}-{audit.created.timestamp():.6f}-"


def names_of(audit: Audit) -> list[str]:
    """Of its files, and of what killed attempts left."""
    folder = _start(audit).rpartition("/")[0]
    try:
        names = [f"{folder}/{name}" for name in default_storage.listdir(folder)[1]]
    except FileNotFoundError:
        return []
    return [name for name in names if name.startswith(_start(audit))]


@contextmanager
def stored(audit: Audit, file: IO[bytes]) -> Iterator[str]:
    """The name of a copy in the storage. It goes again unless the audit has taken it by the end."""
    name = default_storage.save(_start(audit) + uuid4().hex, File(file))
    try:
        yield name
    finally:
        if not Audit.objects.filter(Q(archive=name) | Q(frozen_copy=name), pk=audit.pk).exists():
            default_storage.delete(name)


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
    """Once it has ended: all but the archive."""
    names = {str(audit.frozen_copy), *names_of(audit)}
    audit.frozen_copy = ""
    with ledger.writing(audit.project_id):
        audit.save(update_fields=["frozen_copy"])
    for name in names - {"", str(audit.archive)}:
        default_storage.delete(name)
