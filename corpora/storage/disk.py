"""Local file storage that survives a power cut as well as the rows that point into it."""

import os
from pathlib import Path
from typing import IO, Any

from django.core.files.storage import FileSystemStorage


class DurableStorage(FileSystemStorage):
    def save(self, name: str | None, content: IO[Any], max_length: int | None = None) -> str:
        name = super().save(name, content, max_length)
        with Path(self.path(name)).open("rb+") as file:
            os.fsync(file.fileno())
        return name
