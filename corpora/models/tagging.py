"""What tags a project: its model versions and its helper taggers."""

import uuid

from django.db import models
from django.utils import timezone

from corpora.models.projects import Project, unique_path


class ModelVersion(models.Model):
    class Verdict(models.TextChoices):
        FIRST = "first", "First model"
        VERIFIED = "verified", "Not worse on spot checks"
        UNVERIFIED = "unverified", "Not verified on spot checks"
        WORSE = "worse", "Not promoted: worse on spot checks"
        VETOED = "vetoed", "Not promoted: far worse on held-out gold"
        BORROWED = "borrowed", "Taken from another project"

    project = models.ForeignKey(Project, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    created = models.DateTimeField(default=timezone.now)
    # Empty for an update that later ones have replaced.
    file = models.FileField(upload_to=unique_path)
    # For an update: the fully trained version that it goes back to.
    base = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")
    encoder = models.TextField(blank=True)
    recipe = models.JSONField(default=dict, db_default={})
    # The names of the helper taggers that it reads, by their keys.
    helpers = models.JSONField(default=dict, db_default={})
    verdict = models.CharField(max_length=10, choices=Verdict)
    has_lemmas = models.BooleanField()
    gold_words = models.PositiveIntegerField()
    decided_words = models.PositiveIntegerField()
    calibration_words = models.PositiveIntegerField()
    # `taggers.evaluation.Scores` on held-out gold.
    scores = models.JSONField(null=True)
    # Words and tag errors of each held-out sentence, for comparing two versions.
    held_out = models.JSONField(default=dict)
    spot_checks = models.PositiveIntegerField(default=0)
    spot_check_accuracy = models.FloatField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint("project", "number", name="one_version_a_number")]


class Helper(models.Model):
    """Another project's model or an outside tagger, whose tags the project's models read."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="helpers")
    name = models.TextField()
    # What a model file knows it by.
    key = models.UUIDField(default=uuid.uuid4)
    is_model = models.BooleanField(default=False)
    source = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="+")
    # The shares of the gold and of the other words that it gives a tag, if there are any.
    gold_share = models.FloatField(null=True)
    other_share = models.FloatField(null=True)
    # The project's words and gold words when these were last asked for.
    measured = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint("project", "name", name="one_helper_a_name")]


class HelperFile(models.Model):
    """A copy of the model, or some of the tagger's output: as it came, and indexed once ready."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="helper_files")
    helper = models.ForeignKey(Helper, models.CASCADE, related_name="files")
    name = models.TextField()
    file = models.FileField(upload_to=unique_path)
    words = models.PositiveIntegerField(default=0)
    # Its commonest tags, which show whether it was read right.
    examples = models.TextField(blank=True)
    ready = models.BooleanField(default=False)
