from django.db import models
from django.utils import timezone

from corpora.models import Project


class Audit(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="audits")
    created = models.DateTimeField(default=timezone.now)
    # Its sample is whole, and its questions are being asked.
    judging = models.BooleanField(default=False)
