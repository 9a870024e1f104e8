from django.conf import settings
from django.db import models
from django.utils import timezone

from annotator.audits.models import Audit
from corpora.models import Project, Tag, Token


class Question(models.Model):
    """A token that is put to someone blind: for an audit, or else for a second opinion."""

    class State(models.TextChoices):
        OPEN = "open"
        AGREED = "agreed"
        DISPUTED = "disputed"
        RULED = "ruled"
        VOID = "void"  # The decision that it was to test is undone or overtaken.

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="questions")
    token = models.ForeignKey(Token, models.CASCADE, related_name="questions")
    audit = models.ForeignKey(Audit, models.CASCADE, null=True, related_name="questions")
    created = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)

    # The analysis on trial, as the token had it at this version, and who had decided it.
    tag = models.ForeignKey(Tag, models.PROTECT, null=True, db_index=False, related_name="+")
    lemma = models.TextField(blank=True)
    token_version = models.PositiveIntegerField()
    decider = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )

    answer = models.ForeignKey("Judgement", models.SET_NULL, null=True, related_name="+")
    ruling = models.ForeignKey("Judgement", models.SET_NULL, null=True, related_name="+")
    # Whether the analysis on trial is wrong. Known once it is agreed or ruled on.
    tag_wrong = models.BooleanField(null=True)
    lemma_wrong = models.BooleanField(null=True)

    class Meta:
        indexes = [models.Index(fields=["state", "project"], name="question_queue")]


class Judgement(models.Model):
    """One person's answer or ruling. It changes no token, and is kept even if it came too late."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="judgements")
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    client_id = models.UUIDField(unique=True)
    is_ruling = models.BooleanField()
    # None if the person could not tell, and left it to the adjudicator with a note.
    tag = models.ForeignKey(Tag, models.PROTECT, null=True, db_index=False, related_name="+")
    lemma = models.TextField(blank=True)
    note = models.TextField(blank=True)
    milliseconds = models.PositiveIntegerField(default=0)
    withdrawn = models.BooleanField(default=False)
