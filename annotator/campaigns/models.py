from django.conf import settings
from django.db import models
from django.utils import timezone

from corpora.models import Project, Tag, Token

LONGEST_NAME = 200


class Campaign(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="campaigns")
    name = models.CharField(max_length=LONGEST_NAME)
    # It inspects the unchecked tokens that fit all of these three that are given.
    word = models.TextField(blank=True)
    targets = models.JSONField(default=list)  # Tag ids.
    query = models.TextField(blank=True)
    # Then it inspects its `Sampled` tokens instead.
    is_sample = models.BooleanField(default=False)

    guideline = models.TextField(blank=True)
    # What a mini editor can choose among.
    tags = models.ManyToManyField(Tag, related_name="+")
    tags_chosen = models.DateTimeField(default=timezone.now)  # Later splits add to them.
    people = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="+")
    open = models.BooleanField(default=True)
    created = models.DateTimeField(default=timezone.now)
    # At its start: the tokens to inspect, and the wrong tags expected among them.
    size = models.PositiveIntegerField(default=0)
    expected = models.FloatField(default=0)

    @property
    def queue(self) -> str:
        """Its name on the review screen, and in its decisions."""
        return f"campaign-{self.pk}"


class Handed(models.Model):
    """A token that a campaign has put on a screen. A mini editor can decide no others."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, db_index=False, related_name="handed")
    token = models.ForeignKey(Token, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint("campaign", "token", name="handed_once")]


class Sampled(models.Model):
    """What the machine said of a token when it was drawn. Later models learn from the sample."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="sampled")
    token = models.ForeignKey(Token, models.CASCADE, related_name="+")
    tag = models.ForeignKey(Tag, models.RESTRICT, db_index=False, related_name="+")
    tag_doubt = models.PositiveSmallIntegerField()


class Practice(models.Model):
    """One person's round on checked examples. It changes no token."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="practices")
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    to_do = models.JSONField(default=list)  # Token ids.
    answered = models.PositiveSmallIntegerField(default=0)
    right = models.PositiveSmallIntegerField(default=0)
    finished = models.DateTimeField(null=True)
