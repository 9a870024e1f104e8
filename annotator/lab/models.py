from django.conf import settings
from django.db import models

from annotator.jobs.models import Job
from corpora.models import Project


class LightTagset(models.Model):
    """What `taggers.lab.levels.Levels` takes. A project without a row has the usual one."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    patterns = models.TextField(blank=True)


class Study(models.Model):
    """One run of an experiment. Its job has its state, its progress and its times."""

    job = models.OneToOneField(Job, models.CASCADE, related_name="study")
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    experiment = models.CharField(max_length=50)
    choices = models.JSONField()  # its settings
    light = models.TextField(blank=True)
    data = models.TextField(blank=True)  # in words, how much it ran on
    summary = models.TextField(blank=True)
    report = models.TextField(blank=True)  # JSON, as text: PostgreSQL would reorder the columns
