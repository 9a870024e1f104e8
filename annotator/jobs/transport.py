"""The embedded broker: kombu's filesystem transport, made safe against half-written files."""

from json import JSONDecodeError
from queue import Empty
from typing import Any

from kombu.transport import filesystem


class Channel(filesystem.Channel):
    # Nothing is broadcast, and the files that record bindings can be read half-written too.
    supports_fanout = False

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        try:
            return super()._get(queue)
        except JSONDecodeError:
            # Taken before its sender wrote it. The next tick wakes the worker instead.
            raise Empty from None


class Transport(filesystem.Transport):
    Channel = Channel
