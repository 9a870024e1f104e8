from collections.abc import Callable

from annotator.audits.freezing import freeze
from annotator.audits.releasing import finish
from annotator.jobs.models import Job
from annotator.jobs.running import Run

HANDLERS: dict[str, Callable[[Run], None]] = {Job.Kind.FREEZE: freeze, Job.Kind.RELEASE: finish}
