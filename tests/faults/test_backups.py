import json
import os
import stat
from datetime import UTC, datetime, timedelta
from functools import cache
from io import StringIO
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection
from django.urls import reverse

from annotator.accounts.models import User
from annotator.backups import archive, restoring, tables
from annotator.dashboard.models import Summary
from annotator.jobs.models import Job
from corpora.models import Project, Token, Upload
from tests.building import VERB, at_once, exported

pytestmark = pytest.mark.django_db(transaction=True)
AWKWARD = 'tab\t line\n\r \\N \\. \\u0000 "quote" %s 😀 عربي'
_tables_at = cache(lambda migrations: _real(archive.MigrationLoader(None), migrations))
_real = tables.tables_at


@pytest.fixture(autouse=True)
def _scratch(settings, tmp_path, monkeypatch):
    settings.MEDIA_ROOT = tmp_path / "files"
    # Building the models of a migration state takes longer than all else here.
    monkeypatch.setattr(tables, "tables_at", lambda _, names: _tables_at(tuple(names)))


def run(*arguments):
    said = StringIO()
    call_command(*map(str, arguments), stdout=said, stderr=said)
    return said.getvalue()


def stored_names():
    return tables.file_names(apps.get_models())


def contents():
    """Every row, as Django reads it, and every stored file."""
    models = {model._meta.db_table: model for model in apps.get_models(include_auto_created=True)}
    rows = {
        name: list(model._base_manager.order_by("pk").values_list())
        for name, model in tables.worth_keeping(models).items()
    }
    return rows, {name: default_storage.open(name).read() for name in stored_names()}


def empty_the_install():
    for name in stored_names():
        default_storage.delete(name)
    call_command("flush", interactive=False, inhibit_post_migrate=True)


@pytest.fixture
def backup(project, tokens, tmp_path):
    project.versions.update(file=default_storage.save("models/one", ContentFile(b"model")))
    run("backup", tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def test_every_value_comes_back_also_from_an_older_schema(project, tokens, alice, backup):
    alice.decide(tokens["a2"], VERB)
    alice.edit(tokens["a1"], "split_word", parts="a 1")
    when = datetime(2001, 2, 3, 4, 5, 6, tzinfo=UTC)
    Token.objects.filter(form="b1").update(lemma=AWKWARD)
    project.documents.update(metadata={AWKWARD: [AWKWARD, None, 2**62, 0.1]})
    Project.objects.update(target=0.1 + 0.2, created=when)
    Summary.objects.create(
        project=project,
        **dict.fromkeys(["words", "to_review", "left", "progress"], 0),
        taken=when.replace(microsecond=7),
        work_left=timedelta(days=40, microseconds=1),
        finish=when.date(),
    )
    Job.objects.update(state=Job.State.DONE)
    before, text = contents(), exported(project)
    call_command("migrate", "backups", "zero", verbosity=0)
    run("backup", backup)
    call_command("migrate", verbosity=0)
    empty_the_install()

    assert "Restored 1 project" in run("restore", backup)
    after = contents()
    for rows in (before[0], after[0]):  # Django adds its own for the newer table.
        del rows["auth_permission"], rows["django_content_type"]
    assert after == before
    assert exported(project) == text
    assert "backups_backup" in connection.introspection.table_names()
    assert User.objects.create(username="new").pk > alice.user.pk
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600


def test_a_restore_keeps_the_schema_frees_running_jobs_and_takes_nul(project, backup):
    def schema():
        with connection.cursor() as cursor:
            found = connection.introspection.get_constraints
            return [found(cursor, name) for name in ("corpora_token", "jobs_job")]

    def with_nul(name, data):
        data = data.replace(b'"b1"', rb'"b\u00001"')
        return data.replace(b'"{}"', rb'"{\"a\":\"\\u0000\"}"') if "document" in name else data

    project.jobs.create(kind=Job.Kind.CROSS, state=Job.State.RUNNING)
    run("backup", backup)
    before = schema()
    rewrite(backup, with_nul)
    empty_the_install()
    said = run("restore", backup)
    assert schema() == before
    assert project.jobs.get(kind=Job.Kind.CROSS).state == Job.State.QUEUED
    nul = "\ufffd" if connection.vendor == "postgresql" else "\0"
    assert f"b{nul}1" in project.tokens.values_list("form", flat=True)
    assert project.documents.get().metadata == {"a": nul}
    assert ("In 2 rows" in said) == (nul != "\0")


def test_writes_and_deletions_during_a_backup_leave_it_one_moment(
    project, tokens, alice, backup, monkeypatch
):
    def replace_the_model():
        project.versions.update(file=default_storage.save("models/two", ContentFile(b"newer")))
        default_storage.delete("models/one")

    def copy(name):
        if name == "models/one":
            at_once(replace_the_model)
        return real_copy(name)

    def lines(table):
        if table._meta.model_name == "sentence":  # after the decisions, and before the tokens
            assert at_once(lambda: alice.decide(tokens["a2"], VERB).status_code) == [200]
        return real_lines(table)

    real_copy, real_lines = archive._open, tables.lines_of
    monkeypatch.setattr(archive, "_open", copy)
    monkeypatch.setattr(tables, "lines_of", lines)
    assert "lost" not in run("backup", backup)
    empty_the_install()
    run("restore", backup)
    # PostgreSQL's files are part of its snapshot.
    model = b"model" if connection.vendor == "postgresql" else b"newer"
    assert project.versions.get().file.read() == model
    assert (project.decisions.count(), project.tokens.get(form="a2").version) == (0, 0)


def test_the_page_gives_a_new_one(backup, admin):
    backup.write_bytes(b"".join(admin.post(reverse("download-new-backup")).streaming_content))
    with archive.opened(backup) as (_, manifest):
        assert set(manifest.files) == stored_names()


def test_a_lost_file_is_named_and_stops_no_backup(backup):
    default_storage.delete("models/one")
    assert "models/one is lost" in run("backup", backup)


def test_a_backup_that_fails_leaves_the_old_file_and_no_other(backup, monkeypatch):
    before, names = backup.read_bytes(), set(backup.parent.iterdir())
    monkeypatch.setattr(archive, "RESERVED_BYTES", 2**62)
    monkeypatch.setattr(archive.home, "HOME", backup.parent)
    with pytest.raises(CommandError, match="too full"):
        run("backup", backup)
    assert (backup.read_bytes(), set(backup.parent.iterdir())) == (before, names)

    backup.write_text("a thesis")
    with pytest.raises(CommandError, match="is no backup"):
        run("backup", backup)
    assert backup.read_text() == "a thesis"


def rewrite(path, change):
    """With checksums that fit."""
    with ZipFile(path) as old:
        members = {name: change(name, old.read(name)) for name in old.namelist()}
    with ZipFile(path, "w") as new:
        for name, data in members.items():
            new.writestr(name, data)


def in_member(member, change):
    return lambda path: rewrite(path, lambda name, data: change(data) if name == member else data)


def in_manifest(**values):
    return in_member(archive.MANIFEST, lambda data: json.dumps(json.loads(data) | values))


def flip_a_bit(path):
    data, name = bytearray(path.read_bytes()), b"tables/corpora_token"
    data[data.index(name) + len(name) + 40] ^= 1
    path.write_bytes(data)


SPOILED = [
    (lambda path: path.write_bytes(b""), "not a Tagsift backup"),
    (lambda path: ZipFile(path, "w").close(), "not a Tagsift backup"),
    (lambda path: os.truncate(path, path.stat().st_size // 2), "damaged or incomplete"),
    (flip_a_bit, "damaged or incomplete"),
    (in_member(archive.MARK, lambda data: b"2"), "newer Tagsift"),
    (in_manifest(migrations=[["corpora", "9999_later"]]), "newer Tagsift"),
    (in_manifest(tables={"corpora_token": ["id"]}), "not one that Tagsift made"),
    # This one gets as far as the last check, of the foreign keys.
    (in_member("tables/corpora_upload", lambda data: b""), "foreign key"),
]


def test_a_spoiled_file_is_refused_with_the_cause_and_leaves_nothing(backup):
    with pytest.raises(CommandError, match="already has"):
        run("restore", backup)
    assert Upload.objects.get().file.read()

    whole, names = backup.read_bytes(), stored_names()
    empty_the_install()
    for spoil, cause in SPOILED:
        spoil(backup)
        with pytest.raises(CommandError, match=cause):
            run("restore", backup)
        assert not Project.objects.exists()
        assert not any(map(default_storage.exists, names))
        backup.write_bytes(whole)


def test_a_failed_restore_spares_the_files_of_the_database_that_it_was_to_replace(
    backup, monkeypatch
):
    names = stored_names()
    files = {name: default_storage.open(name).read() for name in names}
    empty_the_install()
    for name, content in files.items():
        default_storage.save(name, ContentFile(content))
    monkeypatch.setattr(restoring, "_load", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run("restore", backup)
    assert all(map(default_storage.exists, names))
