"""Uploads that wait in their preview: adding, changing, importing and dropping them."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from copy import copy
from itertools import islice
from typing import NamedTuple

from django.core.files import File
from django.db.models import Q, QuerySet

from annotator.documents.actions import kept, new_upload, start_import
from annotator.jobs.actions import request_job
from annotator.jobs.models import Job
from corpora import duplicates, formats, importing, ledger, previews
from corpora.database import let_others_write
from corpora.duplicates import Duplicate
from corpora.incoming import Kind
from corpora.models import Project, Upload
from corpora.previews import Preview

FILES_A_STEP = 10
# What a preview rests on, and what reading it writes.
_CHOSEN = ("gold", "keeps_tags", "format", "encoding", "options", "tag_choices")
_FOUND = ("gold", "keeps_tags", "words_digest", "preview", "survey")


class Waiting(NamedTuple):
    upload: Upload
    preview: Preview
    duplicate: Duplicate | None

    @property
    def kind(self) -> Kind:
        return Kind.of(self.upload)

    @property
    def cause(self) -> str:
        """Its error, for where the file's name stands beside it."""
        return self.preview.error.removeprefix(self.upload.name).lstrip(":, ")

    @property
    def held_back(self) -> bool:
        return self.duplicate is not None and not self.upload.allow_duplicate

    @property
    def ready(self) -> bool:
        return self.preview.read and not self.preview.error and not self.held_back


def in_preview(project: Project) -> QuerySet[Upload]:
    return project.uploads.filter(state=Upload.State.PREVIEW).order_by("pk")


def unread(project: Project) -> QuerySet[Upload]:
    return in_preview(project).filter(Q(preview={}) | Q(preview__read=False))


def waiting(project: Project) -> list[Waiting]:
    """In the order of their import: gold first, since text is split as the gold is."""
    seen, rows = duplicates.imported(project.pk), []
    for upload in in_preview(project).defer("survey").order_by("-gold", "pk"):
        rows.append(Waiting(upload, Preview.of(upload), seen.repeated_by(upload)))
        if not rows[-1].preview.error:
            seen.add(upload)
    return rows


def add(
    project: Project, name: str, content: "File[bytes]", kind: Kind, metadata: Mapping[str, str]
) -> None:
    """Keep the file, or each file in a zip, and have it read."""
    gold, keeps_tags = kind == Kind.GOLD, kind == Kind.TAGGED
    files = (
        (new_upload(project, *file, gold=gold, keeps_tags=keeps_tags, metadata=metadata), file[1])
        for file in formats.unpack_binary(name, content)
    )
    with kept(files) as uploads, ledger.writing(project.pk):
        for upload in uploads:
            upload.state = Upload.State.PREVIEW
        Upload.objects.bulk_create(uploads)
        request_job(project.pk, Job.Kind.READ)


def save_preview(upload: Upload, before: Upload) -> None:
    """Unless the file has been dropped, or set otherwise than `before`. Call inside `writing`."""
    now = in_preview(upload.project).filter(pk=upload.pk).first()
    if now and all(getattr(now, name) == getattr(before, name) for name in _CHOSEN):
        upload.save(update_fields=_FOUND)


def read_now(upload: Upload) -> None:
    before = copy(upload)
    list(previews.reading(upload))
    with ledger.writing(upload.project_id):
        save_preview(upload, before)


def _for_each(project: Project, ids: Iterable[int], change: Callable[[Upload], None]) -> None:
    """Change those that are still in preview, in this order and in short transactions."""
    left = iter(ids)
    while some := list(islice(left, FILES_A_STEP)):
        with ledger.writing(project.pk):
            uploads = in_preview(project).in_bulk(some)
            for upload in filter(None, map(uploads.get, some)):
                change(upload)
        let_others_write()


def _read_again(upload: Upload, preview: Preview) -> None:
    preview.read = False
    preview.give_to(upload)
    request_job(upload.project_id, Job.Kind.READ)


def set_reading(
    project: Project, ids: Iterable[int], kind: Kind, settings: Mapping[str, str]
) -> None:
    def change(upload: Upload) -> None:
        preview = Preview.of(upload)
        preview.proposed &= kind == Kind.of(upload)
        kind.give_to(upload)
        importing.set_settings(upload, settings)
        _read_again(upload, preview)
        upload.save()

    _for_each(project, ids, change)


def choose_tags(project: Project, choices: Mapping[str, str | None]) -> None:
    """For every waiting file: the tag to store for each of these, or None to keep it as it is."""

    def change(upload: Upload) -> None:
        preview = Preview.of(upload)
        chosen = upload.tag_choices | {v: choices[v] for v in choices if v in preview.new_tags}
        upload.tag_choices = {value: tag for value, tag in chosen.items() if tag is not None}
        if preview.error:  # The tags may have been the trouble.
            _read_again(upload, preview)
        upload.save()

    rows = waiting(project)
    having = (row.upload.pk for row in rows if not choices.keys().isdisjoint(row.preview.new_tags))
    _for_each(project, having, change)


def allow_duplicates(project: Project, ids: Collection[int]) -> None:
    with ledger.writing(project.pk):
        in_preview(project).filter(pk__in=ids).update(allow_duplicate=True)


def import_files(project: Project, ids: Collection[int]) -> None:
    """Start importing those that are ready."""

    def start(upload: Upload) -> None:
        if Waiting(upload, Preview.of(upload), None).ready:
            with suppress(Duplicate):
                start_import(upload)

    ready = (row.upload.pk for row in waiting(project) if row.ready)
    _for_each(project, (pk for pk in ready if pk in ids), start)


def drop(project: Project, ids: Collection[int]) -> int:
    with ledger.writing(project.pk):
        uploads = in_preview(project).filter(pk__in=ids)
        if dropped := uploads.update(state=Upload.State.DISCARDED, preview={}):
            request_job(project.pk, Job.Kind.DELETE)
    return dropped
