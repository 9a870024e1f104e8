"""Noticing a file that the project has already: the same bytes, or the same words."""

from collections.abc import Iterable
from hashlib import sha256
from typing import IO

from django.core.files import File
from django.db.models import Q

from corpora.formats import FormatError, Passage
from corpora.formats.base import clean
from corpora.models import Intake, Upload


class Duplicate(FormatError):
    def __init__(self, upload: Upload, original: Upload) -> None:
        self.original = original
        same = "file" if upload.digest == original.digest else "text"
        cause = f"the same {same} is there already as {original.name}"
        if Intake.objects.filter(upload=original.pk or 0).exists():
            cause += ", whose import has not ended"
        super().__init__(cause, file=upload.name)


def bytes_digest(data: bytes) -> str:
    return sha256(data).hexdigest()


def file_digest(file: IO[bytes]) -> str:
    digest = sha256()
    for block in File(file).chunks():
        digest.update(block)
    return digest.hexdigest()


def letters(passage: Passage) -> bytes:
    """What `Upload.words_digest` is made of.

    It is the same however the text is encoded, annotated, or split into words and sentences.
    """
    tokens = passage.writing().tokens(passage.forms)[0] if passage.multiwords else passage.forms
    return "".join(tokens).replace(" ", "").encode()


def text_digest(blocks: Iterable[str]) -> str:
    """The `words_digest` of plain text, without splitting it into words."""
    digest = sha256()
    for block in blocks:
        digest.update("".join(clean(block).split()).encode())
    return digest.hexdigest()


def refuse_duplicate(upload: Upload, among: Iterable[Upload.State]) -> None:
    """Raise `Duplicate` if it repeats one of the project's uploads in those states."""
    if upload.allow_duplicate:
        return
    same = Q(pk=None)
    for name in ("digest", "words_digest"):
        same |= Q(**{name: getattr(upload, name)}) & ~Q(**{name: ""})
    others = Upload.objects.filter(same, project=upload.project_id, state__in=among)
    if original := others.exclude(pk=upload.pk).order_by("pk").first():
        raise Duplicate(upload, original)


class Seen:
    """Files in the order of their claim to be the original."""

    def __init__(self, uploads: Iterable[Upload] = ()) -> None:
        self._by_digest: dict[tuple[int, str], Upload] = {}
        for upload in uploads:
            self.add(upload)

    def _keys(self, upload: Upload) -> list[tuple[int, str]]:
        return [key for key in enumerate([upload.digest, upload.words_digest]) if key[1]]

    def add(self, upload: Upload) -> None:
        for key in self._keys(upload):
            self._by_digest.setdefault(key, upload)

    def repeated_by(self, upload: Upload) -> Duplicate | None:
        originals = (self._by_digest.get(key) for key in self._keys(upload))
        return next((Duplicate(upload, original) for original in originals if original), None)


def imported(project_id: int) -> Seen:
    """The files that the project has or is importing."""
    states = (Upload.State.READY, Upload.State.IMPORTING)
    uploads = Upload.objects.filter(project=project_id, state__in=states).order_by("pk")
    return Seen(uploads.only("name", "digest", "words_digest"))
