"""The model file: a zip archive of JSON and arrays. Nothing in it is trusted until checked."""

import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from taggers.arrays import Floats, Ints

FORMAT = "tagsift-model"
FORMAT_VERSION = 2
_HEADER = "model.json"
MOST_BYTES = 2_000_000_000
# So that a small file cannot fill the memory. Real models unpack to about twice their size.
_FREE_BYTES, _MOST_GROWTH = 8_000_000, 20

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

    def ending(self, suffix: str) -> list[str]:
        return [name for name in self._contents if name.endswith(suffix)]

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
        # A model of very repetitive text must be readable too.
        packed = sum(member.compress_size for member in archive.infolist())
        if (short := (_unpacked_size(archive) - _FREE_BYTES) // _MOST_GROWTH - packed) > 0:
            archive.writestr(zipfile.ZipInfo("padding"), bytes(2 * short))


def _member(name: str) -> zipfile.ZipInfo:
    member = zipfile.ZipInfo(name)
    member.compress_type = zipfile.ZIP_DEFLATED
    return member


def _narrowest(array: NDArray[Any]) -> NDArray[Any]:
    if array.dtype.kind == "f":
        return array
    low, high = int(array.min(initial=0)), int(array.max(initial=0))
    return array.astype(np.min_scalar_type(min(low, -high - 1) if low < 0 else high))


def _unpacked_size(archive: zipfile.ZipFile) -> int:
    size = sum(member.file_size for member in archive.infolist())
    if size > MOST_BYTES:
        raise ModelError(f"A model may take {MOST_BYTES // 10**6:,} MB at most, unpacked.")
    return size


def _unpack(archive: zipfile.ZipFile, name: str) -> bytes:
    """No more than the member admits to. Other methods of packing cannot be held to that."""
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise damaged(f"{name} is packed in another way")
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)


def read(file: Path | IO[bytes]) -> Stored:
    if isinstance(file, Path):
        with file.open("rb") as stream:
            return read(stream)
    try:
        most = _FREE_BYTES + _MOST_GROWTH * file.seek(0, io.SEEK_END)
        with zipfile.ZipFile(file) as archive:
            if _unpacked_size(archive) > most:
                raise damaged("it unpacks to far more than a model of its size")
            contents = _read_header(archive)
            for name in archive.namelist():
                if name.endswith(".npy"):
                    # Read whole, so that the checksum is tested before numpy parses anything.
                    data = io.BytesIO(_unpack(archive, name))
                    contents[name.removesuffix(".npy")] = np.load(data, allow_pickle=False)
    except ModelError:
        raise
    except Exception as error:  # zipfile, json and numpy raise a dozen kinds between them.
        raise ModelError("This is not a Tagsift model file, or it is damaged.") from error
    return Stored(contents)


def is_one(path: Path) -> bool:
    """Whether a file is meant as a model. A pipe is not, and is left unread."""
    try:
        with zipfile.ZipFile(path if path.is_file() else io.BytesIO()) as archive:
            return _HEADER in archive.namelist()
    except Exception:
        return False


def _read_header(archive: zipfile.ZipFile) -> dict[str, object]:
    header = json.loads(_unpack(archive, _HEADER)) if _HEADER in archive.namelist() else None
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
