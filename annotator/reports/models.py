from django.conf import settings
from django.db import models
from django.utils import timezone

from corpora.models import Project, Tag, Token, Upload


class Report(models.Model):
    """What a tool had against the project's words, sent in one go."""

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="reports")
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    name = models.TextField()
    created = models.DateTimeField(default=timezone.now)
    digest = models.CharField(max_length=64)  # Makes a retry safe.

    class Meta:
        constraints = [models.UniqueConstraint("project", "digest", name="one_report_a_content")]


class Complaint(models.Model):
    report = models.ForeignKey(Report, models.CASCADE, related_name="complaints")
    line = models.PositiveIntegerField()
    message = models.TextField()
    # Without a token, `problem` says why it could not be placed.
    token = models.ForeignKey(Token, models.CASCADE, null=True, related_name="complaints")
    problem = models.TextField(blank=True)
    # Of its finding. The same in each report that repeats it, so a dismissal holds.
    key = models.CharField(max_length=16)
    # The analysis that the token had when the report came.
    tag = models.ForeignKey(Tag, models.SET_NULL, null=True, db_index=False, related_name="+")
    lemma = models.TextField(blank=True)
    suggestion = models.TextField(blank=True)
    # Set if the suggestion names exactly one tag.
    offer = models.ForeignKey(Tag, models.SET_NULL, null=True, db_index=False, related_name="+")


class StoredOutline(models.Model):
    """What `outlines` has read from a CoNLL-U upload. It is disposable."""

    upload = models.OneToOneField(Upload, models.CASCADE, primary_key=True, related_name="+")
    arrays = models.BinaryField()
