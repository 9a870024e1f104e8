from typing import Any

from annotator.management.base import TagsiftCommand
from annotator.management.database import require_ready
from annotator.roles import play
from annotator.serving import BEAT


class Command(TagsiftCommand):
    help = "Run the scheduler, until Ctrl-C or SIGTERM. One is enough, and a second does no harm."

    def handle(self, **options: Any) -> None:
        require_ready()
        play(BEAT)
