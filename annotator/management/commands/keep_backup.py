import os
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError
from django.db import DatabaseError, connection

from annotator.backups import keeping, schedule
from annotator.backups.archive import BackupError
from annotator.backups.models import Backup
from annotator.management.base import TagsiftCommand
from annotator.serving import follow_parent


class Command(TagsiftCommand):
    help = "The scheduler's process for one backup. It ends when its standard input closes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("backup_id", type=int)

    def handle(self, *, backup_id: int, **options: Any) -> None:
        follow_parent()
        if hasattr(os, "nice"):
            os.nice(10)
        try:
            keeping.make(Backup.objects.get(pk=backup_id))
        except (BackupError, OSError, DatabaseError) as error:
            connection.close()  # It may have broken.
            schedule.fail(backup_id, str(error))
            raise CommandError(f"the backup failed: {error}") from error
