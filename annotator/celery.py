"""The Celery application. Its tasks are in `annotator.tasks`."""

from celery import Celery

TICK_SECONDS = 5
# Has a worker of its own, so that schedules and the sweeper never wait behind a backlog.
CONTROL_QUEUE = "control"

app = Celery("tagsift", include=["annotator.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.update(
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_prefetch_multiplier=1,
    worker_hijack_root_logger=False,
    # The projects' schedules are in the database; beat only keeps time, and needs no file.
    beat_scheduler="celery.beat:Scheduler",
    beat_schedule={
        "tick": {"task": "tick", "schedule": TICK_SECONDS, "options": {"queue": CONTROL_QUEUE}}
    },
)
