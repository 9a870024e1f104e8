"""Adding, describing, assigning and deleting documents."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import IO, NamedTuple, TypedDict, Unpack

from django.core.files import File

from annotator.accounts.models import User
from annotator.audits.status import check_deleting
from annotator.documents.listing import in_batches
from annotator.documents.metadata import merged
from annotator.jobs.actions import request_job
from annotator.jobs.models import ACTIVE, Job
from corpora import deleting, duplicates, formats, importing, ledger
from corpora.database import let_others_write
from corpora.duplicates import Duplicate
from corpora.formats.archive import MAX_STREAMED_MB
from corpora.models import Document, Project, Upload
from corpora.projects import PARTLY_STORED
from corpora.refusal import Refused


class Wishes(TypedDict, total=False):
    keeps_tags: bool  # It is another tagger's output.
    settings: Mapping[str, str] | None  # How to read it. What is left out is guessed.
    metadata: Mapping[str, str] | None
    allow_duplicate: bool


class Uploaded(NamedTuple):
    uploads: list[Upload]
    duplicates: list[Duplicate]


def new_upload(
    project: Project, name: str, file: IO[bytes], *, gold: bool, **wishes: Unpack[Wishes]
) -> Upload:
    """Neither saved nor stored yet."""
    upload = importing.described(project, name, file)
    upload.gold, upload.keeps_tags = gold, wishes.get("keeps_tags", False) and not gold
    upload.metadata = merged({}, wishes.get("metadata") or {})
    upload.allow_duplicate = wishes.get("allow_duplicate", False)
    importing.set_settings(upload, wishes.get("settings") or {})
    return upload


@contextmanager
def kept(files: Iterable[tuple[Upload, IO[bytes]]]) -> Iterator[list[Upload]]:
    """Store the files, for the block to save their rows. Those that it does not save go again."""
    uploads: list[Upload] = []
    try:
        for upload, file in files:
            importing.keep_file(upload, file)
            uploads.append(upload)
        yield uploads
    finally:
        for upload in uploads:
            if not upload.pk:
                upload.file.delete(save=False)


def start_import(upload: Upload) -> None:
    """Raises `Duplicate` if the project has this file already."""
    with ledger.writing(upload.project_id):
        duplicates.refuse_duplicate(upload, [Upload.State.READY, Upload.State.IMPORTING])
        upload.state = Upload.State.IMPORTING
        upload.save()
        request_job(upload.project_id, Job.Kind.IMPORT, upload)


def upload_file(
    project: Project, name: str, content: "File[bytes]", *, gold: bool, **wishes: Unpack[Wishes]
) -> Upload:
    """Keep the file, and have it imported without a preview.

    The same bytes again raise `Duplicate`. The same words make the import's job fail.
    """
    formats.check_size(name, content.size, MAX_STREAMED_MB)
    with kept([(new_upload(project, name, content, gold=gold, **wishes), content)]) as [upload]:
        start_import(upload)
    return upload


def upload_all(
    project: Project, name: str, content: "File[bytes]", *, gold: bool, **wishes: Unpack[Wishes]
) -> Uploaded:
    """As `upload_file`, for a file or for each file in a zip. Duplicates are skipped."""
    files = formats.unpack_binary(name, content)
    result = Uploaded([], [])
    with kept((new_upload(project, *file, gold=gold, **wishes), file[1]) for file in files) as new:
        for upload in new:
            try:
                start_import(upload)
                result.uploads.append(upload)
            except Duplicate as duplicate:
                result.duplicates.append(duplicate)
    return result


def assign(project: Project, ids: Sequence[int], person: User | None) -> None:
    for documents in in_batches(project, ids):
        with ledger.writing(project.pk):
            documents.update(assignee=person)


def set_metadata(project: Project, ids: Sequence[int], changes: Mapping[str, str]) -> None:
    """An empty value removes its key. Other keys stay."""
    for documents in in_batches(project, ids):
        with ledger.writing(project.pk):
            rows = list(documents.only("metadata"))
            for document in rows:
                document.metadata = merged(document.metadata, changes)
            Document.objects.bulk_update(rows, ["metadata"])
        let_others_write()


def edit(document: Document, name: str, person: User | None, metadata: Mapping[str, str]) -> None:
    with ledger.writing(document.project_id):
        row = Document.objects.filter(pk=document.pk)
        row.update(name=name, assignee=person, metadata=merged({}, metadata))


def _check_whole(project: Project, doomed: list[deleting.Span]) -> None:
    """A file that is not whole yet goes only all at once, after its import has stopped."""
    counts = Counter(span.upload_id for span in doomed)
    for upload in project.uploads.filter(PARTLY_STORED):
        if counts[upload.pk] and upload.jobs.filter(ACTIVE, kind=Job.Kind.IMPORT).exists():
            raise Refused(f"{upload.name} is still being imported. Let that end, or cancel it.")
        if 0 < counts[upload.pk] < upload.documents.count():
            raise Refused(f"{upload.name} is imported in part. Finish that, or delete all of it.")


def delete_documents(project: Project, ids: Sequence[int]) -> None:
    """They are out of sight at once, and a job takes them away. An audit may refuse."""
    doomed = [span for documents in in_batches(project, ids) for span in deleting.spans(documents)]
    with ledger.writing(project.pk):
        check_deleting(project)
        _check_whole(project, doomed)
        deleting.mark(doomed)
        request_job(project.pk, Job.Kind.DELETE)
