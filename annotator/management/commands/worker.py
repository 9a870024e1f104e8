import os
import sys
import threading
import warnings
from argparse import ArgumentParser
from typing import Any

from celery.exceptions import SecurityWarning

from annotator.celery import app
from annotator.jobs.models import LAB_QUEUE
from annotator.management.base import TagsiftCommand
from annotator.serving import ROLES
from taggers.training import warm_up


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


class Command(TagsiftCommand):
    help = "One background process of `tagsift serve`. It ends when its standard input closes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("role", choices=ROLES)

    def handle(self, *, role: str, **options: Any) -> None:
        threading.Thread(target=_exit_with_parent, daemon=True).start()
        if hasattr(os, "nice"):
            os.nice(15 if role == LAB_QUEUE else 5)  # Correctors come first, and experiments last.
        # Celery's warning about running as root concerns pickled messages; these are JSON.
        warnings.simplefilter("ignore", SecurityWarning)
        if role == "beat":
            app.start(["--quiet", "beat", "--loglevel=ERROR"])
        if role == "training":
            warm_up()
        quiet = ["--loglevel=ERROR", "--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.start(
            ["--quiet", "worker", "--pool=solo", f"--queues={role}", f"--hostname={role}", *quiet]
        )
