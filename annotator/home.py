"""The data folder. Nothing is created in it until something needs to be stored."""

import os
import secrets
from contextlib import suppress
from functools import cache
from pathlib import Path

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import IntegrityError, connection
from filelock import FileLock
from platformdirs import user_data_path

HOME = Path(os.environ.get("TAGSIFT_HOME") or user_data_path("tagsift")).expanduser().absolute()
SPOOL = HOME / "spool"
KEY_NAME, KEY_BYTES = "secret-key", 50


def lock(name: str) -> FileLock:
    HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(HOME / f"{name}.lock")


def whereabouts() -> str:
    if connection.vendor == "postgresql":
        return f"the PostgreSQL database {connection.settings_dict['NAME']}"
    return str(HOME)


def _key_of_all_machines() -> str:
    if not default_storage.exists(KEY_NAME):
        with suppress(IntegrityError):  # Another machine was quicker.
            default_storage.save(KEY_NAME, ContentFile(secrets.token_urlsafe(KEY_BYTES).encode()))
    with default_storage.open(KEY_NAME) as file:
        return str(file.read().decode())


@cache
def secret_key() -> str:
    """Made at the first start, and kept with the data."""
    if connection.vendor == "postgresql":
        return _key_of_all_machines()
    path = HOME / KEY_NAME
    with lock(KEY_NAME):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(KEY_BYTES))
        return path.read_text()
