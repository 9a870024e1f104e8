from django.conf import settings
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


class Work(models.Model):
    """One person's standing decisions of one hour. Only `annotator.dashboard.work` uses it."""

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="work")
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    hour = models.PositiveIntegerField()  # Since 1970.
    decisions = models.PositiveIntegerField()
    changed = models.PositiveIntegerField()
    # Those that were made one by one on a screen, and the time that they took.
    singly = models.PositiveIntegerField()
    milliseconds = models.PositiveBigIntegerField()
    # The highest of these in a project is the id of the last decision that is counted.
    up_to = models.BigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "hour", "person"], name="one_row_an_hour")
        ]


class Summary(models.Model):
    """A project's line in the overview, which cannot work out fifty dashboards."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True)
    taken = models.DateTimeField()
    words = models.PositiveIntegerField()
    to_review = models.PositiveIntegerField()
    left = models.PositiveIntegerField()
    progress = models.FloatField(null=True)
    accuracy = models.FloatField(null=True)
    work_left = models.DurationField(null=True)
    finish = models.DateField(null=True)
    step = models.TextField(blank=True)
    step_address = models.TextField(blank=True)
    campaigns = models.JSONField(default=list)  # Rows of `campaigns.Counted`.
