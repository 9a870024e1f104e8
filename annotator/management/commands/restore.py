from argparse import ArgumentParser
from datetime import datetime
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.template.defaultfilters import pluralize
from django.utils import timezone
from filelock import Timeout

from annotator import home
from annotator.backups.archive import BackupError
from annotator.backups.restoring import restore
from annotator.management.base import TagsiftCommand
from annotator.management.database import migration_lock
from annotator.progress_bar import progress_bar
from corpora.models import Project


class Command(TagsiftCommand):
    help = "Fill an empty install from a backup, on either database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)

    def handle(self, *, file: Path, **options: Any) -> str:
        try:
            with (
                home.lock("serve").acquire(timeout=0),
                migration_lock(),
                progress_bar("Restoring") as show,
            ):
                manifest, altered = restore(file, show)
        except Timeout:
            raise CommandError(f"Tagsift is running on {home.HOME}. Stop it first.") from None
        except BackupError as error:
            raise CommandError(f"{file}: {error}") from error
        for name in manifest.missing:
            self.stderr.write(f"The stored file {name} was lost before this backup was made.")
        if altered:
            self.stderr.write(
                f"PostgreSQL cannot store NUL characters. In {altered:,} "
                f"row{pluralize(altered)}, U+FFFD stands in their place."
            )
        made = timezone.localtime(datetime.fromisoformat(manifest.created))
        projects = Project.objects.count()
        return f"Restored {projects} project{pluralize(projects)}, as of {made:%Y-%m-%d %H:%M}."
