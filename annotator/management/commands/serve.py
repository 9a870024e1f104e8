import shutil
import socket
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError
from filelock import Timeout

from annotator import home
from annotator.management import listening
from annotator.management.base import TagsiftCommand
from annotator.management.database import prepare_database
from annotator.serving import BEAT, TAGGER, WORKERS, Children, stop_signal
from annotator.web import answering


class Command(TagsiftCommand):
    help = "Run the web server, the workers and the scheduler, until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--demo", action="store_true", help="add a sample project and a way in")
        listening.add_web_options(parser)
        parser.add_argument(
            "--taggers",
            type=listening.count,
            metavar="N",
            help="workers that import and tag (default: 1 on SQLite, else half the cores, up to 4)",
        )

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        roles = [*WORKERS, BEAT, *listening.other_web_processes(options["processes"])]
        roles += [TAGGER] * ((options["taggers"] or listening.share_of_cores(0.5)) - 1)
        try:
            with home.lock("serve").acquire(timeout=0):
                self._serve(listening.listen(host, port), host, roles, demo=options["demo"])
        except Timeout:
            raise CommandError(f"Tagsift is already running on {home.HOME}") from None

    def _serve(self, listener: socket.socket, host: str, roles: list[str], *, demo: bool) -> None:
        shutil.rmtree(home.SPOOL, ignore_errors=True)  # Job rows are the truth.
        prepare_database(upgrade=True)
        greeting, stop = listening.greeting(listener, host, demo=demo), stop_signal()
        with Children(roles, listener) as children, answering(listener):
            self.stdout.write(greeting)
            self.stdout.write(f"Your data is in {home.whereabouts()}. Ctrl-C stops everything.")
            self.stdout.flush()
            children.tend_until(stop)
