"""The model file: a zip archive of JSON and arrays. Nothing in it is trusted until checked."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from taggers.arrays import Floats, Ints

FORMAT = "tagsift-model"
FORMAT_VERSION = 2
_HEADER = "model.json"

# What one component stores, by name.
Contents = dict[str, NDArray[Any] | list[str]]


class ModelError(ValueError):
    """A model cannot be trained or read."""


def damaged(what: str) -> ModelError:
    return ModelError(f"The model file is damaged: {what}.")


class Stored:
    """The contents of a file, handed out only in the type, shape and range asked for."""

    def __init__(self, contents: Mapping[str, object]) -> None:
        self._contents = contents

    def __contains__(self, name: str) -> bool:
        return name in self._contents

    def under(self, prefix: str) -> "Stored":
        """The contents whose names start with the prefix, without it."""
        own = (name for name in self._contents if name.startswith(prefix))
        return Stored({name.removeprefix(prefix): self._contents[name] for name in own})

    def strings(self, name: str) -> list[str]:
        value = self._contents.get(name)
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise damaged(f"{name} is not a list of strings")
        return value

    def integers(self, name: str, below: int, length: int | None = None, least: int = 0) -> Ints:
        value = self._vector(name, "iu", length)
        if len(value) and not least <= int(value.min()) <= int(value.max()) < below:
            raise damaged(f"{name} is out of range")
        return value.astype(np.int64)

    def floats(self, name: str, length: int) -> Floats:
        value = self._vector(name, "f", length)
        # No weight comes near this bound, under which sums of weights stay finite.
        if not (np.abs(value) < 1e4).all():
            raise damaged(f"{name} is out of range")
        return value.astype(np.float64)

    def signed_bytes(self, name: str, length: int) -> Ints:
        """As `integers`, for an array too large to widen."""
        value = self._vector(name, "iu", length)
        if value.itemsize > 1:
            raise damaged(f"{name} is out of range")
        return value.view(np.int8)

    def _vector(self, name: str, kinds: str, length: int | None) -> NDArray[Any]:
        value = self._contents.get(name)
        if not isinstance(value, np.ndarray) or value.ndim != 1 or value.dtype.kind not in kinds:
            raise damaged(f"{name} is missing or of the wrong type")
        if length not in (None, len(value)):
            raise damaged(f"{name} has the wrong length")
        return value


def prefixed(prefix: str, contents: Contents) -> Contents:
    """For `Stored.under`."""
    return {prefix + name: value for name, value in contents.items()}


def write(file: Path | IO[bytes], contents: Contents) -> None:
    """Equal contents give equal bytes: members carry no time."""
    strings = {name: value for name, value in contents.items() if isinstance(value, list)}
    header = {"format": FORMAT, "version": FORMAT_VERSION, "strings": strings}
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_member(_HEADER), json.dumps(header, separators=(",", ":")))
        for name, value in contents.items():
            if not isinstance(value, list):
                with archive.open(_member(f"{name}.npy"), "w") as stream:
                    np.save(stream, _narrowest(value), allow_pickle=False)


def _member(name: str) -> zipfile.ZipInfo:
    member = zipfile.ZipInfo(name)
    member.compress_type = zipfile.ZIP_DEFLATED
    return member


def _narrowest(array: NDArray[Any]) -> NDArray[Any]:
    if array.dtype.kind == "f":
        return array
    low, high = int(array.min(initial=0)), int(array.max(initial=0))
    return array.astype(np.min_scalar_type(min(low, -high - 1) if low < 0 else high))


# What zipfile, json and numpy raise on bytes that they cannot make sense of.
_UNREADABLE = (
    zipfile.BadZipFile, zlib.error, EOFError, KeyError, MemoryError, OSError, RuntimeError,
    ValueError,
)  # fmt: skip


def read(file: Path | IO[bytes]) -> Stored:
    if isinstance(file, Path):
        with file.open("rb") as stream:
            return read(stream)
    try:
        with zipfile.ZipFile(file) as archive:
            contents = _read_header(archive)
            for name in archive.namelist():
                if name.endswith(".npy"):
                    # Read whole, so that the checksum is tested before numpy parses anything.
                    data = io.BytesIO(archive.read(name))
                    contents[name.removesuffix(".npy")] = np.load(data, allow_pickle=False)
    except ModelError:
        raise
    except _UNREADABLE as error:
        raise ModelError("This is not a Tagsift model file, or it is damaged.") from error
    return Stored(contents)


def is_one(path: Path) -> bool:
    """Whether a file is meant as a model. A pipe is not, and is left unread."""
    try:
        with zipfile.ZipFile(path if path.is_file() else io.BytesIO()) as archive:
            return _HEADER in archive.namelist()
    except _UNREADABLE:
        return False


def _read_header(archive: zipfile.ZipFile) -> dict[str, object]:
    header = json.loads(archive.read(_HEADER)) if _HEADER in archive.namelist() else None
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise ModelError("This is not a Tagsift model file.")
    version, strings = header.get("version"), header.get("strings")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ModelError(
            f"The model file has format version {version}, and this Tagsift reads version "
            f"{FORMAT_VERSION}. Upgrade Tagsift to use it."
        )
    if isinstance(version, int) and 0 < version < FORMAT_VERSION:
        raise ModelError(f"The model file has the unreleased format {version}. Train it again.")
    if version != FORMAT_VERSION or not isinstance(strings, dict):
        raise damaged("its header is incomplete")
    return strings
