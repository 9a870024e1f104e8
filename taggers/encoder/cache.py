"""Encoded sentences on disk, so that retraining and tagging again need not encode them again."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

import platformdirs

from taggers.model_file import ModelError

# Holds 2.5 million words of a base-sized encoder. Beyond it, the oldest sentences make room.
MOST_BYTES = 4_000_000_000
_WAIT_SECONDS = 60

Forms = tuple[str, ...]


def cache_file() -> Path:
    home = os.environ.get("TAGSIFT_HOME")
    folder = Path(home).expanduser() / "cache" if home else platformdirs.user_cache_path("tagsift")
    return folder / "vectors.sqlite3"


@contextmanager
def open_cache(fingerprint: str) -> Iterator["VectorCache"]:
    """Several processes may share the file, and it may be deleted while none is using it."""
    file = cache_file()
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(file, timeout=_WAIT_SECONDS)) as db:
            yield VectorCache(db, fingerprint)
    except sqlite3.Error as error:
        raise ModelError(f"The encoder's cache, {file}: {error}. It is safe to delete.") from error


class VectorCache:
    def __init__(self, db: sqlite3.Connection, fingerprint: str) -> None:
        self._db, self._fingerprint = db, fingerprint
        # `written` counts all bytes up to and including a row, which tells what is too old.
        db.execute(
            "CREATE TABLE IF NOT EXISTS sentences"
            " (written INTEGER PRIMARY KEY, key BLOB UNIQUE, vectors BLOB)"
        )

    def _key(self, forms: Forms) -> bytes:
        return hashlib.blake2b(json.dumps([self._fingerprint, forms]).encode()).digest()[:16]

    def get(self, forms: Forms) -> bytes | None:
        rows = self._db.execute("SELECT vectors FROM sentences WHERE key = ?", [self._key(forms)])
        return next((bytes(vectors) for (vectors,) in rows), None)

    def put(self, sentences: Mapping[Forms, bytes]) -> None:
        newest = "(SELECT coalesce(max(written), 0) FROM sentences)"
        with self._db:
            self._db.executemany(
                f"INSERT OR IGNORE INTO sentences VALUES ({newest} + ?, ?, ?)",
                [(len(data) + 1, self._key(forms), data) for forms, data in sentences.items()],
            )
            self._db.execute(f"DELETE FROM sentences WHERE written < {newest} - ?", [MOST_BYTES])
