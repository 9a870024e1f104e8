"""Uploaded files, and the documents, sentences and tokens that they hold."""

import secrets

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from corpora.models.projects import Project, Tag, Tallied, unique_path
from corpora.models.tagging import ModelVersion


class Upload(models.Model):
    """A file as it came. Nothing of it is visible unless it is ready.

    While it has an `Intake` it is not whole yet, even if it is ready.
    """

    class State(models.TextChoices):
        PREVIEW = "preview"  # Waits for a person to confirm how it is read.
        IMPORTING = "importing"
        READY = "ready"
        DISCARDED = "discarded"

    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads")
    name = models.TextField()
    file = models.FileField(upload_to=unique_path)
    digest = models.CharField(max_length=64, blank=True, db_default="")
    # Of its words without the spaces between them, so the same in every format and encoding.
    words_digest = models.CharField(max_length=64, blank=True, db_default="")
    allow_duplicate = models.BooleanField(db_default=False, default=False)
    gold = models.BooleanField()
    # Its tokens carry another tagger's output, which the project's model leaves alone.
    keeps_tags = models.BooleanField(db_default=False, default=False)
    state = models.CharField(max_length=10, choices=State, default=State.IMPORTING)
    # Recorded so that locators stay valid whatever a later release would detect.
    format = models.CharField(max_length=20, blank=True)
    encoding = models.CharField(max_length=20, blank=True)
    options = models.JSONField(default=dict)  # The format's own settings.
    metadata = models.JSONField(default=dict)  # Given to each of its documents.
    # For a tag of the file: the project's tag that a person chose instead, or "" for none.
    tag_choices = models.JSONField(default=dict)
    # What `corpora.previews` found in the file. Empty once it is imported.
    preview = models.JSONField(default=dict)
    # What `corpora.incoming.surveying` found in a long file. Empty once it is imported.
    survey = models.JSONField(default=dict, db_default={})
    # The first and last locator of each deleted document.
    deleted = models.JSONField(default=list)
    words = models.PositiveIntegerField(default=0)
    created = models.DateTimeField(default=timezone.now)

    @property
    def settings(self) -> dict[str, str]:
        """How the file is read, as `corpora.formats.open_bytes` takes it."""
        known = {"format": self.format, "encoding": self.encoding}
        return {key: value for key, value in known.items() if value} | dict(self.options)


class Intake(models.Model):
    """How far the storing of a checked upload has come, so that any worker can go on with it."""

    upload = models.OneToOneField(Upload, models.CASCADE, primary_key=True)
    sentences = models.PositiveIntegerField(default=0)
    # As a model file. The rest of a text must be split as its start was.
    tokeniser = models.BinaryField(default=bytes)


class Document(Tallied):
    project = models.ForeignKey(Project, models.CASCADE, related_name="documents")
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="documents")
    name = models.TextField()
    metadata = models.JSONField(default=dict)  # Text by name, such as genre and source.
    # The review queue gives this document to nobody else.
    assignee = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    deleting = models.BooleanField(db_default=False, default=False)


def new_revision() -> int:
    """Random, since a count would repeat itself after a backup is restored."""
    return secrets.randbits(63)


class Chunk(models.Model):
    """A run of sentences that is stored, tagged and re-tagged in one short transaction."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="chunks")
    model = models.ForeignKey(ModelVersion, models.SET_NULL, null=True, related_name="+")
    # New with every change to its tokens, so that a copy of them can tell that it is stale.
    revision = models.BigIntegerField(db_default=0, default=new_revision)
    # The job that is tagging it. Other jobs leave it alone for as long as that one runs.
    taken_by = models.BigIntegerField(db_default=0, default=0)


class Sentence(models.Model):
    document = models.ForeignKey(Document, models.CASCADE, db_index=False, related_name="sentences")
    chunk = models.ForeignKey(Chunk, models.CASCADE, related_name="sentences")
    position = models.PositiveIntegerField()
    starts_paragraph = models.BooleanField()

    class Meta:
        indexes = [models.Index(fields=["document", "position"], name="sentence_order")]


class LiveTokens(models.Manager["Token"]):
    def get_queryset(self) -> models.QuerySet["Token"]:
        # Not `state__lt`: SQLite would search an index by that, in place of `state=0`.
        return super().get_queryset().exclude(state=Token.State.RETIRED)


class Token(models.Model):
    class State(models.IntegerChoices):
        MACHINE = 0
        GOLD = 1  # Also after a person has corrected it.
        DECIDED = 2
        RETIRED = 3  # Split or joined. Only `Token.everything` has it.

    # PostgreSQL takes longer to check one reference than to store the token. The project's lock
    # keeps them sound, and the tests on SQLite check them.
    project = models.ForeignKey(
        Project, models.CASCADE, db_index=False, db_constraint=False, related_name="tokens"
    )
    sentence = models.ForeignKey(
        Sentence, models.CASCADE, db_constraint=False, related_name="tokens"
    )
    position = models.PositiveSmallIntegerField()
    locator = models.PositiveIntegerField()
    form = models.TextField()
    space_after = models.BooleanField()
    # On the first word of a multiword token: how the token is written, and its number of words.
    multiword = models.TextField(db_default="", blank=True)
    multiword_length = models.PositiveSmallIntegerField(db_default=0)

    # No tag, an empty field of a tag and an empty lemma are unknown, also on a checked token.
    tag = models.ForeignKey(
        Tag, models.RESTRICT, null=True, db_index=False, db_constraint=False, related_name="+"
    )
    lemma = models.TextField(blank=True)
    state = models.PositiveSmallIntegerField(choices=State)
    # Counts people's decisions. Tagging never changes it, so tagging causes no conflict.
    version = models.PositiveIntegerField(db_default=0)
    # Answered as a spot check, and so never trained on.
    withheld = models.BooleanField(db_default=False)

    # The last prediction, in units of 1 / tally.CERTAIN. Zero doubt means not tagged yet.
    doubt = models.PositiveSmallIntegerField(db_default=0)
    tag_doubt = models.PositiveSmallIntegerField(db_default=0)
    lemma_doubt = models.PositiveSmallIntegerField(db_default=0)
    rival = models.PositiveSmallIntegerField(db_default=0)
    # Written and read by `corpora.candidates`.
    candidates = models.TextField(db_default="", blank=True)

    objects = LiveTokens()
    everything = models.Manager["Token"]()

    class Meta:
        indexes = [
            # No other measure exceeds `doubt`, so this serves every threshold rule.
            # With `state` among the fields, SQLite can count off entries without reading rows.
            models.Index(
                fields=["project", "state", "doubt"], condition=Q(state=0), name="token_doubt"
            ),
            # With `project` first, SQLite would walk this one even to find tokens by id.
            models.Index(fields=["form", "project", "state"], name="token_form"),
        ]
