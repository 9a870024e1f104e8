"""Making one of the backups that Tagsift keeps, and dropping old ones."""

import hashlib
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import Storage, storages
from django.db.models import QuerySet
from django.utils import timezone

from annotator.backups import archive, tables
from annotator.backups.archive import BackupError
from annotator.backups.models import Backup
from corpora.search.copying import one_moment

# Tables that change while nobody does anything, and those for which the chunks' revisions speak.
NO_NEWS = {
    *("jobs.job", "corpora.totals", "review.lease", "crossing.crossing"),
    *("dashboard.summary", "dashboard.snapshot", "dashboard.work"),
    *("corpora.token", "corpora.sentence"),
}
NO_NEWS_IN = {"checks.status": ["ran"]}
# A backup is expected to be this much larger than the one before it.
GROWTH = 1.2


class _Draft(File[bytes]):
    def temporary_file_path(self) -> str:
        """Lets a local storage move it into place."""
        return str(self.file and self.file.name)


def storage() -> Storage:
    return storages["backups"]


def dated_name() -> str:
    return f"tagsift-{timezone.localtime():%Y-%m-%d-%H%M%S}.zip"


def kept() -> QuerySet[Backup]:
    return Backup.objects.filter(state=Backup.State.DONE).order_by("-pk")


def _fingerprint() -> str:
    migrations, every = archive.current_tables()
    digest = hashlib.sha256(repr(migrations).encode())
    with one_moment():
        for name, table in tables.worth_keeping(every).items():
            if (label := table._meta.label_lower) not in NO_NEWS:
                digest.update(name.encode())
                for line in tables.lines_of(table, NO_NEWS_IN.get(label, ())):
                    digest.update(line)
    return digest.hexdigest()


def _drop(backup: Backup) -> None:
    storage().delete(backup.name)
    backup.delete()


def _make_room(folder: Path) -> None:
    """On a full disk older backups give way, but only if that is enough. The latest never does."""
    present = [backup for backup in kept() if (folder / backup.name).exists()]
    if present:
        latest, *older = present
        lacking = GROWTH * latest.size - archive.room_in(folder)
        if lacking > sum(backup.size for backup in older):
            raise BackupError(f"the disk of {folder} is too full for a backup")
        while older and archive.room_in(folder) < GROWTH * latest.size:
            _drop(older.pop())


def _store(backup: Backup) -> None:
    folder = Path(settings.BACKUP_FOLDER)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for left in folder.glob(".draft-*"):  # by a process that was killed
        left.unlink()
    _make_room(folder)
    draft = folder / f".draft-{backup.pk}"
    try:
        (snapshot := archive.Snapshot()).save(draft)
        backup.size, backup.missing_files = draft.stat().st_size, len(snapshot.missing)
        with draft.open("rb") as file:
            backup.name = storage().save(dated_name(), _Draft(file))
    finally:
        draft.unlink(missing_ok=True)


def make(backup: Backup) -> None:
    """A scheduled one is left out if nothing has changed since the last."""
    last, backup.fingerprint = kept().first(), _fingerprint()
    same = last and last.fingerprint == backup.fingerprint and storage().exists(last.name)
    if last and same and backup.scheduled:
        Backup.objects.filter(pk=last.pk).update(checked=timezone.now())
        backup.delete()
    else:
        _store(backup)
        backup.state, backup.checked = Backup.State.DONE, backup.started
        backup.save()
        for old in kept().filter(scheduled=backup.scheduled)[settings.BACKUPS_KEPT :]:
            _drop(old)
    Backup.objects.filter(state=Backup.State.FAILED).delete()
