"""A word list on its way into a project: how its tags fit, and the job that loads it."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from annotator.jobs.actions import request_job
from annotator.jobs.models import Job
from annotator.jobs.running import Run
from annotator.starting.entries import adding_entries
from annotator.starting.models import LexiconFile
from corpora.formats.base import Settings
from corpora.formats.lexicon import Entries, Lexicon
from corpora.models import Project, Tag
from corpora.stored_files import drop
from corpora.tag_tables import column_of
from corpora.tagset import IN_USE, Names, add_tags, columns_in_use

# A preview is made while a person waits.
PREVIEW_ENTRIES = 100_000


class Fit(NamedTuple):
    """How a file's tags fit the project's."""

    known: dict[str, str]  # with the value to store for each
    unknown: Counter[str]  # with their entries
    retired: Counter[str]


def opened(received: LexiconFile, settings: Settings) -> Lexicon:
    with received.file.open("rb") as file:
        return Lexicon(received.name, file.read(), settings, partial(column_of, received.project))


def read(project: Project, source: Lexicon, most: int | None = None) -> Entries:
    return source.read(columns_in_use(project) or project.tag_columns, most)


def fit(project: Project, values: Iterable[str]) -> Fit:
    """A tag that fills fewer columns than the project's stands for all those that extend it."""
    names, found = Names(project.pk), Fit({}, Counter(), Counter())
    for value, count in Counter(values).items():
        tag = names.nearest(value)
        if tag and tag.status not in IN_USE:
            found.retired[value] = count
        elif tag or names.extending(value):
            found.known[value] = tag.value if tag else value
        else:
            found.unknown[value] = count
    return found


def load(run: Run) -> None:
    project = run.project
    if (received := project.lexicon_files.filter(confirmed=True).order_by("pk").first()) is None:
        return
    rows = read(project, opened(received, received.settings)).rows
    with run.step(0.2):
        known, unknown, _ = fit(project, (tag for _, tag, _ in rows))
        stored = known | {value: value for value in unknown if received.adds_tags}
        ids = add_tags(project.pk, set(stored.values()))
    entries = ((form, ids[stored[tag]], lemma) for form, tag, lemma in rows if tag in stored)
    with adding_entries(run, entries, (0.2, 1)):
        new_tags = project.tags.filter(pk__in=ids.values(), status=Tag.Status.IMPORTING)
        new_tags.update(status=Tag.Status.ACCEPTED)
        drop(project.lexicon_files.filter(pk=received.pk))
        if project.lexicon_files.filter(confirmed=True).exists():
            request_job(project.pk, Job.Kind.LEXICON)
        elif project.versions.exists() or project.jobs.filter(kind=Job.Kind.TRAIN).exists():
            request_job(project.pk, Job.Kind.TRAIN)
