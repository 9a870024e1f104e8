"""Files in PostgreSQL, so that every machine that reaches a row also reaches its file."""

import errno
import io
from collections.abc import Iterator
from contextlib import closing, nullcontext, suppress
from typing import Any, Self

import psycopg
from django.core.files import File
from django.core.files.storage import Storage
from django.db import DatabaseError, connection
from psycopg.pq import TransactionStatus

# The size of every piece but a file's last. Stored files depend on it.
PIECE_BYTES = 2**20


def _is_free(*, to_write: bool) -> bool:
    """Whether this thread's connection can take a statement, and will keep what it writes."""
    if connection.connection is None or connection.needs_rollback:
        return False
    status = connection.connection.info.transaction_status
    if status == TransactionStatus.INTRANS:  # Outside `atomic`, a snapshot that is rolled back.
        return connection.in_atomic_block or not to_write
    return bool(status == TransactionStatus.IDLE)  # Else it is broken, or amid a COPY.


def _execute(sql: str, *values: object) -> list[tuple[Any, ...]]:
    reads = sql.startswith("SELECT")
    own = nullcontext(connection) if _is_free(to_write=not reads) else closing(connection.copy())
    # Django's cursor would spell the bytes out in hexadecimal.
    with own as link, link.cursor(), link.wrap_database_errors:
        cursor = psycopg.Cursor(link.connection).execute(sql.encode(), values, binary=True)
        return cursor.fetchall() if reads else []


def _missing(name: str) -> FileNotFoundError:
    return FileNotFoundError(errno.ENOENT, "No such file in the database", name)


class _Reader(io.RawIOBase):
    def __init__(self, name: str, size: int) -> None:
        self.name, self.size, self._position = name, size, 0
        self._number, self._piece = -1, memoryview(b"")

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self.size)[whence]
        if position < 0:
            raise OSError(errno.EINVAL, "Seek before the start of the file", self.name)
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self.size:
            return 0
        number, start = divmod(self._position, PIECE_BYTES)
        if number != self._number:
            sql = "SELECT data FROM storage_piece WHERE name = %s AND number = %s"
            if not (rows := _execute(sql, self.name, number)):
                raise _missing(self.name)  # Deleted since it was opened.
            self._number, self._piece = number, memoryview(rows[0][0])
        part = self._piece[start : start + len(buffer)]
        buffer[: len(part)] = part
        self._position += len(part)
        return len(part)


class _StoredFile(File):  # type: ignore[type-arg]
    """Once closed, Django's own would look for its name on the local disk."""

    def __init__(self, name: str, size: int) -> None:
        super().__init__(io.BufferedReader(_Reader(name, size)), name)
        self.size = size

    def open(self, *arguments: Any, **options: Any) -> Self:
        if self.closed:
            self.file = io.BufferedReader(_Reader(str(self.name), self.size))
        self.seek(0)
        return self


def _pieces(content: "File[Any]") -> Iterator[bytes]:
    """At least one, and all full but the last, however the stream hands its bytes over."""
    held = bytearray()
    for chunk in content.chunks(PIECE_BYTES):
        held += chunk.encode() if isinstance(chunk, str) else chunk
        while len(held) > PIECE_BYTES:
            yield bytes(held[:PIECE_BYTES])
            del held[:PIECE_BYTES]
    yield bytes(held)


class DatabaseStorage(Storage):
    """A file that is saved or deleted inside `atomic` shares the fate of that transaction."""

    def _open(self, name: str, mode: str = "rb") -> "File[bytes]":
        if mode != "rb":
            raise ValueError(f"A stored file can only be read as bytes, not with mode {mode!r}")
        return _StoredFile(name, self.size(name))

    def _save(self, name: str, content: "File[Any]") -> str:
        insert = "INSERT INTO storage_piece (name, number, data) VALUES (%s, %s, %s)"
        pieces = _pieces(content)
        first = next(pieces)
        # What a killed writer left under this name.
        _execute("DELETE FROM storage_piece WHERE name = %s AND number > 0", name)
        try:
            for number, piece in enumerate(pieces, 1):
                _execute(insert, name, number, piece)
        except BaseException:
            with suppress(DatabaseError):
                self.delete(name)
            raise
        _execute(insert, name, 0, first)
        return name

    def delete(self, name: str) -> None:
        _execute("DELETE FROM storage_piece WHERE name = %s", name)

    def exists(self, name: str) -> bool:
        return bool(_execute("SELECT 1 FROM storage_piece WHERE name = %s AND number = 0", name))

    def size(self, name: str) -> int:
        sql = "SELECT min(number), sum(octet_length(data)) FROM storage_piece WHERE name = %s"
        [(first, size)] = _execute(sql, name)
        if first != 0:
            raise _missing(name)
        return int(size)

    def listdir(self, path: str) -> tuple[list[str], list[str]]:
        folder = f"{path.rstrip('/')}/" if path else ""
        sql = "SELECT name FROM storage_piece WHERE number = 0 AND starts_with(name, %s)"
        parts = [name.removeprefix(folder).partition("/") for (name,) in _execute(sql, folder)]
        folders = {first for first, slash, _ in parts if slash}
        return sorted(folders), sorted(first for first, slash, _ in parts if not slash)
