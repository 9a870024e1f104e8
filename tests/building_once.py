"""Many tests start from the same rows, which are far quicker to copy than to import and tag."""

from copy import deepcopy
from datetime import datetime
from functools import cache

from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import FileField
from django.utils import timezone

from corpora.models import Project, Totals

_built = {}


@cache
def _models():
    """All that a project can hold, but for its people."""
    apart = ("accounts", "auth", "contenttypes", "sessions", "storage")
    models = apps.get_models(include_auto_created=True)
    return [m for m in models if m._meta.app_label not in apart and m is not Project]


def _execute(sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchone()


def _is_new(project):
    """Whether this is the only project, and nothing is in it yet."""
    owned = [m for m in _models() if hasattr(m, "project_id") and m is not Totals]
    places = [f"{m._meta.db_table} WHERE project_id = {project.pk}" for m in owned]
    places.append(f"{Project._meta.db_table} WHERE id <> {project.pk}")
    return not _execute("SELECT " + " OR ".join(f"EXISTS (SELECT 1 FROM {x})" for x in places))[0]


def _settings(project):
    return deepcopy({f.attname: getattr(project, f.attname) for f in Project._meta.concrete_fields})


def _stored_files(tables):
    for model, rows in tables.items():
        for field in model._meta.concrete_fields:
            names = [row[field.name] for row in rows] if isinstance(field, FileField) else []
            for name in filter(default_storage.exists, filter(None, names)):
                with default_storage.open(name) as file:
                    yield name, file.read()


class _Copy:
    def __init__(self, project, before):
        self.begun, self.ended = project.created, timezone.now()
        self.settings = {k: v for k, v in _settings(project).items() if v != before[k]}
        tables = {model: list(model._base_manager.values()) for model in _models()}
        self.tables = {model: rows for model, rows in tables.items() if rows}
        self.files = dict(_stored_files(self.tables))

    def _row(self, row, project, now):
        """Its times keep their order, and fall between the project's birth and now."""
        row, pace = deepcopy(row), (now - project.created) / (self.ended - self.begun)
        for name, value in row.items():
            if isinstance(value, datetime):
                row[name] = project.created + (value - self.begun) * pace
        return row | {"project_id": project.pk} if "project_id" in row else row

    @transaction.atomic
    def put_into(self, project):
        Totals.objects.all()._raw_delete(connection.alias)
        now = timezone.now()
        for model, rows in self.tables.items():
            model._base_manager.bulk_create(model(**self._row(x, project, now)) for x in rows)
        if connection.vendor == "postgresql":
            self._pass_the_ids()
        for name, content in self.files.items():
            default_storage.delete(name)
            default_storage.save(name, ContentFile(content))
        for name, value in deepcopy(self.settings).items():
            setattr(project, name, value)
        project.save()

    def _pass_the_ids(self):
        """A test of restoring sets the sequences back."""
        steps = [
            f"setval(s, greatest(nextval(s), {max(row['id'] for row in rows)}))"
            f" FROM pg_get_serial_sequence('{model._meta.db_table}', 'id') s"
            for model, rows in self.tables.items()
            if "id" in rows[0]
        ]
        _execute("SELECT " + ", ".join(f"(SELECT {step})" for step in steps))


def build_once(build, project, *arguments):
    """Do `build(project, *arguments)`, or copy what it stored when it last met a new project."""
    key = build, repr(arguments)
    if not _is_new(project):
        build(project, *arguments)
    elif key in _built:
        _built[key].put_into(project)
    else:
        before = _settings(project)
        build(project, *arguments)
        _built[key] = _Copy(project, before)
