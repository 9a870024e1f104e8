"""Keeping each project's copy, in this process and on disk.

The files only save time. Whoever reads them compares each chunk's revision with the database,
so they may be old, missing or from before a restore.
"""

import logging
import math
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
LAYOUT = 2
OPEN_PROJECTS = 16
# A search leaves saving to the workers, until they seem not to be doing it.
UNSAVED_CHUNKS = 200
# A process that starts from the files has to replay so many at most.
UNSAVED_DECISIONS = 500
# A second or two of work, so that a large project does not hold up the tick's other duties.
CHUNKS_A_TICK = 500
# Bounds the memory of a long build to about 70 MB, as what is saved is mapped.
CHUNKS_A_SAVE = 2000
# In a project of more words than these, a page reads only a few chunks and says what is left.
WAITED_FOR_WORDS, CHUNKS_A_PAGE = 200_000, 25
# A new base is written when this share of the chunks is in patches, so the work stays linear.
PATCH_SHARE = 1 / 4
# So many patches are merged into one.
MOST_PATCHES = 16


def _root() -> Path:
    return Path(settings.MEDIA_ROOT).with_name("search")


def _folder(project: Project) -> Path:
    # Another database can have a project with this id, but not one made in the same microsecond.
    return _root() / f"{project.pk}-{project.created.timestamp():.6f}-{LAYOUT}"


def _series(patch: Path) -> str:
    return patch.stem.rpartition("-")[0]


class _Keeper:
    """One project's copy. `base` is in one file, `saved` in all, and `copy` is the newest."""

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
        """A patch is named after its base, the first patch of its series, and itself."""
        if (base := max(self.folder.glob("*.base"), default=None)) is None:
            return []
        patches = sorted(self.folder.glob(f"{base.stem}-*.patch"))
        return [base, *(path for path in patches if _series(path) == _series(patches[-1]))]

    def _open(self) -> None:
        """Start again from the files if there are new ones."""
        while (paths := self._newest_files()) != self.paths:
            known, base, saved = self.copy, self.base, self.saved
            if paths[:1] != self.paths[:1] or not base.pieces:
                base, saved, taken = Copy(), Copy(), 0
            elif paths[: (taken := len(self.paths))] != self.paths:
                saved, taken = base, 1
            self._forget(paths)
            try:
                for path in paths[taken:]:
                    saved = files.read(path, saved, known)
                    base = saved if path == paths[0] else base
                self.base, self.saved, self.copy = base, saved, saved
            except (OSError, ValueError, KeyError):
                # Just replaced, and then the loop finds their successors, or else damaged.
                self.needs_base = True

    def update(
        self, project_id: int, most_chunks: int | None = None, *, in_part: bool = True
    ) -> None:
        self._open()
        with one_moment():
            totals = Totals.objects.get(project_id=project_id)
            # A transaction counts once however much it writes, and may yet be rolled back.
            settled = not connection.in_atomic_block
            if settled and totals.writes == self.writes:
                return
            if not in_part and totals.tally.words <= WAITED_FOR_WORDS:
                most_chunks = None
            old, self.copy = self.copy, updated(self.copy, project_id, most_chunks, in_part=in_part)
        self.needs_base |= not old.pieces.keys() <= self.copy.pieces.keys()
        self.writes = totals.writes if settled and not self.copy.behind else None

    def unsaved(self) -> bool:
        return self.copy is not self.saved and bool(files.changes(self.copy, self.saved).pieces)

    def is_worth_saving(self) -> bool:
        replayed = self.copy.last_decision - self.saved.last_decision
        return self.needs_base or self.copy.reads > 0 or replayed > UNSAVED_DECISIONS

    def save(self) -> None:
        if connection.in_atomic_block or not (self.needs_base or self.unsaved()):
            return
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self.folder / "lock", timeout=BUSY_SECONDS):
            newest = self._newest_files()
            # A copy that is still catching up must not replace another process's work.
            if self.writes is not None or newest == self.paths:
                self.needs_base |= newest[:1] != self.paths[:1]
                self._write(adding=newest == self.paths)
        self._open()

    def _write(self, *, adding: bool) -> None:
        patch, stamp = files.changes(self.copy, self.base), f"{time.time_ns():020}"
        if self.needs_base or len(patch.pieces) > PATCH_SHARE * len(self.base.pieces):
            kept = [self.folder / f"{stamp}.base"]
            files.write_base(kept[0], self.copy)
        elif adding and 1 < len(self.paths) <= MOST_PATCHES:
            kept = [*self.paths, self.folder / f"{_series(self.paths[1])}-{stamp}.patch"]
            files.write_patch(kept[-1], files.changes(self.copy, self.saved), self.saved)
        else:
            kept = [self.paths[0], self.folder / f"{self.paths[0].stem}-{stamp}-{stamp}.patch"]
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
    """The project's tokens as they are committed now, however long that takes."""
    keeper = _keeper(_folder(project))
    with keeper.lock:
        keeper.update(project.pk, CHUNKS_A_SAVE)
        while keeper.copy.behind > CHUNKS_A_SAVE:
            behind = keeper.copy.behind
            with _failure_logged(project):
                keeper.save()
            keeper.update(project.pk, CHUNKS_A_SAVE)
            if keeper.copy.behind >= behind:  # Writers are outrunning it.
                break
        if keeper.copy.behind:
            keeper.update(project.pk)
        copy = keeper.copy
        if copy.reads > UNSAVED_CHUNKS:
            with _failure_logged(project):
                keeper.save()
    return copy


def at_once(project: Project) -> Copy:
    """For a page: as `current`, unless that needs a long wait. Then it is `behind`."""
    keeper = _keeper(_folder(project))
    with keeper.lock:
        keeper.update(project.pk, CHUNKS_A_PAGE, in_part=False)
        return keeper.copy


def refresh(project: Project) -> None:
    """Save what has changed, so that no search has to read it. Call outside a transaction."""
    keeper = _keeper(_folder(project))
    with _failure_logged(project):
        current(project)
        with keeper.lock:
            keeper.save()


def _advance(project: Project) -> int:
    """Tells how many chunks are left."""
    keeper = _keeper(_folder(project))
    with keeper.lock, _failure_logged(project):
        keeper.update(project.pk, CHUNKS_A_TICK)
        behind = keeper.copy.behind
        if keeper.is_worth_saving():
            keeper.save()
        return behind
    return 0


def catching_up(project: Project) -> Iterator[None]:
    """Does most of what `current` would, with pauses. It stops if writers outrun it."""
    left = math.inf
    while 0 < (behind := _advance(project)) < left:
        left = behind
        yield


def tend() -> bool:
    """Refresh every project a little, and remove the files of those that are gone.

    Tells whether a copy is still behind.
    """
    folders = set(_root().glob("*"))  # First, lest a new project's folder seem abandoned.
    projects = list(Project.objects.only("created"))
    for folder in folders - set(map(_folder, projects)):
        shutil.rmtree(folder, ignore_errors=True)
    return sum(map(_advance, projects)) > 0
