from django.core.files.storage import default_storage

from annotator.audits import status
from tests.annotator.audits.looking import text
from tests.auditing import judged, released
from tests.building import url


def test_a_deleted_release_leaves_only_its_record(
    project, audit, manager, truth, django_capture_on_commit_callbacks
):
    delete = url("delete-release", project, audit.number)
    assert "Nothing was done" in text(manager.post(delete, follow=True))
    name = released(judged(audit, manager.user, truth)).archive.name
    with django_capture_on_commit_callbacks(execute=True):
        page = text(manager.post(delete, follow=True))
    assert "33.3%" in page
    assert "Download" not in page
    assert not default_storage.exists(name)
    assert not audit.sample.exists()
    assert not status.releases(project)
    assert manager.get(url("download-release", project, audit.number)).status_code == 404
    assert ", deleted" in text(manager.get(url("releases", project)))
