from django.conf import settings
from django.db import models
from django.utils import timezone

from corpora.models import Project, Tag, Token


class Campaign(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="campaigns")
    name = models.CharField(max_length=100)
    # A search. The unchecked targets of its hits are the tokens to inspect.
    query = models.TextField()
    guideline = models.TextField(blank=True)
    # What a mini editor can choose among.
    tags = models.ManyToManyField(Tag, related_name="+")
    people = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="+")
    open = models.BooleanField(default=True)
    created = models.DateTimeField(default=timezone.now)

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
