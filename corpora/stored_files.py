"""Reading and deleting the files that rows name."""

import io
from functools import partial
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet


def in_memory(name: str) -> io.BytesIO:
    with default_storage.open(name) as file:
        return io.BytesIO(file.read())


def delete_on_commit(name: str) -> None:
    """A backup needs each file for as long as a row names it."""
    transaction.on_commit(partial(default_storage.delete, name), robust=True)


def drop(rows: QuerySet[Any]) -> None:
    """Delete rows that have a `file`, and their files once that has committed."""
    for name in filter(None, rows.values_list("file", flat=True)):
        delete_on_commit(name)
    rows.delete()
