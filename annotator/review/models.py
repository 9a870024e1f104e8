from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from corpora.models import Decision, ModelVersion, Project, Sentence, Tag, Token


class Queue(models.TextChoices):
    REVIEW = "review", "Doubtful"
    FINDINGS = "findings", "Findings"
    FLAGS = "flags", "Flags"
    SPOT = "spot", "Spot checks"
    HAND = "hand", "By hand"
    SECOND = "second", "Second opinions"
    AUDIT = "audit", "Audit"
    DISPUTES = "disputes", "Adjudication"


class Lease(models.Model):
    """Keeps a sentence off other people's screens for a while. It never blocks a decision."""

    sentence = models.OneToOneField(Sentence, models.CASCADE, related_name="lease")
    project = models.ForeignKey(Project, models.CASCADE, related_name="leases")
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    tab = models.UUIDField()
    queue = models.CharField(max_length=20)  # A `Queue`, or a campaign's.
    expires = models.DateTimeField()


class Skip(models.Model):
    """A token that this person leaves to others, or for later."""

    token = models.ForeignKey(Token, models.CASCADE, db_index=False, related_name="skips")
    project = models.ForeignKey(Project, models.CASCADE, related_name="skips")
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint("token", "person", name="one_skip_a_person")]


class Flag(models.Model):
    """A question about a token. The next decision on the token answers it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="flags")
    token = models.ForeignKey(Token, models.CASCADE, related_name="flags")
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    note = models.TextField(blank=True)
    created = models.DateTimeField(default=timezone.now)
    client_id = models.UUIDField(null=True, unique=True)
    open = models.BooleanField(default=True)
    closed_by = models.ForeignKey(Decision, models.PROTECT, null=True, related_name="+")

    class Meta:
        indexes = [
            models.Index(fields=["project", "token"], condition=Q(open=True), name="open_flags")
        ]


def has_open_flag(token: str = "pk") -> Q:
    """Unlike NOT IN, its negation stays quick on PostgreSQL however many flags are open."""
    return Q(Exists(Flag.objects.filter(token=OuterRef(token), open=True)))


class SpotCheck(models.Model):
    """A token drawn at random. Once answered, the token holds the truth."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="spot_checks")
    token = models.OneToOneField(Token, models.CASCADE, related_name="spot_check")
    drawn_for = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    drawn = models.DateTimeField(default=timezone.now)
    # The chance that one draw would pick this token.
    probability = models.FloatField()
    # Inverse probability, scaled so that a draw with equal chances would give 1.
    weight = models.FloatField()
    answer = models.ForeignKey(Decision, models.PROTECT, null=True, related_name="+")

    # What a model says of the token. No model has been trained on the answer.
    model = models.ForeignKey(ModelVersion, models.SET_NULL, null=True, related_name="+")
    tag = models.ForeignKey(Tag, models.PROTECT, null=True, related_name="+")
    lemma = models.TextField(blank=True)
    doubt = models.PositiveSmallIntegerField()
    tag_doubt = models.PositiveSmallIntegerField()
    lemma_doubt = models.PositiveSmallIntegerField()
    rival = models.PositiveSmallIntegerField()
