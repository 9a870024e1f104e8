"""Changing rules and classes. Tagging applies them, so each change has the text tagged again."""

from datetime import datetime

from django.utils import timezone

from annotator.jobs.actions import request_job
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
    project.jobs.filter(kind=Job.Kind.TAG, state=Job.State.RUNNING).update(state=Job.State.QUEUED)
    request_job(project.pk, Job.Kind.TAG)
    request_job(project.pk, Job.Kind.CHECK)


def changed_since(project: Project, time: datetime) -> bool:
    return LastChange.objects.filter(project=project, time__gt=time).exists()


def save(regulation: Rule | WordClass, *, on: bool, problem: str = "") -> None:
    with ledger.writing(regulation.project_id):
        was_on = type(regulation).objects.filter(pk=regulation.pk or 0, on=True).exists()
        regulation.on, regulation.problem = on, problem
        regulation.save()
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
        save(word_class, on=word_class.on, problem=word_class.problem)
