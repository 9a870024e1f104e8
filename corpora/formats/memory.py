"""What keeps memory flat, however long a file is."""

from collections.abc import Callable
from typing import Any, TypeVar

Value = TypeVar("Value")
# The words that make up nearly all of a text, in some ten megabytes.
_MOST_REMEMBERED = 50_000


class _Memo(dict[Any, Any]):
    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function

    def __missing__(self, key: object) -> Any:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        value = self[key] = self._function(key)
        return value


def memo(function: Callable[[Any], Value]) -> Callable[[Any], Value]:
    """Quicker than `functools.lru_cache`, which packs the arguments of each call."""
    return _Memo(function).__getitem__
