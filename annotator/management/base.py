"""What Tagsift's commands share: plain errors, progress bars and a ready database."""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterable
from typing import Any

from django.core.management import BaseCommand, CommandError, call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from annotator import home
from corpora.formats.base import TAG_COLUMNS, FormatError
from taggers.model_file import ModelError

INTERRUPTED = 130


class TagsiftCommand(BaseCommand):
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except BrokenPipeError:  # As in `tagsift export p | head`.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(1)
        except KeyboardInterrupt:
            raise CommandError("interrupted", returncode=INTERRUPTED) from None
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise CommandError(f"{place}{error.strerror or error}") from error
        except DatabaseError as error:
            raise CommandError(f"database: {error}") from error
        except (FormatError, ModelError) as error:
            raise CommandError(str(error)) from error


def add_columns_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--column",
        action="append",
        dest="columns",
        type=str.upper,
        choices=TAG_COLUMNS,
        help="a column that is part of the tag; repeat for more (default: all that the gold fills)",
    )


def write_bytes(pieces: Iterable[bytes]) -> None:
    sys.stdout.buffer.writelines(pieces)
    sys.stdout.buffer.flush()


def prepare_database() -> None:
    """Create the data folder, and bring the database up to date."""
    with home.lock("migrate"):
        home.SPOOL.mkdir(exist_ok=True)
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)
