from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.db import connection
from django.template.defaultfilters import filesizeformat
from tqdm import tqdm

from annotator.backups import archive
from annotator.backups.keeping import dated_name
from annotator.management.base import TagsiftCommand, check_output


class Command(TagsiftCommand):
    help = "Write the database and all stored files to one file. People can work on meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "out", metavar="OUT", type=Path, help="a file, or a folder in which to make a dated one"
        )

    def handle(self, *, out: Path, **options: Any) -> None:
        # It does not migrate: a backup is what one makes before that.
        database = connection.settings_dict["NAME"]
        if connection.vendor == "sqlite" and not Path(database).exists():
            raise CommandError(f"there is nothing to back up: {database} does not exist")
        out = out / dated_name() if out.is_dir() else out
        check_output(out, "OUT", [])
        if out.is_file() and out.stat().st_size and not archive.is_backup(out):
            raise CommandError(f"{out}: this file exists and is no backup, so it is left alone")
        try:
            with tqdm(
                desc="Backing up", unit="B", unit_scale=True, disable=None, leave=False
            ) as bar:
                (snapshot := archive.Snapshot()).save(out, bar.update)
        except archive.BackupError as error:
            raise CommandError(str(error)) from error
        for name in snapshot.missing:
            self.stderr.write(f"The stored file {name} is lost, and so not in the backup.")
        size = f" ({filesizeformat(out.stat().st_size)})" if out.is_file() else ""
        self.say(f"Wrote {out}{size}.")
