import socket
from argparse import ArgumentParser
from typing import Any

from annotator.management.base import TagsiftCommand
from annotator.roles import play
from annotator.serving import WEB, follow_parent, stop_signal
from annotator.web import answering


class Command(TagsiftCommand):
    help = "A process that `serve`, `web` or `worker` starts. It ends when its input closes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("role")
        parser.add_argument("listener", nargs="?", type=int, help="an inherited socket")

    def handle(self, *, role: str, listener: int | None, **options: Any) -> None:
        follow_parent()
        if role != WEB:
            play(role)
            return
        stop = stop_signal()
        with answering(socket.socket(fileno=listener)):
            stop.wait()
