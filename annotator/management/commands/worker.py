from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from annotator.management.base import TagsiftCommand
from annotator.management.database import require_ready
from annotator.roles import play
from annotator.serving import WORKERS, Children, stop_signal


class Command(TagsiftCommand):
    help = "Run workers, a process for each role, until Ctrl-C or SIGTERM."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "roles",
            nargs="*",
            metavar="ROLE",
            help=f"{', '.join(WORKERS)}; repeat one for more of it (default: one of each)",
        )

    def handle(self, *, roles: list[str], **options: Any) -> None:
        if unknown := set(roles) - set(WORKERS):
            raise CommandError(f"{min(unknown)!r} is not one of {', '.join(WORKERS)}")
        require_ready()
        roles = roles or list(WORKERS)
        self.stdout.write(f"Working as: {', '.join(roles)}")
        self.stdout.flush()
        if len(roles) == 1:
            play(roles[0])
            return
        stop = stop_signal()
        with Children(roles) as children:
            children.tend_until(stop)
