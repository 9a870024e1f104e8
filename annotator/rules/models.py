from typing import Any

from django.db import models
from django.utils import timezone
from django.utils.text import Truncator

from corpora.models import ModelVersion, Project, Tag, Token

LONGEST = 300  # characters of a rule's parts, and of its note


class Regulation(models.Model):
    """What may overrule the model."""

    on = models.BooleanField()
    # Why Tagsift has switched it off.
    problem = models.TextField(blank=True)

    class Meta:
        abstract = True
        ordering = ["pk"]


class WordClass(Regulation):
    """Tags that only the class's members may have, and words that match its pattern."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="word_classes")
    on = models.BooleanField(default=True)
    # On each line, parts that a tag must all have.
    tags = models.TextField()
    # A regular expression. With one, this is a class of numerals.
    pattern = models.CharField(max_length=1000, blank=True)
    # Words, as `classes.folded` spells them.
    added = models.JSONField(default=list)
    struck = models.JSONField(default=list)

    @property
    def name(self) -> str:
        return " or ".join(self.tags.splitlines())


class Rewrite(models.Model):
    """Gives a pattern's target the whole `tag`, or else the parts `new` for the parts `old`."""

    pattern = models.TextField()
    tag = models.ForeignKey(Tag, models.RESTRICT, null=True, related_name="+")
    old = models.CharField(max_length=LONGEST, blank=True)
    new = models.CharField(max_length=LONGEST, blank=True)

    class Meta:
        abstract = True

    @property
    def action(self) -> str:
        if self.tag:
            return (self.tag.successor or self.tag).label
        return f"{self.new} for {self.old}" if self.new else f"without {self.old}"


class Rule(Regulation, Rewrite):
    project = models.ForeignKey(Project, models.CASCADE, related_name="rules")
    on = models.BooleanField(default=False)
    note = models.CharField(max_length=LONGEST, blank=True)
    # `scoring.Score.credit`, and the model that was in use when they were counted.
    trials = models.JSONField(default=list)
    tried_under = models.ForeignKey(ModelVersion, models.SET_NULL, null=True, related_name="+")


class Offer(Rewrite):
    """A rule that was learned from the model's errors."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="offered_rules")
    tag = models.ForeignKey(Tag, models.CASCADE, null=True, related_name="+")
    # Once accepted or dismissed it stays, so that the same errors give no offer again.
    answered = models.BooleanField(default=False)
    wording = models.TextField()
    # On all checked words, and on those that it was not learned from.
    fixed = models.PositiveIntegerField(default=0)
    broken = models.PositiveIntegerField(default=0)
    unseen_fixed = models.PositiveIntegerField(default=0)
    unseen_broken = models.PositiveIntegerField(default=0)
    changes = models.PositiveIntegerField(default=0)  # of unchecked words

    @property
    def rewrite(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("pattern", "tag_id", "old", "new")}

    def as_rule(self) -> Rule:
        return Rule(
            project=self.project, note=Truncator(self.wording).chars(LONGEST), **self.rewrite
        )


class Overruling(models.Model):
    """A tag that a rule or a class chose. The row stays once a person has decided the token."""

    token = models.OneToOneField(Token, models.CASCADE, primary_key=True, related_name="overruling")
    project = models.ForeignKey(Project, models.CASCADE, related_name="overrulings")
    rule = models.ForeignKey(Rule, models.SET_NULL, null=True, related_name="overrulings")
    word_class = models.ForeignKey(
        WordClass, models.SET_NULL, null=True, related_name="overrulings"
    )
    tag = models.ForeignKey(Tag, models.CASCADE, db_index=False, related_name="+")
    # What the model said.
    tag_before = models.ForeignKey(Tag, models.CASCADE, db_index=False, related_name="+")
    lemma_before = models.TextField(blank=True)
    tag_doubt_before = models.PositiveSmallIntegerField()


class LastChange(models.Model):
    """When a project's rules or classes last changed what tagging gives."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    time = models.DateTimeField(default=timezone.now)
