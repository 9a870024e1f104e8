from django.db import models
from django.utils import timezone

from corpora.models import Decision, Project, Token


class Entry(models.Model):
    """A combination on the blacklist. An empty field matches anything."""

    class Level(models.TextChoices):
        FORBIDDEN = "forbidden"
        SUSPECT = "suspect"

    project = models.ForeignKey(Project, models.CASCADE, related_name="blacklist")
    form = models.CharField("word", max_length=300, blank=True)
    # Parts that the tag must all have.
    tag = models.CharField(max_length=300, blank=True)
    lemma = models.CharField(max_length=300, blank=True)
    level = models.CharField(max_length=10, choices=Level, default=Level.FORBIDDEN)
    note = models.CharField(max_length=300, blank=True)
    created = models.DateTimeField(default=timezone.now)

    @property
    def message(self) -> str:
        named = [
            f"“{self.form}”" if self.form else "any word",
            self.tag and f"as {self.tag}",
            self.lemma and f"with lemma “{self.lemma}”",
        ]
        return f"{self.get_level_display()}: {' '.join(filter(None, named))}. {self.note}".strip()


class Finding(models.Model):
    """A token that an entry objects to."""

    class State(models.TextChoices):
        OPEN = "open"
        FIXED = "fixed"
        DISMISSED = "dismissed"

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="findings")
    token = models.ForeignKey(Token, models.CASCADE, db_index=False, related_name="findings")
    entry = models.ForeignKey(Entry, models.CASCADE, related_name="findings")
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    # Undoing this decision opens the finding again.
    closed_by = models.ForeignKey(Decision, models.PROTECT, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint("token", "entry", name="one_finding_an_entry")]
        indexes = [models.Index(fields=["project", "state", "token"], name="finding_queue")]
