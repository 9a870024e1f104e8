from django.db import models
from django.utils import timezone

from corpora.models import Decision, Project, Tag, Token
from corpora.search import literal
from corpora.tagset import query_parts


class Entry(models.Model):
    """On the blacklist: a pattern, or else a combination whose empty fields match anything."""

    class Level(models.TextChoices):
        FORBIDDEN = "forbidden"
        SUSPECT = "suspect"

    project = models.ForeignKey(Project, models.CASCADE, related_name="blacklist")
    form = models.CharField("word", max_length=300, blank=True)
    # Parts that the tag must all have.
    tag = models.CharField(max_length=300, blank=True)
    lemma = models.CharField(max_length=300, blank=True)
    pattern = models.TextField(blank=True, db_default="", default="")
    # Why it could not work in the last run.
    problem = models.TextField(blank=True, db_default="", default="")
    level = models.CharField(max_length=10, choices=Level, default=Level.FORBIDDEN)
    note = models.CharField(max_length=300, blank=True)
    created = models.DateTimeField(default=timezone.now)

    @property
    def query(self) -> str:
        """What it objects to, as a search."""
        tests = [
            *[f"word={literal(self.form)}%c"] * bool(self.form),
            *(f"part={literal(part)}" for part in query_parts(self.tag)),
            *[f"lemma={literal(self.lemma)}"] * bool(self.lemma),
        ]
        return self.pattern or f"[{' & '.join(tests)}]"

    @property
    def identity(self) -> tuple[object, ...]:
        """Entries that share this have the same hits."""
        return self.form.casefold(), frozenset(query_parts(self.tag)), self.lemma, self.pattern

    @property
    def message(self) -> str:
        named = [
            f"“{self.form}”" if self.form else "any word",
            self.tag and f"as {self.tag}",
            self.lemma and f"with lemma “{self.lemma}”",
        ]
        if self.pattern:
            return f"{self.get_level_display()}: {self.note or self.pattern}"
        return f"{self.get_level_display()}: {' '.join(filter(None, named))}. {self.note}".strip()


class Proposal(models.Model):
    """An entry that corrections speak for. Its word and tag are proposed only until answered."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="proposed_entries")
    form = models.TextField()
    tag = models.ForeignKey(Tag, models.CASCADE, db_index=False, related_name="+")
    pattern = models.TextField()
    description = models.TextField()
    # What it was most often corrected to.
    better = models.TextField()
    corrected = models.PositiveIntegerField()
    confident = models.PositiveIntegerField()  # Of those corrected, while below the threshold.
    confirmed = models.PositiveIntegerField()
    hits = models.PositiveIntegerField()
    accepted = models.BooleanField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint("project", "form", "tag", name="one_proposal")]


class Status(models.Model):
    """How a check stands in a project. Without a row it is on, and has not run."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="check_statuses")
    check_id = models.CharField(max_length=30)
    on = models.BooleanField(default=True)
    ran = models.DateTimeField(null=True)
    error = models.TextField(blank=True)
    has_more = models.BooleanField(default=False)  # Objections beyond `findings.MAX_OPEN`.

    class Meta:
        constraints = [models.UniqueConstraint("project", "check_id", name="one_status_a_check")]


class Finding(models.Model):
    """A check's objection to a token's analysis."""

    class State(models.TextChoices):
        OPEN = "open"
        FIXED = "fixed"
        DISMISSED = "dismissed"

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="findings")
    token = models.ForeignKey(Token, models.CASCADE, db_index=False, related_name="findings")
    check_id = models.CharField(max_length=30)
    key = models.TextField()
    message = models.TextField()
    tag = models.ForeignKey(Tag, models.CASCADE, null=True, db_index=False, related_name="+")
    lemma = models.TextField(blank=True)
    offer_tag = models.ForeignKey(Tag, models.SET_NULL, null=True, db_index=False, related_name="+")
    offer_lemma = models.TextField(blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    # Undoing this decision opens the finding again.
    closed_by = models.ForeignKey(Decision, models.PROTECT, null=True, related_name="+")
    # Whoever closed it had it before them, so it is not raised against their answer.
    seen = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["token", "check_id", "key"], name="one_finding_a_key")
        ]
        indexes = [
            models.Index(fields=["project", "state", "token"], name="finding_queue"),
            models.Index(fields=["project", "check_id", "state", "key"], name="finding_counts"),
        ]
