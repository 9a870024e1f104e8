from collections.abc import Callable

from annotator.jobs.running import Run

HANDLERS: dict[str, Callable[[Run], None]] = {}
