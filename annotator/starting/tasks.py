"""The jobs that download treebanks, copy models and load lexicons."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files import File
from django.utils import timezone

from annotator.documents.actions import upload_file
from annotator.jobs.models import Job
from annotator.jobs.running import Run
from annotator.starting import lexicon_files, treebanks
from annotator.starting.borrowing import borrow
from corpora.duplicates import Duplicate
from corpora.formats import FormatError
from corpora.models import Project
from taggers.progress import within


def _add(project: Project, name: str, path: Path, metadata: dict[str, str]) -> bool:
    """Whether the file was new."""
    with suppress(Duplicate), path.open("rb") as file:
        return bool(upload_file(project, name, File(file), gold=True, metadata=metadata))
    return False


def fetch_treebank(run: Run) -> None:
    if (treebank := run.project.treebanks.filter(fetched=None).last()) is None:
        return
    with TemporaryDirectory() as folder:
        files, metadata = treebanks.fetch(treebank.name, Path(folder), within(run.report, 0, 0.95))
        with run.step(1):
            if not sum(_add(run.project, name, path, metadata) for name, path in files.items()):
                raise FormatError(f"This project has {treebank.name} already.")
            treebank.fetched, treebank.licence = timezone.now(), metadata["licence"]
            treebank.save()
            run.end()


HANDLERS: dict[str, Callable[[Run], None]] = {
    Job.Kind.FETCH: fetch_treebank,
    Job.Kind.BORROW: borrow,
    Job.Kind.LEXICON: lexicon_files.load,
}
