"""The data folder. Nothing is created in it until something needs to be stored."""

import os
import secrets
from functools import cache
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

HOME = Path(os.environ.get("TAGSIFT_HOME") or user_data_path("tagsift")).expanduser().absolute()
SPOOL = HOME / "spool"


def lock(name: str) -> FileLock:
    HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(HOME / f"{name}.lock")


@cache
def secret_key() -> str:
    path = HOME / "secret-key"
    with lock("secret-key"):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
