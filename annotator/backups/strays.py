"""Removing stored files that no row refers to, which a killed process leaves behind.

A file is saved before its row commits, so one goes only if two looks, a day apart, find it without
a row. No backup that is under way can name it either.

Only files in the database are looked at. One on disk may belong to another SQLite database, such
as the one that was moved aside for a restore.
"""

import json
import re
import time
from contextlib import suppress
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.files.storage import default_storage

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


def _strays() -> set[str]:
    busy = Job.objects.filter(state=Job.State.RUNNING).values("project")
    idle = {str(pk) for pk in Project.objects.exclude(pk__in=busy).values_list("pk", flat=True)}
    # The storage does not list a file that lacks pieces.
    names = Piece.objects.values_list("name", flat=True).distinct()
    ours = {name for name in names if (found := NAME.fullmatch(name)) and found[1] in idle}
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
