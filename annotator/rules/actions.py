"""Changing rules and classes. Tagging applies them, so each change has the text tagged again."""

from collections.abc import Sequence
from datetime import datetime

from django.utils import timezone

from annotator.checks.schedule import check_now
from annotator.jobs.actions import request_job, start_over
from annotator.jobs.models import Job
from annotator.rules.models import LastChange, Rule, WordClass
from corpora import ledger
from corpora.models import Chunk, Project
from corpora.pretagging import taggable_chunks


def retag(project: Project) -> None:
    """Call inside `writing`."""
    LastChange.objects.update_or_create(project=project, defaults={"time": timezone.now()})
    Chunk.objects.filter(pk__in=taggable_chunks(project)).update(model=None)
    project.spot_checks.update(model=None)
    # A sweep under way would mark chunks as done that it has tagged under the old rules.
    start_over(project, Job.Kind.TAG)
    request_job(project.pk, Job.Kind.TAG)
    check_now(project)


def changed_since(project: Project, time: datetime) -> bool:
    return LastChange.objects.filter(project=project, time__gt=time).exists()


def save(regulation: Rule | WordClass, fields: Sequence[str] = (), *, on: bool) -> None:
    """Of one that is stored already, only these `fields`."""
    with ledger.writing(regulation.project_id):
        was_on = type(regulation).objects.filter(pk=regulation.pk or 0, on=True).exists()
        regulation.on, regulation.problem = on, ""
        regulation.save(update_fields=[*fields, "on", "problem"] if regulation.pk else None)
        if on or was_on:
            retag(regulation.project)


def switch_off(regulation: Rule | WordClass, problem: str = "") -> None:
    with ledger.writing(regulation.project_id):
        stored = type(regulation).objects.filter(pk=regulation.pk, on=True)
        if stored.update(on=False, problem=problem):
            retag(regulation.project)


def delete(regulation: Rule | WordClass) -> None:
    with ledger.writing(regulation.project_id):
        switch_off(regulation)
        regulation.delete()


def list_words(word_class: WordClass, words: set[str], *, members: bool) -> None:
    """Add these folded words to the class, or strike them from it."""
    with ledger.writing(word_class.project_id):
        word_class.refresh_from_db()
        added, struck = set(word_class.added) - words, set(word_class.struck) - words
        (added if members else struck).update(words)
        word_class.added, word_class.struck = sorted(added), sorted(struck)
        word_class.save(update_fields=["added", "struck"])
        if word_class.on:
            retag(word_class.project)
