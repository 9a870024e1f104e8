"""Stored files that no row refers to."""

import os

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from annotator import tasks
from annotator.audits import archives
from annotator.audits.models import Audit
from annotator.backups import strays
from annotator.jobs.models import Job
from corpora.models import ModelVersion, unique_path
from corpora.storage.models import Piece
from tests.building import conllu, store


@pytest.fixture(autouse=True)
def own_folder(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"


def saved(project, name=None):
    name = name or unique_path(ModelVersion(project=project), "")
    return default_storage.save(name, ContentFile(b"x"))


def left_a_day_later(*names):
    os.utime(strays._last_look(), (0, 0))
    strays.tend()
    return [default_storage.exists(name) for name in names]


@pytest.mark.only_on("postgresql")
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


@pytest.mark.only_on("postgresql")
def test_files_stay_while_a_job_may_be_about_to_name_them(project):
    name = saved(project)
    strays.tend()
    project.jobs.create(kind=Job.Kind.TRAIN, state=Job.State.RUNNING)
    assert left_a_day_later(name) == [True]


@pytest.mark.only_on("sqlite")
def test_files_on_disk_stay_as_they_may_be_another_databases(project):
    name = saved(project)
    strays.tend()
    assert left_a_day_later(name) == [True]


@pytest.mark.only_on("postgresql")
def test_the_pieces_of_a_file_that_was_never_whole_go(project):
    Piece.objects.filter(name=saved(project)).update(number=1)
    strays.tend()
    left_a_day_later()
    assert not Piece.objects.filter(number=1).exists()
