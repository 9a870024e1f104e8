import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.management import CommandError
from django.utils import timezone

from annotator.documents.actions import upload_file
from annotator.jobs.actions import active_jobs
from annotator.jobs.models import Job
from annotator.management.base import TagsiftCommand, add_columns_option
from annotator.management.database import prepare_database
from annotator.projects.forms import NewProjectForm
from annotator.tasks import run_next
from corpora import ledger
from corpora.formats import open_file, read_gold_files
from corpora.formats.base import TAG_COLUMNS, clean
from corpora.models import Project
from corpora.projects import create_project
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


def _check(project: Project, files: list[Path], *, gold: bool) -> None:
    """One bad file stops them all, so that the command can be repeated."""
    if gold:
        filled = columns_in_use(project) if project.pk else ()
        for _ in read_gold_files(files, project.tag_columns, filled):
            pass
        return
    for source in map(open_file, files):
        source.read()


class Command(TagsiftCommand):
    help = "Add files to a project, which is created if needed. Returns when they are tagged."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        parser.add_argument("--gold", action="store_true", help="the annotation is checked")
        add_columns_option(parser)

    def handle(self, *, files: list[Path], gold: bool, **options: Any) -> None:
        prepare_database()
        project, began = _project(options["project"], options["columns"]), timezone.now()
        _check(project, files, gold=gold)
        if not project.pk:
            create_project(project)
        before = ledger.totals(project.pk).words
        for path in files:
            with path.open("rb") as file:
                upload_file(project, path.name, File(file), gold=gold)
        self._work_through(project)
        failed = project.jobs.filter(finished__gte=began).exclude(state=Job.State.DONE)
        if errors := [job.error or f"{job.get_kind_display()} was cancelled" for job in failed]:
            raise CommandError("\n".join(errors))
        tally = ledger.totals(project.pk)
        summary = f"Imported {tally.words - before:,} words into {project.name}."
        waiting = " They are tagged once the project has gold data." if tally.untagged else ""
        self.stderr.write(summary + waiting, style_func=str)

    def _work_through(self, project: Project) -> None:
        """Do the project's jobs here, or wait for the workers of a running server to do them."""
        while active_jobs(project).exists():
            if not run_next(project.jobs.all(), on_terminal=True):
                time.sleep(POLL_SECONDS)
