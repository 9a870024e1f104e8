"""A project, with its settings, its counts and its tags."""

import uuid
from functools import cached_property
from typing import Any

from django.conf import settings
from django.core.validators import MaxValueValidator
from django.db import models
from django.utils import timezone

from corpora.formats.base import TAG_COLUMNS
from corpora.tally import Tally
from taggers import tags


def all_tag_columns() -> list[str]:
    return list(TAG_COLUMNS)


class Project(models.Model):
    class Rule(models.TextChoices):
        TARGET = "target", "Target accuracy"
        FIXED = "fixed", "Fixed threshold"
        TWO_TAGS = "two_tags", "Two-tag rule"

    class Counts(models.TextChoices):
        BOTH = "both", "Tags and lemmas"
        TAGS = "tags", "Tags only"
        LEMMAS = "lemmas", "Lemmas only"

    name = models.CharField(max_length=100, unique=True)
    created = models.DateTimeField(default=timezone.now)
    tag_columns = models.JSONField(default=all_tag_columns)
    model = models.ForeignKey("ModelVersion", models.SET_NULL, null=True, related_name="+")
    # The name or folder of a Hugging Face model that the next full training uses, if any.
    encoder = models.CharField(max_length=300, blank=True)
    # The fields of the `taggers.recipe.Recipe` that the next full training uses, where not default.
    recipe = models.JSONField(default=dict, db_default={})

    rule = models.CharField(max_length=10, choices=Rule, default=Rule.TARGET)
    counts = models.CharField(max_length=10, choices=Counts, default=Counts.BOTH)
    target = models.FloatField(default=0.99)
    fixed_threshold = models.FloatField(default=0.1)
    two_tags_threshold = models.FloatField(default=0.06)

    # Zero switches each of these off.
    reviews_per_spot_check = models.PositiveIntegerField(
        default=10, validators=[MaxValueValidator(1000)]
    )
    retrain_hours = models.PositiveIntegerField(default=24, validators=[MaxValueValidator(8760)])
    retrain_decisions = models.PositiveIntegerField(
        default=200, validators=[MaxValueValidator(1_000_000)]
    )
    check_hours = models.PositiveIntegerField(default=6, validators=[MaxValueValidator(8760)])
    # Of the decisions, which go blind to a second corrector.
    second_opinion_share = models.FloatField(default=0.05, db_default=0.05)


class Tallied(models.Model):
    """A row with counts over its tokens. Only `corpora.ledger` writes them."""

    packed_tally = models.BinaryField(default=bytes)

    class Meta:
        abstract = True

    @cached_property
    def tally(self) -> Tally:
        return Tally.unpack(bytes(self.packed_tally))


class Totals(Tallied):
    """A project's counts. The row is also the project's write lock."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True)
    writes = models.BigIntegerField(default=0)
    # Rises whenever predictions that are under way become outdated, as when a rule is changed.
    epoch = models.BigIntegerField(db_default=0, default=0)
    # The project's size when PostgreSQL's statistics were last renewed for it.
    analysed = models.BigIntegerField(db_default=0, default=0)


class Tag(models.Model):
    class Status(models.TextChoices):
        ACCEPTED = "accepted"
        PROPOSED = "proposed"
        REJECTED = "rejected"
        IMPORTING = "importing"  # Seen only in an import that has not finished.
        RETIRED = "retired"  # Tokens may still carry it, but it is neither offered nor learned.
        REPLACED = "replaced"  # An old name, or a merged tag. It stands for its successor.

    project = models.ForeignKey(Project, models.CASCADE, related_name="tags")
    # One field for each of TAG_COLUMNS, as `taggers.tags` spells it.
    value = models.TextField()
    description = models.CharField(max_length=300, blank=True)
    # When to choose this tag and when not; correctors see it while they decide.
    guideline = models.TextField(blank=True, db_default="")
    status = models.CharField(max_length=10, choices=Status, default=Status.ACCEPTED)
    # Set exactly on replaced tags, and never itself a replaced one.
    successor = models.ForeignKey("self", models.RESTRICT, null=True, related_name="predecessors")
    proposed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True)

    class Meta:
        constraints = [models.UniqueConstraint("project", "value", name="one_row_a_tag")]

    @cached_property
    def shown_fields(self) -> list[str]:
        return tags.shown_fields(self.value)

    @property
    def label(self) -> str:
        return " ".join(self.shown_fields)


class LexiconEntry(models.Model):
    """An analysis that a word can have, by a word list."""

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="lexicon")
    form = models.CharField(max_length=300)
    tag = models.ForeignKey(Tag, models.RESTRICT, related_name="+")
    lemma = models.CharField(max_length=300, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint("project", "form", "tag", "lemma", name="one_entry_an_analysis")
        ]


def unique_path(instance: Any, filename: str) -> str:
    # Users' file names never reach the disk.
    return f"{instance._meta.model_name}s/{instance.project_id}/{uuid.uuid4().hex}"
