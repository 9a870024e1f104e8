"""When backups are made. Each has a process of its own, so that no tick or job waits for it."""

import subprocess
import sys
from datetime import timedelta

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from annotator.backups.models import ACTIVE, Backup
from corpora.models import Project

State = Backup.State
# Before the first backup there is time to put something into the first project.
FIRST_AFTER = RETRY_AFTER = timedelta(hours=1)
# A tick renews it. Ticks can be late, and a second backup beside the first would be a waste.
LEASE = timedelta(minutes=3)

# The process that this one has started, by its backup's id.
_running: dict[int, "subprocess.Popen[bytes]"] = {}


def request_backup(*, scheduled: bool = False) -> None:
    """Requests coalesce. The next tick starts it."""
    Backup.objects.bulk_create([Backup(scheduled=scheduled)], ignore_conflicts=True)


def fail(backup_id: int, error: str) -> None:
    Backup.objects.filter(state=State.FAILED, pk__lt=backup_id).delete()
    failed = {"state": State.FAILED, "error": error, "checked": timezone.now()}
    Backup.objects.filter(ACTIVE, pk=backup_id).update(**failed)


def failure() -> Backup | None:
    """The last attempt, if it failed and none has succeeded since."""
    return Backup.objects.filter(state=State.FAILED).last()


def _is_due(last: Backup | None) -> bool:
    if not settings.BACKUP_HOURS:
        return False
    if last is None:
        return Project.objects.filter(created__lt=timezone.now() - FIRST_AFTER).exists()
    wait = RETRY_AFTER if last.state == State.FAILED else timedelta(hours=settings.BACKUP_HOURS)
    return timezone.now() - last.checked >= wait


def _start(backup_id: int) -> "subprocess.Popen[bytes]":
    # It ends when the pipe closes, and so with this process.
    command = [sys.executable, "-P", "-m", "annotator.cli", "keep_backup", str(backup_id)]
    return subprocess.Popen(command, stdin=subprocess.PIPE)


def tend() -> None:
    """The scheduler calls this every few seconds."""
    now = timezone.now()
    for backup_id, process in list(_running.items()):
        if process.poll() is None:
            Backup.objects.filter(pk=backup_id).update(lease_until=now + LEASE)
            return
        fail(backup_id, f"its process ended with status {process.returncode}")
        _running.pop(backup_id).communicate()
    last = Backup.objects.last()
    if last and last.state in (State.WAITING, State.RUNNING):
        abandoned = Q(state=State.RUNNING, lease_until__lt=now)
        free = Backup.objects.filter(Q(state=State.WAITING) | abandoned, pk=last.pk)
        if free.update(state=State.RUNNING, started=now, checked=now, lease_until=now + LEASE):
            _running[last.pk] = _start(last.pk)
    elif _is_due(last):
        request_backup(scheduled=True)
