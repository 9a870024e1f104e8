"""Removing stored files that no row refers to, which a killed process leaves behind.

A file is saved before its row commits, so one goes only if two looks, a day apart, find it without
a row. No backup that is under way can name it either.
"""

import json
import math
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection

from annotator.backups.tables import file_names
from annotator.jobs.models import Job
from corpora.models import Project
from corpora.storage.models import Piece

LOOK_SECONDS = 24 * 3600
# As `unique_path` and the audits name their files: the kind, the project's id, and a random end.
NAME = re.compile(r"\w+/(\d+)/[\d.-]*[0-9a-f]{32}")


def _last_look() -> Path:
    """A cache: without it, strays stay a day longer."""
    return Path(settings.MEDIA_ROOT).with_name("strays.json")


def _stored() -> Iterator[tuple[str, float]]:
    """Each name, with the latest time at which it can have been saved."""
    if connection.vendor == "postgresql":  # The storage does not list a file that lacks pieces.
        names = Piece.objects.values_list("name", flat=True).distinct()
        yield from ((name, time.time()) for name in names)
    else:
        for path in (root := Path(settings.MEDIA_ROOT)).glob("*/*/*"):
            with suppress(FileNotFoundError):
                yield path.relative_to(root).as_posix(), path.stat().st_mtime


def _strays() -> set[str]:
    """A file that is older than its project belongs to a database that was here before."""
    busy = Job.objects.filter(state=Job.State.RUNNING).values("project")
    began = {str(p.pk): p.created.timestamp() for p in Project.objects.exclude(pk__in=busy)}
    ours = {
        name
        for name, saved in _stored()
        if (found := NAME.fullmatch(name)) and saved >= began.get(found[1], math.inf)
    }
    return ours - file_names(apps.get_models())


def tend() -> None:
    """The scheduler calls this every few seconds."""
    look, earlier = _last_look(), []
    with suppress(FileNotFoundError, ValueError):
        if time.time() - look.stat().st_mtime < LOOK_SECONDS:
            return
        earlier = json.loads(look.read_text())
    strays = _strays()
    look.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    look.write_text(json.dumps(sorted(strays.difference(earlier))))
    for name in strays.intersection(earlier):
        default_storage.delete(name)
