from django.db import models

from corpora.models import ModelVersion, Project, Upload, unique_path


class Treebank(models.Model):
    """A Universal Dependencies treebank that was asked for."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="treebanks")
    name = models.CharField(max_length=100)
    fetched = models.DateTimeField(null=True)
    licence = models.TextField(blank=True)


class Loan(models.Model):
    """What a project took from another. It is pending until it has its file."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="loans")
    source = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="+")
    source_name = models.TextField()
    # A private copy of what the source's model learned from, as gzipped JSON.
    file = models.FileField(upload_to=unique_path)
    words = models.PositiveIntegerField(default=0)


class LexiconFile(models.Model):
    """A word list on its way into the lexicon. It is dropped once its entries are there."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="lexicon_files")
    name = models.TextField()
    file = models.FileField(upload_to=unique_path)
    # How it is read, as `corpora.formats.lexicon.Lexicon` takes it.
    settings = models.JSONField(default=dict)
    confirmed = models.BooleanField(default=False)
    adds_tags = models.BooleanField(default=True)


class Comparison(models.Model):
    """The latest test of the project's model against the tagger that a file came from."""

    upload = models.OneToOneField(Upload, models.CASCADE, related_name="comparison")
    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="+")
    spot_checks = models.PositiveIntegerField()
    outside_accuracy = models.FloatField()
    model_accuracy = models.FloatField()
    model_wins = models.BooleanField()
