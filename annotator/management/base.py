"""What Tagsift's commands share: plain errors, options and output."""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError

from corpora.formats.base import TAG_COLUMNS, FormatError
from taggers.encoder import DEFAULT_ENCODER
from taggers.model_file import ModelError

INTERRUPTED = 130


class TagsiftCommand(BaseCommand):
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }

    def say(self, text: str) -> None:
        """On standard error, without the colour of an error."""
        self.stderr.write(text, style_func=str)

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


def add_encoder_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--encoder",
        nargs="?",
        const=DEFAULT_ENCODER,
        metavar="NAME",
        help=f"also use a Hugging Face model, by name or folder (alone: {DEFAULT_ENCODER})",
    )


def check_output(path: Path, option: str, inputs: Iterable[Path]) -> None:
    """Refuse before the work is done, and not after."""
    if path.is_dir() or not path.parent.is_dir():
        raise CommandError(f"{path}: {option} must name a file in a folder that exists")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise CommandError(f"{path}: you may not write there")
    if path.exists() and any(path.samefile(file) for file in inputs):
        raise CommandError(f"{path}: {option} would overwrite this input file")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which then takes the place of `path`. An interruption costs nothing."""
    if path.exists() and not path.is_file():  # a device or a pipe
        yield path
        return
    path = path.resolve()
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_bytes(pieces: Iterable[bytes]) -> None:
    sys.stdout.buffer.writelines(pieces)
    sys.stdout.buffer.flush()
