"""Downloading a Universal Dependencies treebank from its public repository. Needs no database."""

import os
import re
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from typing import IO, NamedTuple
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import urlopen

from corpora.formats import check_size
from corpora.formats.base import FormatError

# Some repositories hold their sources too, which makes them many times the treebank's size.
MAX_DOWNLOAD_MB = 600
MAX_UNPACKED_MB = 1500
SILENCE_SECONDS = 30
MOST_SECONDS = 20 * 60
# The repository sends no length, and half of the progress bar stands for this many bytes.
_USUAL_BYTES = 10_000_000
_BLOCK = 2**18

# The treebanks of UD 2.13 that include their text, from valdan/releases.json in the repository
# UniversalDependencies/docs-automation. Any other name can be typed.
NAMES = Path(__file__).with_name("treebanks.txt").read_text().split()
# No full stop, slash, colon or percent sign: a name cannot leave its place in the address.
_NAME = re.compile(r"[A-Za-z][A-Za-z_]{0,49}-[A-Za-z0-9]{1,30}")
_DATA = re.compile(r"[^/]+/([^/]+-ud-[^/]+\.conllu)")
_README = re.compile(r"[^/]+/README(\.md|\.txt)?")
_FORM = re.compile(rb"^\d+\t([^\t\n]*)\t", re.MULTILINE)


class Contents(NamedTuple):
    files: dict[str, Path]  # by their names in the repository
    metadata: dict[str, str]


def base_address() -> str:
    default = "https://github.com/UniversalDependencies"
    return (os.environ.get("TAGSIFT_TREEBANKS_URL") or default).rstrip("/")


def repository_name(typed: str) -> str:
    """`UD_Old_French-PROFITEROLE`, also from `old french-profiterole`."""
    name = re.sub(r"(?i)^UD_", "", "_".join(re.sub(r"\s*-\s*", "-", typed).split()))
    if not _NAME.fullmatch(name):
        raise FormatError("A treebank's name is its language, a hyphen and a code: Dutch-Alpino.")
    return "UD_" + next((known for known in NAMES if known.lower() == name.lower()), name)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    host = urlsplit(base_address()).hostname
    try:
        yield
    except HTTPError as error:
        error.close()
        if error.code == HTTPStatus.NOT_FOUND:
            raise FormatError(f"There is no treebank {name}. Check its spelling.") from None
        raise FormatError(f"{host} answered with error {error.code}. Try again later.") from None
    except (OSError, HTTPException) as error:
        cause = getattr(error, "reason", error)
        raise FormatError(
            f"The download from {host} failed ({cause}). If this computer has no access to the "
            "internet, fetch the treebank elsewhere and upload its .conllu files as gold data."
        ) from None


def _download(name: str, file: IO[bytes], progress: Callable[[float], None]) -> None:
    address = f"{base_address()}/{name}/archive/refs/heads/master.zip"
    deadline, size = time.monotonic() + MOST_SECONDS, 0
    with _explained(name), urlopen(address, timeout=SILENCE_SECONDS) as response:
        announced = response.length or 0
        while block := response.read1(_BLOCK):
            size += file.write(block)
            if max(size, announced) > MAX_DOWNLOAD_MB * 10**6:
                raise FormatError(f"{name} is larger than the limit of {MAX_DOWNLOAD_MB} MB.")
            if time.monotonic() > deadline:
                raise TimeoutError(f"not done after {MOST_SECONDS // 60} minutes")
            progress(size / (announced or size + _USUAL_BYTES))


def _metadata(name: str, readme: str) -> dict[str, str]:
    """From the machine-readable block that ends every treebank's README."""
    stated = dict(re.findall(r"(?m)^(License|Contributors):[ \t]*(.{0,999}\S)", readme))
    return {
        "source": f"Universal Dependencies, {name}",
        "licence": stated.get("License", "not stated"),
    } | ({"contributors": stated["Contributors"]} if "Contributors" in stated else {})


def _unpack(name: str, archive: zipfile.ZipFile, folder: Path) -> Contents:
    members = {m[1]: x for x in archive.infolist() if (m := _DATA.fullmatch(x.filename))}
    if not members:
        raise FormatError(f"{name} has no released data yet.")
    if sum(member.file_size for member in members.values()) > MAX_UNPACKED_MB * 10**6:
        raise FormatError(f"{name} unpacks to more than the limit of {MAX_UNPACKED_MB:,} MB.")
    files = {}
    for number, (file_name, member) in enumerate(sorted(members.items())):
        check_size(file_name, member.file_size)
        data = archive.read(member)
        # READMEs have a line on this too, which is not always true.
        forms = _FORM.findall(data, 0, 10**6)
        if 2 * forms.count(b"_") > len(forms):
            raise FormatError(
                f"{name} is published without its words, which need a licence of their own. "
                "Follow its README to add them, and upload the result as gold data."
            )
        files[file_name] = folder / str(number)
        files[file_name].write_bytes(data)
    readme = b""
    for path in filter(_README.fullmatch, archive.namelist()):
        with archive.open(path) as file:
            readme += file.read(10**6)
    return Contents(files, _metadata(name, readme.decode(errors="replace")))


def fetch(name: str, folder: Path, progress: Callable[[float], None]) -> Contents:
    """Put the latest release's CoNLL-U files into the folder."""
    name = repository_name(name)
    with (folder / "download").open("w+b") as file:
        _download(name, file, progress)
        try:
            with zipfile.ZipFile(file) as archive:
                return _unpack(name, archive, folder)
        except (zipfile.BadZipFile, zlib.error, EOFError):
            raise FormatError(f"The download of {name} is damaged. Try again.") from None
