"""What people have done to the text."""

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from corpora.models.projects import Project, Tag
from corpora.models.text import Document, Token


class Batch(models.Model):
    """Decisions that were made in one act, and are undone in one."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="batches")
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    client_id = models.UUIDField(unique=True)
    undone = models.DateTimeField(null=True)


class Decision(models.Model):
    """One act of one person on one token. Rows are only ever added."""

    class How(models.TextChoices):
        CONFIRMED = "confirmed"
        CORRECTED = "corrected"
        BATCH = "batch"
        ADJUDICATED = "adjudicated"
        UNDONE = "undone"

    project = models.ForeignKey(Project, models.PROTECT, db_index=False, related_name="decisions")
    token = models.ForeignKey(Token, models.PROTECT, related_name="decisions")
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    how = models.CharField(max_length=12, choices=How)
    queue = models.CharField(max_length=20)
    # Made by the client, so that a retry is applied once.
    client_id = models.UUIDField(unique=True)
    # The page load that sent it: decisions from one tab never conflict with each other.
    tab = models.UUIDField()
    undoes = models.ForeignKey(
        "self", models.PROTECT, null=True, db_index=False, related_name="undone_by"
    )
    batch = models.ForeignKey(Batch, models.PROTECT, null=True, related_name="decisions")
    token_version = models.PositiveIntegerField()

    tag_before = models.ForeignKey(Tag, models.PROTECT, null=True, db_index=False, related_name="+")
    lemma_before = models.TextField(blank=True)
    state_before = models.PositiveSmallIntegerField(choices=Token.State)
    tag = models.ForeignKey(Tag, models.PROTECT, null=True, db_index=False, related_name="+")
    lemma = models.TextField(blank=True)

    # What was on the screen, and for how long.
    model_number = models.PositiveIntegerField(null=True)
    doubt = models.PositiveSmallIntegerField(default=0)
    milliseconds = models.PositiveIntegerField(default=0)

    class Meta:
        indexes = [models.Index(fields=["project", "created"], name="decision_time")]
        constraints = [
            # Partial, or SQLite would take `undoes=None` for the way to find a few rows.
            models.UniqueConstraint(
                fields=["undoes"], condition=Q(undoes__isnull=False), name="one_undo_a_decision"
            )
        ]


class Edit(models.Model):
    """A split or a join. Rows are only ever added."""

    class Kind(models.TextChoices):
        SPLIT_WORD = "split_word", "Word split"
        JOIN_WORDS = "join_words", "Words joined"
        SPLIT_SENTENCE = "split_sentence", "Sentence split"
        JOIN_SENTENCES = "join_sentences", "Sentences joined"

    document = models.ForeignKey(Document, models.CASCADE, related_name="edits")
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    kind = models.CharField(max_length=15, choices=Kind)
    client_id = models.UUIDField(unique=True)
    undoes = models.OneToOneField("self", models.CASCADE, null=True, related_name="undone_by")
    # Whether a sentence that was joined to the one before it had started a paragraph.
    started_paragraph = models.BooleanField(default=False)


class EditedToken(models.Model):
    class Role(models.TextChoices):
        PARENT = "parent"
        CHILD = "child"
        BOUNDARY = "boundary"  # The word before which a sentence was split or joined.

    edit = models.ForeignKey(Edit, models.CASCADE, related_name="tokens")
    token = models.ForeignKey(Token, models.CASCADE, related_name="edits")
    role = models.CharField(max_length=10, choices=Role)
    state_before = models.PositiveSmallIntegerField(choices=Token.State)


class Note(models.Model):
    token = models.ForeignKey(Token, models.CASCADE, related_name="notes")
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    client_id = models.UUIDField(unique=True)
    text = models.TextField()
    # The row stays, so that a late copy of the note does not bring it back.
    removed = models.BooleanField(default=False)
