"""Zip files, and the limits on size that hold for what comes out of them too."""

import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO

from corpora.formats.base import Content, Data, FormatError

MB = 1_000_000
# For a file that is held in memory, and for all that a zip of such files holds.
MAX_FILE_MB, MAX_UNPACKED_MB = 200, 1000
# The same for streams. Ten million words of a treebank take 1,300 MB, and a locator has 31 bits.
MAX_STREAMED_MB, MAX_STREAMED_UNPACKED_MB = 2000, 5000
MAX_MEMBERS = 10_000
DAMAGED = "the file is damaged or incomplete; save or copy it again"

_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_ENCRYPTED = 1
# With the other methods, zipfile expands a block whole before it checks the declared size.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_SYSTEM_FILES = ("__MACOSX", "Thumbs.db", "desktop.ini")


def check_size(name: str, size: int, most_mb: int | None = None) -> None:
    if size > (most_mb := most_mb or MAX_FILE_MB) * MB:
        raise FormatError(f"the file is larger than {most_mb:,} MB; split it", file=name)


def is_zip(data: bytes) -> bool:
    return data.startswith(_SIGNATURES)


@contextmanager
def opened(data: Data, most_mb: int | None = None) -> Iterator[zipfile.ZipFile]:
    """The archive, once it is known to be within the limits."""
    try:
        with zipfile.ZipFile(Content(data).binary) as archive:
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


def members(data: Data, most_mb: int, unpacked_mb: int) -> Iterator[tuple[str, IO[bytes]]]:
    """The files that a person put in the archive, by name. Asking for the next one closes each."""
    with opened(data, unpacked_mb) as archive:
        files = sorted(filter(_is_content, archive.infolist()), key=_name)
        if not files:
            raise FormatError("the zip holds no files")
        for member in files:
            if member.file_size > most_mb * MB:
                raise FormatError(f"{_name(member)} is larger than {most_mb:,} MB; split it")
        for member in files:
            with archive.open(member) as packed, SpooledTemporaryFile(MB) as file:
                shutil.copyfileobj(packed, file)  # zipfile gives no more than is declared.
                file.seek(0)
                yield _name(member), file
