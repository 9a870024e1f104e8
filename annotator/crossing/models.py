from django.db import models

from corpora.models import Project


class Crossing(models.Model):
    """A project's latest cross-validation. It is disposable: the job makes it again."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    # When its data was read, and how many gold and decided words the project had then.
    created = models.DateTimeField()
    gold = models.PositiveIntegerField()
    decided = models.PositiveIntegerField()
    # Written and read by `results`. Empty if there was too little to learn from.
    arrays = models.BinaryField(default=bytes)
