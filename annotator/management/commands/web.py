from argparse import ArgumentParser
from typing import Any

from annotator.management import listening
from annotator.management.base import TagsiftCommand
from annotator.management.database import require_ready
from annotator.serving import SEARCH, Children, stop_signal
from annotator.web import answering


class Command(TagsiftCommand):
    help = "Run the web server alone, until Ctrl-C or SIGTERM."

    def add_arguments(self, parser: ArgumentParser) -> None:
        listening.add_web_options(parser)

    def handle(self, *, host: str, port: int, processes: int | None, **options: Any) -> None:
        require_ready()
        listener = listening.listen(host, port)
        greeting, stop = listening.greeting(listener, host), stop_signal()
        roles = [*listening.other_web_processes(processes), SEARCH]
        with Children(roles, listener) as children, answering(listener):
            self.stdout.write(f"{greeting}Ctrl-C stops it.")
            self.stdout.flush()
            children.tend_until(stop)
