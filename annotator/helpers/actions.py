"""Adding and removing a project's helper taggers."""

from collections.abc import Sequence

from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet

from annotator.jobs.actions import request_job, start_over
from annotator.jobs.models import Job
from annotator.training.actions import learnable_words
from annotator.training.schedule import FIRST_WORDS
from corpora import ledger
from corpora.formats import FormatError, check_size
from corpora.formats.base import one_line
from corpora.models import Chunk, Helper, HelperFile, Project
from corpora.pretagging import taggable_chunks
from corpora.stored_files import drop
from taggers.helping.translator import MOST_HELPERS

LONGEST_NAME = 100


def _helper(project: Project, name: str, *, is_model: bool) -> Helper:
    """The one of this name, or a new one. Call inside `writing`."""
    if helper := project.helpers.filter(name=name).first():
        if helper.is_model != is_model:
            raise FormatError(f"There is a helper of another kind called {name} already.")
        return helper
    if project.helpers.count() >= MOST_HELPERS:
        raise FormatError(f"A project can have {MOST_HELPERS} helpers at most. Remove one first.")
    return project.helpers.create(name=name, is_model=is_model)


def add_model(project: Project, source: Project) -> None:
    """`source` must be among the person's `lenders`. If it helps already, its copy is renewed."""
    with ledger.writing(project.pk):
        helper = _helper(project, source.name, is_model=True)
        helper.source = source
        helper.save(update_fields=["source"])
        helper.files.get_or_create(project=project, ready=False, defaults={"name": source.name})
        request_job(project.pk, Job.Kind.HELP)


def add_output(project: Project, name: str, files: Sequence["UploadedFile[bytes]"]) -> None:
    """Files under a name that is in use are added to that helper."""
    if not 0 < len(name := one_line(name.replace("\0", ""))) <= LONGEST_NAME:
        raise FormatError(f"Give the tagger a name, of {LONGEST_NAME} characters at most.")
    if not files:
        raise FormatError("Choose a file.")
    rows = [HelperFile(project=project, name=one_line(file.name or "output")) for file in files]
    try:
        for row, file in zip(rows, files, strict=True):
            check_size(row.name, file.size or 0)
            row.file.save("output", file, save=False)
        with ledger.writing(project.pk):
            helper = _helper(project, name, is_model=False)
            for row in rows:
                row.helper = helper
                row.save()
            request_job(project.pk, Job.Kind.HELP)
    except FormatError:
        for row in rows:
            row.file.delete(save=False)
        raise


def put_to_work(project: Project, helper: Helper) -> None:
    """After a change to what a helper says. Call inside `writing`."""
    version = Project.objects.get(pk=project.pk).model
    if version and not helper.is_model and helper.key.hex in version.helpers:
        # The model in use reads its output as it is now, whether or not a new one is promoted.
        Chunk.objects.filter(pk__in=taggable_chunks(project).values("pk")).update(model=None)
        project.spot_checks.filter(model=version).update(model=None)
        start_over(project, Job.Kind.TAG)
        request_job(project.pk, Job.Kind.TAG)
    if version or learnable_words(project) >= FIRST_WORDS:
        start_over(project, Job.Kind.TRAIN)
        request_job(project.pk, Job.Kind.TRAIN)


def discard(project: Project, files: QuerySet[HelperFile]) -> None:
    """A helper goes with its last file. Call inside `writing`."""
    drop(files)
    project.helpers.filter(files=None).delete()


def remove(project: Project, helper: Helper, file_id: int | None = None) -> None:
    """The helper, or one of its files."""
    with ledger.writing(project.pk):
        files = helper.files.all() if file_id is None else helper.files.filter(pk=file_id)
        was_read = files.filter(ready=True).exists()
        discard(project, files)
        if was_read:
            project.helpers.filter(pk=helper.pk).update(measured=[])
            put_to_work(project, helper)


def text_size(project: Project) -> list[int]:
    tally = ledger.totals(project.pk)
    return [tally.words, tally.gold]


def measure_if_stale(project: Project) -> None:
    """Asks once for each change of the text, and never sets a cancelled upload going again."""
    stale = project.helpers.exclude(measured=(size := text_size(project)))
    if stale.exists() and not project.helper_files.filter(ready=False).exists():
        with ledger.writing(project.pk):
            stale.update(measured=size)
            request_job(project.pk, Job.Kind.HELP)
