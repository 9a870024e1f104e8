"""Arrays and lists of text in one binary field, without pickle."""

import io
import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

_TEXTS = "texts"


def pack(is_kept: bool = True, /, **parts: NDArray[Any] | list[str]) -> bytes:
    """What `is_kept` for long is worth compressing."""
    texts = {name: part for name, part in parts.items() if isinstance(part, list)}
    arrays: dict[str, Any] = {name: part for name, part in parts.items() if name not in texts}
    arrays[_TEXTS], file = np.frombuffer(json.dumps(texts).encode(), np.uint8), io.BytesIO()
    (np.savez_compressed if is_kept else np.savez)(file, **arrays)
    return file.getvalue()


def unpack(packed: bytes | memoryview) -> dict[str, Any]:
    parts: dict[str, Any] = dict(np.load(io.BytesIO(packed), allow_pickle=False))
    parts.update(json.loads(parts.pop(_TEXTS).tobytes()))
    return parts
