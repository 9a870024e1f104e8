from datetime import datetime

from django.apps import apps
from django.db import transaction
from django.utils import timezone

from tests.building import add_tagged_text, exported
from tests.building_once import build_once


def contents(project):
    """Every row, with the order of its times for those, and the uploaded file."""
    models = [m for m in apps.get_models() if m._meta.app_label != "storage"]
    values = [
        x for m in models for row in m._base_manager.order_by("pk").values_list() for x in row
    ]
    times = sorted(x for x in [*values, timezone.now()] if isinstance(x, datetime))
    ranked = [times.index(x) if isinstance(x, datetime) else x for x in values]
    return ranked, exported(project)


def test_a_copy_is_what_the_import_stored_and_only_a_new_project_gets_one(project):
    forms, calls = iter("abc"), []

    def build(project):
        calls.append(next(forms))
        add_tagged_text(project, [{calls[-1]: 0.5}])

    with transaction.atomic():
        build_once(build, project)
        built = contents(project)
        project.uploads.get().file.delete()
        transaction.set_rollback(True)
    project.refresh_from_db()
    with transaction.atomic():
        build_once(build, project)
        assert (contents(project), calls) == (built, ["a"])
        transaction.set_rollback(True)
    project.refresh_from_db()
    project.blacklist.create(form="x")
    build_once(build, project)
    assert calls == ["a", "b"]
