from django.db import models
from django.utils import timezone

from corpora.models import Project


class Snapshot(models.Model):
    """The size of the review queue at a moment when it had changed."""

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="snapshots")
    taken = models.DateTimeField(default=timezone.now)
    to_review = models.PositiveIntegerField()

    class Meta:
        indexes = [models.Index(fields=["project", "taken"], name="snapshot_time")]
