"""Writing the current annotation into the uploaded files, or into new ones."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import PurePosixPath
from typing import Any

from corpora import importing
from corpora.annotation import annotation
from corpora.formats import FORMATS, Format, Passage, Source, joined_conllu
from corpora.formats.base import Feature
from corpora.models import Project, Upload

CONLLU = FORMATS["conllu"]
# Up to here the losses are those of the words themselves; beyond, that would take too long.
MOST_WORDS_INSPECTED = 100_000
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


def _zipped(files: Iterable[tuple[Upload, str, bytes]]) -> Iterator[bytes]:
    drain = _Drain()
    with zipfile.ZipFile(drain, "w") as archive:
        for _, name, data in files:
            archive.writestr(name, data, zipfile.ZIP_DEFLATED, compresslevel=1)
            yield drain.take()
    yield drain.take()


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

    def _sources(self) -> Iterator[tuple[Upload, Source]]:
        for upload in self.uploads:
            try:
                source = importing.source_of(upload)
            except FileNotFoundError:
                if importing.ready_uploads(upload.project).filter(pk=upload.pk).exists():
                    raise
                continue  # It was deleted after this export began.
            yield upload, source

    def _passages(self, upload: Upload, source: Source) -> list[Passage]:
        return annotation(upload, source, self._target(upload), remarks=self.remarks)

    def _annotated(self) -> Iterator[tuple[Upload, Source, list[Passage]]]:
        for upload, source in self._sources():
            if passages := self._passages(upload, source):
                yield upload, source, passages

    def losses(self) -> list[str]:
        """In words, what the project or its files hold that this export does not."""
        inspect = sum(upload.words for upload in self.uploads) <= MOST_WORDS_INSPECTED
        lost = [
            loss
            for upload, source in self._sources()
            for loss in source.losses(
                self._target(upload).name, self._passages(upload, source) if inspect else None
            )
            if self.remarks or loss != Feature.REMARKS.value
        ]
        return list(dict.fromkeys(lost))

    def files(self) -> Iterator[tuple[Upload, str, bytes]]:
        """Each file under a path that no other has, even where case is ignored."""
        taken = set()
        for upload, source, passages in self._annotated():
            stem, suffix = self._path(upload)
            names = chain([stem + suffix], (f"{stem} ({n}){suffix}" for n in count(2)))
            name = next(name for name in names if name.casefold() not in taken)
            taken.add(name.casefold())
            yield upload, name, source.convert(passages, self._target(upload).name)

    def pieces(self) -> Iterator[bytes]:
        """A file at a time, each as it stands at one moment."""
        if len(self.uploads) > 1 and not self.zipped:
            return joined_conllu((source, passages) for _, source, passages in self._annotated())
        return _zipped(self.files()) if self.zipped else (data for _, _, data in self.files())


def export(uploads: Sequence[Upload]) -> Iterator[bytes]:
    """The files in the formats that they came in."""
    return Export(uploads).pieces()
