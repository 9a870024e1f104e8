"""Writing the current annotation into the uploaded files, or into new ones."""

import io
import re
import time
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, count
from pathlib import PurePosixPath
from typing import IO, Any

from django.core.files.storage import default_storage

from corpora import importing
from corpora.annotation import annotation
from corpora.formats import (
    FORMATS,
    Format,
    Passage,
    Passages,
    Source,
    joined_conllu,
    open_binary,
    whole_or_marked,
)
from corpora.formats.base import Feature
from corpora.models import Project, Upload

CONLLU = FORMATS["conllu"]
# Up to here the losses are those of the words and files themselves. More would take too long.
MOST_WORDS_INSPECTED, MOST_FILES_INSPECTED = 100_000, 50
UNINSPECTED = "anything else that the uploaded files hold besides words, tags and lemmas"
# Older programs cannot open Zip64, so only a file that might pass 2 GB gets it.
ZIP64_WORDS = 1_000_000
MAX_NAME_BYTES = 200

_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"|?*/\\]|^[-. ]+|[. ]+$')
_DEVICE = re.compile(r"(?i)^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))")


def ready_uploads(project: Project, *, without_gold: bool = False) -> list[Upload]:
    uploads = importing.ready_uploads(project)
    return list(uploads.filter(gold=False) if without_gold else uploads)


def safe_name(name: str) -> str:
    """One part of a path, as every system can store it."""
    name = name.encode()[:MAX_NAME_BYTES].decode(errors="ignore")
    return _DEVICE.sub("_", _UNSAFE.sub("_", name)) or "_"


class _Drain(io.RawIOBase):
    """Takes what a zip writes, to be passed on piece by piece."""

    def __init__(self) -> None:
        self.pieces: list[bytes] = []

    def write(self, data: Any) -> int:
        self.pieces.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        taken, self.pieces = b"".join(self.pieces), []
        return taken


def packing(archive: zipfile.ZipFile, name: str, upload: Upload) -> IO[bytes]:
    """A new member, for an export of this upload."""
    member = zipfile.ZipInfo(name, time.localtime()[:6])
    # At the usual level, compressing would take as long as exporting.
    member.compress_type, member._compresslevel = zipfile.ZIP_DEFLATED, 1  # type: ignore[attr-defined]
    return archive.open(member, "w", force_zip64=upload.words > ZIP64_WORDS)


def _zipped(files: Iterable[tuple[Upload, str, Iterator[bytes]]]) -> Iterator[bytes]:
    """After an error it has no directory, without which no program takes it for a zip."""
    drain = _Drain()
    with zipfile.ZipFile(drain, "w") as archive:
        for upload, name, pieces in files:
            with packing(archive, name, upload) as member:
                for piece in pieces:
                    member.write(piece)
                    yield drain.take()
    yield drain.take()


def _sources(uploads: Iterable[Upload]) -> Iterator[tuple[Upload, Source]]:
    """Each can be used until the next is asked for."""
    for upload in uploads:
        with ExitStack() as stack:
            try:
                file = stack.enter_context(default_storage.open(str(upload.file.name)))
                source = open_binary(upload.name, file, upload.settings)
            except FileNotFoundError:
                if importing.ready_uploads(upload.project).filter(pk=upload.pk).exists():
                    raise
                continue  # It was deleted after this export began.
            yield upload, source


@dataclass(frozen=True)
class Export:
    """One file, several joined as CoNLL-U, or a zip."""

    uploads: Sequence[Upload]
    name: str = "export"  # For a download of several files.
    format: str | None = None  # One of `formats.WRITABLE`; by default each file's own.
    remarks: bool = False  # Also each word's state and doubt.
    separate: bool = False  # A zip, even of files that could be joined.

    def _target(self, upload: Upload) -> Format:
        format = FORMATS[self.format or upload.format]
        return format if self.format or format.holds_annotation else CONLLU

    @property
    def zipped(self) -> bool:
        mixed = any(self._target(upload) != CONLLU for upload in self.uploads)
        return self.separate or (mixed and len(self.uploads) > 1)

    def _path(self, upload: Upload) -> tuple[str, str]:
        *folders, name = [safe_name(part) for part in re.split(r"[/\\]", upload.name) if part] or [
            "_"
        ]
        path, target = PurePosixPath(*folders, name), self._target(upload)
        kept = target.name == upload.format and path.suffix
        return str(path).removesuffix(path.suffix), kept or target.suffixes[0]

    @property
    def filename(self) -> str:
        if len(self.uploads) == 1 and not self.zipped:
            return "".join(self._path(self.uploads[0])).rpartition("/")[2]
        return safe_name(self.name) + (".zip" if self.zipped else CONLLU.suffixes[0])

    def _annotated(self) -> Iterator[tuple[Upload, Source, Passages]]:
        for upload, source in _sources(self.uploads):
            with annotation(upload, source, self._target(upload), remarks=self.remarks) as passages:
                if passages is not None:
                    yield upload, source, passages

    def _passages(self, upload: Upload, source: Source) -> Iterator[Passage]:
        with annotation(upload, source, self._target(upload), remarks=self.remarks) as passages:
            yield from passages or ()

    def _exact_losses(self) -> Iterator[str]:
        for upload, source in _sources(self.uploads):
            yield from source.losses(self._target(upload).name, self._passages(upload, source))

    def _possible_losses(self) -> Iterator[str]:
        """From the start of one file of each kind."""
        kinds = {(u.format, *sorted(u.options.items())): u for u in reversed(self.uploads)}
        for upload, source in _sources(reversed(kinds.values())):
            yield from source.likely_losses(self._target(upload).name)
        if any(u.format not in ("text", self._target(u).name) for u in kinds.values()):
            yield UNINSPECTED

    def losses(self) -> list[str]:
        """In words, what the project or its files hold that this export does not."""
        words = sum(upload.words for upload in self.uploads)
        is_small = words <= MOST_WORDS_INSPECTED and len(self.uploads) <= MOST_FILES_INSPECTED
        lost = dict.fromkeys(self._exact_losses() if is_small else self._possible_losses())
        return [loss for loss in lost if self.remarks or loss != Feature.REMARKS.value]

    def files(self) -> Iterator[tuple[Upload, str, Iterator[bytes]]]:
        """Each file under a path that no other has, even where case is ignored.

        Take its pieces before asking for the next.
        """
        taken = set()
        for upload, source, passages in self._annotated():
            stem, suffix = self._path(upload)
            names = chain([stem + suffix], (f"{stem} ({n}){suffix}" for n in count(2)))
            name = next(name for name in names if name.casefold() not in taken)
            taken.add(name.casefold())
            yield upload, name, source.pieces(passages, self._target(upload).name)

    def pieces(self) -> Iterator[bytes]:
        """Each file as it stands at one moment. An error cuts them off, and that shows."""
        if self.zipped:
            pieces = _zipped(self.files())
        elif len(self.uploads) > 1:
            pieces = joined_conllu((source, passages) for _, source, passages in self._annotated())
        else:
            pieces = chain.from_iterable(pieces for _, _, pieces in self.files())
        return whole_or_marked(pieces)


def export(uploads: Sequence[Upload]) -> Iterator[bytes]:
    """The files in the formats that they came in."""
    return Export(uploads).pieces()
