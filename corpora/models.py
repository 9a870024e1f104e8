"""The stored corpus. docs/architecture.md explains how the pieces fit."""

import secrets
import uuid
from functools import cached_property
from typing import Any

from django.conf import settings
from django.core.validators import MaxValueValidator
from django.db import models
from django.db.models import Q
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
        return [field for field in tags.fields(self.value) if field not in ("", tags.NOTHING)]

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
