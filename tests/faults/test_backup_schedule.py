import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest
from django.db.models import F
from django.urls import reverse
from django.utils import timezone

from annotator.backups import archive, keeping, schedule
from annotator.backups.models import Backup
from annotator.checks.schedule import check_now
from annotator.dashboard.models import Summary
from annotator.dashboard.summaries import keep_up
from corpora.models import Project
from tests.building import VERB, work


@pytest.fixture(autouse=True)
def folder(settings, tmp_path, monkeypatch):
    """Backups are made in this process. test_faults.py has one made by a process of its own."""

    def start(backup_id):
        try:
            keeping.make(Backup.objects.get(pk=backup_id))
        except archive.BackupError as error:
            schedule.fail(backup_id, str(error))
        process = subprocess.Popen([sys.executable, "-Sc", ""])
        process.wait()
        return process

    settings.BACKUP_FOLDER, settings.BACKUPS_KEPT = tmp_path, 2
    local = settings.STORAGES["backups"] | {"OPTIONS": {"location": tmp_path}}
    settings.STORAGES = settings.STORAGES | {"backups": local}
    monkeypatch.setattr(schedule, "_start", start)
    monkeypatch.setattr(schedule, "_running", {})
    known = archive.current_tables()
    monkeypatch.setattr(archive, "current_tables", lambda: known)
    return tmp_path


pytestmark = pytest.mark.django_db


def after(hours):
    """Let time pass, and give the names of the backups."""
    Backup.objects.update(checked=F("checked") - timedelta(hours=hours))
    for _ in range(3):
        schedule.tend()
    return [backup.name for backup in keeping.kept()]


def test_one_is_made_a_day_if_something_changed_and_old_ones_go(project, tokens, alice, folder):
    def housekeeping():
        keep_up(project)
        check_now(project)
        work("check")

    housekeeping()
    assert not after(0)
    Project.objects.update(created=timezone.now() - timedelta(hours=2))
    (first,) = after(0)

    Summary.objects.all().delete()
    housekeeping()
    assert after(24) == [first]

    alice.decide(tokens["a2"], VERB)
    assert after(23) == [first]
    second, _ = after(1)
    project.blacklist.create(form="x")
    third, _ = after(24)
    assert {path.name for path in folder.iterdir()} == {second, third}

    (folder / third).unlink()
    assert (folder / after(24)[0]).exists()


def test_on_a_full_disk_old_backups_give_way_but_never_the_latest(
    project, admin, folder, monkeypatch, settings
):
    def with_room_for(backups):
        def room(folder):
            return backups * size - sum(path.stat().st_size for path in Path(folder).iterdir())

        monkeypatch.setattr(archive, "room_in", room)
        admin.post(reverse("backups"))
        return after(0)

    settings.BACKUPS_KEPT, size = 5, 10**9
    with_room_for(9)
    both, size = with_room_for(9), keeping.kept()[0].size
    assert with_room_for(2.1) == both
    for page in ("backups", "projects"):
        assert "too full" in admin.get(reverse(page)).text

    newest, *others = with_room_for(2.9)
    assert others == both[:1]
    assert "too full" not in admin.get(reverse("projects")).text
    download = admin.get(reverse("download-backup", args=[keeping.kept()[0].pk]))
    assert b"".join(download.streaming_content) == (folder / newest).read_bytes()


def test_one_that_was_cut_short_starts_again_and_a_failed_one_after_an_hour(project, folder):
    Backup.objects.create(scheduled=True, state="running", lease_until=timezone.now())
    (folder / ".draft-1.99.partial").touch()
    assert after(0) == [path.name for path in folder.iterdir()]

    project.blacklist.create(form="x")
    schedule.fail(Backup.objects.create(scheduled=True).pk, "no luck")
    assert len(after(0.9)) == 1
    assert len(after(0.1)) == 2
    assert not schedule.failure()
