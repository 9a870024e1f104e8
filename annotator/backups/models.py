from django.db import models
from django.db.models import Q
from django.utils import timezone

ACTIVE = Q(state__in=["waiting", "running"])


class Backup(models.Model):
    """One that Tagsift keeps itself. It is no `Job`, as those belong to a project."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    scheduled = models.BooleanField()
    started = models.DateTimeField(default=timezone.now)
    lease_until = models.DateTimeField(null=True)
    error = models.TextField(blank=True)

    # In the storage of backups.
    name = models.TextField(blank=True)
    size = models.BigIntegerField(default=0)
    missing_files = models.PositiveIntegerField(default=0)
    fingerprint = models.CharField(max_length=64, blank=True)
    # When the schedule last found that nothing had changed since, or else when it was made.
    checked = models.DateTimeField(default=timezone.now)

    class Meta:
        # An active one has no name yet.
        constraints = [models.UniqueConstraint("name", condition=ACTIVE, name="one_active_backup")]
