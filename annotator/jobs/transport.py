"""The embedded broker: kombu's filesystem transport, made safe against half-written files."""

from json import JSONDecodeError
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem


class Channel(filesystem.Channel):
    # Nothing is broadcast, and the files that record bindings can be read half-written too.
    supports_fanout = False

    @property
    def data_folder_in(self) -> str:
        """Made again if someone has cleared it away."""
        folder = str(self.transport_options["data_folder_in"])
        Path(folder).mkdir(exist_ok=True)
        return folder

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        try:
            return super()._get(queue)
        except (JSONDecodeError, OSError):
            # Taken before its sender wrote it, or the disk is full. A later tick makes up for it.
            raise Empty from None


class Transport(filesystem.Transport):
    Channel = Channel
