"""The Celery application. Its tasks are in `annotator.tasks`."""

import logging
import time

from celery import Celery

logger = logging.getLogger(__name__)

TICK_SECONDS = 5
# Has a worker of its own, so that schedules and the sweeper never wait behind a backlog.
CONTROL_QUEUE = "control"

app = Celery("tagsift", include=["annotator.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.update(
    task_ignore_result=True,
    # A sender fails at once, and a worker tries for ever.
    task_publish_retry=False,
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    broker_channel_error_retry=True,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    worker_enable_remote_control=False,
    worker_prefetch_multiplier=1,
    worker_hijack_root_logger=False,
    # The projects' schedules are in the database; beat only keeps time, and needs no file.
    beat_scheduler="celery.beat:Scheduler",
    beat_schedule={
        "tick": {
            "task": "tick",
            "schedule": TICK_SECONDS,
            # Those that piled up while the worker was away are not all run when it is back.
            "options": {"queue": CONTROL_QUEUE, "expires": 60},
        }
    },
)
_silent_until = 0.0


def wake(queue: str) -> None:
    """Tell a worker that a job waits. If the broker fails, a later tick does so instead."""
    global _silent_until
    if time.monotonic() < _silent_until:
        return  # A broker that does not answer must not cost every request its timeout.
    try:
        app.send_task("work", [queue], queue=queue, retry=False)
    except Exception as error:  # Each transport has errors of its own.
        _silent_until = time.monotonic() + TICK_SECONDS
        logger.error("The broker cannot be reached, so jobs wait: %s", error)
