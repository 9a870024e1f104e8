"""Zip files, and the limits on size that hold for what comes out of them too."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

from corpora.formats.base import FormatError

MB = 1_000_000
# An upload is checked whole, in memory, before any of it is stored.
MAX_FILE_MB = 200
MAX_UNPACKED_MB = 1000
MAX_MEMBERS = 10_000
DAMAGED = "the file is damaged or incomplete; save or copy it again"

_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_ENCRYPTED = 1
# With the other methods, zipfile expands a block whole before it checks the declared size.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_SYSTEM_FILES = ("__MACOSX", "Thumbs.db", "desktop.ini")


def check_size(name: str, size: int) -> None:
    if size > MAX_FILE_MB * MB:
        raise FormatError(f"the file is larger than {MAX_FILE_MB} MB; split it", file=name)


def is_zip(data: bytes) -> bool:
    return data.startswith(_SIGNATURES)


@contextmanager
def opened(data: bytes, most_mb: int | None = None) -> Iterator[zipfile.ZipFile]:
    """The archive, once it is known to be within the limits."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check(archive.infolist(), most_mb or MAX_UNPACKED_MB)
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError):
        raise FormatError(DAMAGED) from None


def _check(members: list[zipfile.ZipInfo], most_mb: int) -> None:
    if len(members) > MAX_MEMBERS:
        raise FormatError(f"it holds more than {MAX_MEMBERS:,} files; split it")
    if sum(member.file_size for member in members) > most_mb * MB:
        raise FormatError(f"it unpacks to more than {most_mb:,} MB; split it")
    if any(member.flag_bits & _ENCRYPTED for member in members):
        raise FormatError("it is protected by a password; save it without one")
    if any(member.compress_type not in _METHODS for member in members):
        raise FormatError("its compression is unusual; zip the files with the default, Deflate")


def _is_content(member: zipfile.ZipInfo) -> bool:
    parts = PurePosixPath(member.filename.replace("\\", "/")).parts
    hidden = (p in _SYSTEM_FILES or (p.startswith((".", "~$")) and p != "..") for p in parts)
    return not member.is_dir() and not any(hidden)


def _name(member: zipfile.ZipInfo) -> str:
    """Its path, but never one that leads out of a folder when it is exported and unpacked."""
    parts = member.filename.replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", ".", ".."))


def members(data: bytes) -> Iterator[tuple[str, bytes]]:
    """The files that a person put in the archive, by name."""
    with opened(data) as archive:
        files = sorted(filter(_is_content, archive.infolist()), key=_name)
        if not files:
            raise FormatError("the zip holds no files")
        for member in files:
            if member.file_size > MAX_FILE_MB * MB:
                raise FormatError(f"{_name(member)} is larger than {MAX_FILE_MB} MB; split it")
        for member in files:
            with archive.open(member) as file:  # Reading no more than is declared bounds memory.
                yield _name(member), file.read(member.file_size + 1)
