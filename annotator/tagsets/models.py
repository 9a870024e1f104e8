from django.conf import settings
from django.db import models
from django.utils import timezone

from corpora.models import Project


class TagChange(models.Model):
    """A manager's act on the tagset. It is the log, and tells the job what is left to do."""

    class Kind(models.TextChoices):
        ADD = "add"
        LOAD = "load"
        ACCEPT = "accept"
        REJECT = "reject"
        RENAME = "rename"
        MERGE = "merge"
        SPLIT = "split"
        RETIRE = "retire"
        RESTORE = "restore", "Bring back"

    project = models.ForeignKey(Project, models.CASCADE, related_name="tag_changes")
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    # The flags that it raises carry the same time, by which they are found again.
    created = models.DateTimeField(default=timezone.now)
    kind = models.CharField(max_length=10, choices=Kind)
    summary = models.TextField()
    tokens = models.PositiveIntegerField(default=0)

    # Ids of tags.
    merged = models.JSONField(default=list)
    restored = models.JSONField(default=list)
    # Pairs of a split or retired tag and the tags to choose from instead.
    questioned = models.JSONField(default=list)
    note = models.TextField(blank=True)
    # Old names that went to another tag, each with the tag that earlier models mean by it.
    reused = models.JSONField(default=dict)

    # When the annotation had followed.
    finished = models.DateTimeField(null=True)
    # The tag that it retired was brought back.
    withdrawn = models.BooleanField(default=False)
    # A model is to be trained once people have answered enough of its flags.
    awaits_answers = models.BooleanField(default=False)
