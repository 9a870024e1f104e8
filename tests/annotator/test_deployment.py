"""The settings of docs/deployment.md, and the setups that a process refuses."""

import re
import socket
import subprocess
import time
from http.client import HTTPConnection
from unittest.mock import Mock

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError
from django.db import OperationalError, connection
from django.db.migrations.recorder import MigrationRecorder

from annotator import bodies, celery, home, public, web
from annotator.accounts.actions import issue_api_token
from annotator.management import database
from tests.support import ROOT, TAGSIFT, environment

GUIDE = (ROOT / "docs" / "deployment.md").read_text()
SETTINGS = dict(re.findall(r"^([A-Z_]+)=(.*)$", GUIDE, re.MULTILINE))
on_postgres = pytest.mark.only_on("postgresql")


def test_the_deployment_check_is_clean_with_the_guides_settings(tmp_path, monkeypatch):
    monkeypatch.delenv("DJANGO_ALLOW_ASYNC_UNSAFE")
    places = {"TAGSIFT_HOME": str(tmp_path), "DATABASE_URL": ""}
    command = [TAGSIFT, "check", "--deploy", "--fail-level=DEBUG"]
    done = subprocess.run(
        command, env=environment(tmp_path) | SETTINGS | places, capture_output=True
    )
    assert b"no issues (0 silenced)" in done.stdout, done.stderr.decode()
    assert (tmp_path / "secret-key").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        (" HTTPS://Tagsift.Example.org:443/ ", "https://tagsift.example.org"),
        ("http://[::1]:8000", "http://[::1]:8000"),
        ("https://université.example", "https://xn--universit-j4a.example"),
    ],
)
def test_the_public_address_is_spelt_as_browsers_do(typed, origin):
    assert public.settings_for(typed)["CSRF_TRUSTED_ORIGINS"] == [origin]


@pytest.mark.parametrize("typed", ["example.org", "https://a.org/tagsift", "https://a.org:x"])
def test_a_public_address_that_cannot_work_is_refused(typed):
    with pytest.raises(ImproperlyConfigured, match="TAGSIFT_URL must be like"):
        public.origin(typed)


@pytest.mark.parametrize(
    ("url", "proxy", "seen"),
    [
        ("https://a.example", "127.0.0.1", "https 192.0.2.7"),
        ("https://a.example", "192.0.2.1", "http 127.0.0.1"),
        ("", "127.0.0.1", "http 127.0.0.1"),
    ],
)
def test_only_the_proxy_is_believed_and_only_about_its_own_visitor(
    settings, monkeypatch, url, proxy, seen
):
    def echo(environ, start_response):
        start_response("200 OK", [])
        return [f"{environ['wsgi.url_scheme']} {environ['REMOTE_ADDR']}".encode()]

    settings.PUBLIC_URL, settings.PROXY = url, proxy
    monkeypatch.setattr(web, "get_wsgi_application", lambda: echo)
    monkeypatch.setattr(web.sys, "setswitchinterval", Mock())
    headers = {"X-Forwarded-For": "198.51.100.1, 192.0.2.7", "X-Forwarded-Proto": "https"}
    with web.answering(listener := socket.create_server(("127.0.0.1", 0))):
        visit = HTTPConnection(*listener.getsockname())
        visit.request("GET", "/", headers=headers)
        assert visit.getresponse().read().decode() == seen
        visit.close()


@pytest.mark.django_db(transaction=True)
def test_only_a_known_persons_upload_may_be_large(manager, monkeypatch):
    def answer(headers, size=bodies.MAX_BYTES, kind="multipart/form-data; boundary=x"):
        """Before any of the body is sent."""
        headers = headers | {"Content-Length": size, "Content-Type": kind}
        headers |= {"Host": "localhost", "Expect": "100-continue"}
        lines = ["POST / HTTP/1.1", *(f"{key}: {value}" for key, value in headers.items()), "\r\n"]
        with socket.create_connection(listener.getsockname()) as visit:
            visit.sendall("\r\n".join(lines).encode())
            return int(visit.recv(1000).split()[1])

    monkeypatch.setattr(web.sys, "setswitchinterval", Mock())
    cookie = {"Cookie": f"a=b; tagsift_session={manager.session.session_key}"}
    token = {"Authorization": f"Bearer {issue_api_token(manager.user, 'tests')}"}
    strangers = [{}, {"Cookie": "tagsift_session=" + "a" * 32}, {"Authorization": "Bearer a"}]
    with web.answering(listener := socket.create_server(("127.0.0.1", 0))):
        assert [answer(x) for x in (cookie, token, *strangers)] == [100, 100, 413, 413, 413]
        assert answer({}, bodies.MAX_BYTES - 1) == 100
        assert answer(cookie, kind="application/json") == 413
        assert answer(token, bodies.MAX_UPLOAD_BYTES) == 413
        type(manager.user).objects.update(is_active=False)
        assert [answer(cookie), answer(token)] == [413, 413]
        monkeypatch.setattr(bodies, "valid_api_tokens", Mock(side_effect=OperationalError))
        assert answer(token) == 503


def test_a_broker_that_fails_is_not_asked_again_at_once(monkeypatch):
    send = Mock(side_effect=OSError("no answer"))
    monkeypatch.setattr(celery.app, "send_task", send)
    monkeypatch.setattr(celery, "_silent_until", 0.0)
    celery.wake("documents")
    celery.wake("documents")
    assert send.call_count == 1
    monkeypatch.setattr(celery, "_silent_until", time.monotonic())
    celery.wake("documents")
    assert send.call_count == 2


@pytest.mark.django_db
def test_a_process_starts_only_on_its_own_versions_tables():
    applied = MigrationRecorder(connection).migration_qs
    database.require_ready()
    applied.create(app="corpora", name="9999_later")
    for start in (database.require_ready, database.prepare_database):
        with pytest.raises(CommandError, match="newer Tagsift"):
            start()
    applied.filter(name="9999_later").delete()
    applied.filter(app="accounts").latest("name").delete()
    commands = [database.prepare_database] * (connection.vendor == "postgresql")
    for start in (database.require_ready, *commands):
        with pytest.raises(CommandError, match=r"not up to date.*tagsift migrate"):
            start()
    applied.all().delete()
    with pytest.raises(CommandError, match="is empty: check DATABASE_URL"):
        database.require_ready()


@on_postgres
@pytest.mark.django_db
def test_a_machine_with_a_broker_or_a_time_of_its_own_is_refused(settings, monkeypatch):
    for skew in (-60, 60):
        monkeypatch.setattr(database, "time", Mock(time=lambda skew=skew: time.time() + skew))
        with pytest.raises(CommandError, match=r"clock is \d\d seconds off"):
            database.require_ready()
    settings.CELERY_BROKER_URL = "filesystem://"
    with pytest.raises(CommandError, match="set CELERY_BROKER_URL"):
        database.require_ready()


@on_postgres
@pytest.mark.django_db
def test_machines_have_one_secret_key(monkeypatch, tmp_path):
    key = home.secret_key.__wrapped__()
    monkeypatch.setattr(home, "HOME", tmp_path)
    assert home.secret_key.__wrapped__() == key
    assert len(key) >= 50
