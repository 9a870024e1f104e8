"""Stored files that no row refers to."""

import os
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from annotator import tasks
from annotator.audits import archives
from annotator.audits.models import Audit
from annotator.backups import strays
from annotator.jobs.models import Job
from corpora.models import ModelVersion, Project, unique_path
from corpora.storage.models import Piece
from tests.building import conllu, store


@pytest.fixture(autouse=True)
def own_folder(settings, tmp_path, project):
    settings.MEDIA_ROOT = tmp_path / "files"
    Project.objects.update(created=project.created - timedelta(minutes=1))


def saved(project, name=None):
    name = name or unique_path(ModelVersion(project=project), "")
    return default_storage.save(name, ContentFile(b"x"))


def left_a_day_later(*names):
    os.utime(strays._last_look(), (0, 0))
    strays.tend()
    return [default_storage.exists(name) for name in names]


def test_a_file_goes_once_it_has_had_no_row_for_a_day(project):
    upload, late, other = store(project, conllu("a")), saved(project), saved(project, "other")
    lost = [saved(project), saved(project, archives._start(Audit(7, project.pk)) + "a" * 32)]
    tasks.tick()
    tasks.tick()
    assert all(map(default_storage.exists, lost))
    project.uploads.create(file=late, gold=False)
    new = saved(project)
    assert left_a_day_later(*lost, new) == [False, False, True]
    assert left_a_day_later(new, upload.file.name, late, other) == [False, True, True, True]


def test_files_stay_while_a_job_may_be_about_to_name_them(project):
    name = saved(project)
    strays.tend()
    project.jobs.create(kind=Job.Kind.TRAIN, state=Job.State.RUNNING)
    assert left_a_day_later(name) == [True]


@pytest.mark.only_on("sqlite")
def test_the_files_of_a_database_that_was_moved_away_stay(project):
    names = [saved(project), saved(project, f"uploads/{project.pk + 1}/{'a' * 32}")]
    os.utime(default_storage.path(names[0]), (0, 0))
    strays.tend()
    assert left_a_day_later(*names) == [True, True]


@pytest.mark.only_on("postgresql")
def test_the_pieces_of_a_file_that_was_never_whole_go(project):
    Piece.objects.filter(name=saved(project)).update(number=1)
    strays.tend()
    left_a_day_later()
    assert not Piece.objects.filter(number=1).exists()
