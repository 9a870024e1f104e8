import shutil
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any, cast

from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.management import CommandError
from django.utils import timezone

from annotator.documents import metadata
from annotator.documents.actions import Wishes, kept, new_upload, start_import
from annotator.jobs.actions import active_jobs, own_jobs, request_job
from annotator.jobs.models import ACTIVE, Job
from annotator.management.base import TagsiftCommand, add_columns_option
from annotator.management.database import prepare_database
from annotator.management.reading import add_reading_options, pair, reading_settings
from annotator.projects.forms import NewProjectForm
from annotator.tasks import run_next
from corpora import duplicates, formats
from corpora.formats import Source
from corpora.formats.base import TAG_COLUMNS, clean
from corpora.incoming import Kind, Survey, TagMatch, fitted_source, read_as, surveying
from corpora.models import Project, Upload
from corpora.previews import expects_no_model
from corpora.projects import PARTLY_STORED, create_project
from corpora.tagset import columns_in_use

POLL_SECONDS = 0.2


def _project(name: str, columns: list[str] | None) -> Project:
    """The project of this name, unsaved if it is new."""
    if project := Project.objects.filter(name=clean(name)).first():
        if columns and set(columns) != set(project.tag_columns):
            raise CommandError(f"this project's tags are made of {', '.join(project.tag_columns)}")
        return project
    form = NewProjectForm({"name": name, "tag_columns": columns or TAG_COLUMNS})
    if not form.is_valid():
        raise CommandError(f"project name: {form.errors['name'][0]}")
    return form.save(commit=False)


def _wishes(options: dict[str, Any]) -> Wishes:
    try:
        typed = metadata.checked(options["metadata"])
    except ValidationError as error:
        raise CommandError(f"--metadata: {error.message}") from None
    return Wishes(
        keeps_tags=options["keep_tags"],
        settings=reading_settings(options),
        metadata=typed,
        allow_duplicate=options["allow_duplicates"],
    )


def _files(paths: list[Path]) -> Iterator[tuple[str, IO[bytes]]]:
    for path in paths:
        with path.open("rb") as file, tempfile.TemporaryFile() as copy:
            if not file.seekable():  # A pipe is read only once.
                shutil.copyfileobj(file, copy)
            yield from formats.unpack_binary(path.name, file if file.seekable() else copy)


def _start_all(project: Project, files: Iterable[tuple[Upload, IO[bytes]]]) -> list[Upload]:
    """Once the last file has come. Until then they wait on disk."""
    with tempfile.TemporaryDirectory() as folder:
        uploads: list[Upload] = []
        for upload, file in files:
            with Path(folder, str(len(uploads))).open("wb") as copy:
                copy.writelines(File(file).chunks())
            uploads.append(upload)
        if not project.pk:
            create_project(project)
        for number, upload in enumerate(uploads):
            upload.project = project
            with Path(folder, str(number)).open("rb") as file, kept([(upload, file)]):
                start_import(upload)
    return uploads


def _survey(upload: Upload, source: Source) -> Survey:
    steps = surveying(upload, source, read_as(Kind.of(upload), source, upload.project.tag_columns))
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return cast(Survey, end.value)


class Command(TagsiftCommand):
    help = "Add files to a project, which is created if needed. Returns when they are tagged."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="or a zip of files")
        kind = parser.add_mutually_exclusive_group()
        kind.add_argument("--gold", action="store_true", help="the annotation is checked")
        kind.add_argument(
            "--keep-tags",
            action="store_true",
            help="the annotation is another tagger's: keep it and its scores, to be corrected",
        )
        parser.add_argument(
            "--metadata",
            action="append",
            default=[],
            type=pair,
            metavar="KEY=VALUE",
            help="for every document, such as genre=letter; repeat for more",
        )
        parser.add_argument(
            "--allow-duplicates",
            action="store_true",
            help="also import files whose bytes or words the project has already",
        )
        add_columns_option(parser)
        add_reading_options(parser)

    def handle(self, *, files: list[Path], gold: bool, **options: Any) -> None:
        prepare_database()
        project, began = _project(options["project"], options["columns"]), timezone.now()
        uploads = _start_all(project, self._checked(project, files, gold, _wishes(options)))
        self._work_through(project)
        failed = own_jobs(project).filter(finished__gte=began).exclude(state=Job.State.DONE)
        if errors := [job.error or f"{job.get_kind_display()} was cancelled" for job in failed]:
            raise CommandError("\n".join(errors))
        self._report(project, uploads)

    def _skip(self, duplicate: duplicates.Duplicate) -> None:
        self.say(f"Skipped {duplicate}. --allow-duplicates imports it too.")
        stopped = Upload.objects.filter(PARTLY_STORED, pk=duplicate.original.pk or 0)
        if upload := stopped.exclude(jobs__in=Job.objects.filter(ACTIVE)).first():
            self.say(f"Going on with the import of {upload.name}.")
            request_job(upload.project_id, Job.Kind.IMPORT, upload)

    def _checked(
        self, project: Project, paths: list[Path], gold: bool, wishes: Wishes
    ) -> Iterator[tuple[Upload, IO[bytes]]]:
        """All but the duplicates. One bad file stops them all, so the command can be repeated."""
        seen = duplicates.imported(project.pk)
        filled = set(columns_in_use(project) if project.pk else ())
        unused = set(wishes["settings"] or ()) - {"encoding"}
        for name, file in _files(paths):
            upload = new_upload(project, name, file, gold=gold, **wishes)
            source, kind = fitted_source(upload, file), Kind.of(upload)
            survey = _survey(upload, source)
            unused -= source.settings.keys()
            if not upload.allow_duplicate and (duplicate := seen.repeated_by(upload)):
                self._skip(duplicate)
                continue
            seen.add(upload)
            if kind != Kind.TEXT:
                stored = TagMatch(upload, survey.tags).stored
                filled = formats.join_columns(filled, name, stored.values())
            elif survey.tagged and (not project.pk or expects_no_model(project)):
                self.say(f"{name} has tags, which are used only with --gold or --keep-tags.")
            yield upload, file
        if unused:
            known = ", ".join(source.settings)
            raise CommandError(f"no file has the setting {min(unused)!r}; {name} has {known}")

    def _report(self, project: Project, uploads: list[Upload]) -> None:
        imported = project.uploads.filter(pk__in=[upload.pk for upload in uploads])
        words = sum(imported.values_list("words", flat=True))
        waits = uploads and Kind.of(uploads[0]) == Kind.TEXT and expects_no_model(project)
        note = " They are tagged once the project has a model." if waits else ""
        self.say(f"Imported {words:,} words into {project.name}.{note}")

    def _work_through(self, project: Project) -> None:
        """Do the project's jobs here, or wait for the workers of a running server to do them."""
        while active_jobs(project).exists():
            if not run_next(own_jobs(project), on_terminal=True):
                time.sleep(POLL_SECONDS)
