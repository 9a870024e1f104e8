"""Keeping each project's copy, in this process and on disk.

The files only save time. Whoever reads them compares each chunk's revision with the database,
so they may be old, missing or from before a restore.
"""

import logging
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from django.conf import settings
from django.db import connection
from filelock import FileLock

from corpora.database import BUSY_SECONDS
from corpora.models import Project, Totals
from corpora.search import files
from corpora.search.columns import Copy
from corpora.search.copying import one_moment, updated

logger = logging.getLogger(__name__)

# Raise it when the files' layout or meaning changes.
LAYOUT = 1
OPEN_PROJECTS = 16
# A search leaves saving to the workers, until they seem not to be doing it.
UNSAVED_CHUNKS = 200
# About a second of work, so that a large project does not hold up the tick's other duties.
CHUNKS_A_TICK = 300
# A patch is written whole each time, so past this share of the chunks a new base is cheaper.
PATCH_SHARE = 1 / 8


def _root() -> Path:
    return Path(settings.MEDIA_ROOT).with_name("search")


def _folder(project: Project) -> Path:
    # Another database can have a project with this id, but not one made in the same microsecond.
    return _root() / f"{project.pk}-{project.created.timestamp():.6f}-{LAYOUT}"


class _Keeper:
    """One project's copy. `base` is in one file, `saved` in both, and `copy` is the newest."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.lock = folder, threading.Lock()
        self._forget([])

    def _forget(self, paths: list[Path]) -> None:
        self.paths = paths
        self.base = self.saved = self.copy = Copy()
        self.writes: int | None = None  # `Totals.writes`, if `copy` has them all.
        # A patch would keep the words of deleted documents, or a damaged file.
        self.needs_base = False

    def _newest_files(self) -> list[Path]:
        base = max(self.folder.glob("*.base"), default=None)
        return [base, *sorted(self.folder.glob(f"{base.stem}-*.patch"))[-1:]] if base else []

    def _open(self) -> None:
        """Start again from the files if there are new ones."""
        while (paths := self._newest_files()) != self.paths:
            base = self.base if paths[:1] == self.paths[:1] and self.base.pieces else None
            self._forget(paths)
            try:
                if paths:
                    base = base or files.read(paths[0], Copy())
                    saved = files.read(paths[1], base) if paths[1:] else base
                    self.base, self.saved, self.copy = base, saved, saved
            except (OSError, ValueError, KeyError):
                # Just replaced, and then the loop finds their successors, or else damaged.
                self.needs_base = True

    def update(self, project_id: int, most_chunks: int | None = None) -> None:
        self._open()
        with one_moment():
            writes = Totals.objects.values_list("writes", flat=True).get(project_id=project_id)
            # A transaction counts once however much it writes, and may yet be rolled back.
            settled = not connection.in_atomic_block
            if settled and writes == self.writes:
                return
            old, self.copy = self.copy, updated(self.copy, project_id, most_chunks)
        self.needs_base |= not old.pieces.keys() <= self.copy.pieces.keys()
        complete = most_chunks is None or self.copy is old
        self.writes = writes if settled and complete else None

    def unsaved(self) -> int:
        return 0 if self.copy is self.saved else len(files.changes(self.copy, self.saved).pieces)

    def save(self) -> None:
        if connection.in_atomic_block or not (self.needs_base or self.unsaved()):
            return
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self.folder / "lock", timeout=BUSY_SECONDS):
            newest = self._newest_files()
            # A copy that is still catching up must not replace another process's work.
            if self.writes is not None or newest == self.paths:
                self.needs_base |= newest[:1] != self.paths[:1]
                self._write()
        self._open()

    def _write(self) -> None:
        patch, stamp = files.changes(self.copy, self.base), f"{time.time_ns():020}"
        if self.needs_base or len(patch.pieces) > PATCH_SHARE * len(self.base.pieces):
            kept = [self.folder / f"{stamp}.base"]
            files.write_base(kept[0], self.copy)
        else:
            kept = [self.paths[0], self.folder / f"{self.paths[0].stem}-{stamp}.patch"]
            files.write_patch(kept[1], patch, self.base)
        for path in self.folder.glob("*.*"):
            if path not in kept:
                with suppress(PermissionError):  # Windows keeps a file that is mapped.
                    path.unlink()


_keeper = lru_cache(OPEN_PROJECTS)(_Keeper)


@contextmanager
def _failure_logged(project: Project) -> Iterator[None]:
    """A full disk, or a project deleted just now, must fail neither a search nor a job."""
    try:
        yield
    except (OSError, Totals.DoesNotExist):
        logger.exception("The search copy of project %s could not be saved", project.pk)


def current(project: Project) -> Copy:
    """The project's tokens as they are committed now."""
    keeper = _keeper(_folder(project))
    with keeper.lock:
        before = keeper.copy
        keeper.update(project.pk)
        copy = keeper.copy
        if copy is not before and keeper.unsaved() > UNSAVED_CHUNKS:
            with _failure_logged(project):
                keeper.save()
    return copy


def refresh(project: Project, most_chunks: int | None = None) -> None:
    """Save what has changed, so that no search has to read it. Call outside a transaction."""
    keeper = _keeper(_folder(project))
    with keeper.lock, _failure_logged(project):
        keeper.update(project.pk, most_chunks)
        keeper.save()


def tend() -> None:
    """Refresh every project a little, and remove the files of those that are gone."""
    folders = set(_root().glob("*"))  # First, lest a new project's folder seem abandoned.
    projects = list(Project.objects.only("created"))
    for folder in folders - set(map(_folder, projects)):
        shutil.rmtree(folder, ignore_errors=True)
    for project in projects:
        refresh(project, CHUNKS_A_TICK)
