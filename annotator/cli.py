"""The `tagsift` console script, which `manage.py` also runs."""

import ctypes
import gc
import os
import platform
import sys
from contextlib import ExitStack
from importlib.metadata import version

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, load_command_class

USAGE = """\
usage: tagsift COMMAND [--help]

  serve      run the web server, the workers and the scheduler
  import     add files to a project
  export     write a project's annotation
  invite     print a link with which a person sets their password
  backup     write the database and all stored files to one file
  restore    fill an empty install from such a file

  migrate    create the database's tables, or bring them up to date
  web        run the web server alone
  worker     run workers alone
  beat       run the scheduler alone

  convert    write a file in another format
  train      train a model on gold files
  tag        tag a file with a model
  evaluate   score a model against a gold file
  simulate   run the review loop with a gold file as the corrector
  lab        run an experiment on files or on a project
"""
# Neither start-up nor a batch of `tag` makes many cycles among this many new objects.
_OBJECTS_A_COLLECTION = 200_000
# More than an export holds at a time. At the default, a fifth of its time goes on collecting.
_OBJECTS_A_REQUEST = 20_000
_M_ARENA_MAX = -8  # Of glibc's malloc.h.


def _share_one_heap() -> None:
    """glibc gives each thread a heap that never shrinks, so every thread would keep its own peak.

    Python's threads take turns anyway.
    """
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _run_alone(command: str) -> None:
    """Without the application's settings and models, which take long to load."""
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    settings.configure()
    load_command_class("annotator", command).run_from_argv(["tagsift", *sys.argv[1:]])
    gc.freeze()  # Spares the exit a search through all of numba's objects.


def _run_in_application(command: str) -> None:
    from django.db import DatabaseError  # `tag` and `convert` start sooner without it.

    _share_one_heap()
    try:
        gc.disable()  # What start-up makes stays for good, so searching it is wasted.
        django.setup()  # Here, as Django would hide a fault in the settings behind another.
        gc.freeze()
        gc.set_threshold(_OBJECTS_A_REQUEST)
        gc.enable()
        with ExitStack() as stack:
            if command == "migrate" and not {"-h", "--help"} & set(sys.argv):
                from annotator.management.database import migration_lock

                stack.enter_context(migration_lock())
            execute_from_command_line(["tagsift", *sys.argv[1:]])
        gc.freeze()  # Spares the exit the same search.
    except (ImproperlyConfigured, OSError) as error:
        sys.exit(f"CommandError: {error}")
    except DatabaseError as error:
        sys.exit(f"CommandError: database: {error}")


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        print(USAGE, end="")
    elif sys.argv[1:] == ["--version"]:
        print(version("tagsift"))
    elif sys.argv[1] in ("tag", "convert"):
        _run_alone(sys.argv[1])
    else:
        _run_in_application(sys.argv[1])


if __name__ == "__main__":
    main()
