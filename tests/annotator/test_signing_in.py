"""Guessing, password links, and what ends with a password or an account."""

import re
from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client

from annotator.accounts import throttling
from annotator.accounts.actions import issue_api_token, issue_code, password_link
from annotator.accounts.models import Failure, StartCode, User
from corpora.models import Project
from corpora.projects import create_project
from tests.building import url

PASSWORD, NEW = "correct horse staple", "another long phrase"
NEW_TWICE = {"new_password1": NEW, "new_password2": NEW}
pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    monkeypatch.setattr(throttling, "MOST_FOR_ONE", 2)
    monkeypatch.setattr(throttling, "MOST_FOR_AN_ADDRESS", 3)


@pytest.fixture
def ann():
    user = User(username="ann")
    user.set_password(PASSWORD)
    user.save()
    return user


def sign_in(name="ann", password=PASSWORD, address="192.0.2.1", client=None):
    values = {"username": name, "password": password}
    return (client or Client()).post("/login/", values, REMOTE_ADDR=address).status_code


def call(token, address="192.0.2.1"):
    headers = {"Authorization": f"Bearer {token}"}
    return Client().get("/api/projects", headers=headers, REMOTE_ADDR=address).status_code


def works(link):
    return "Save the password" in Client().get(link, follow=True).text


def link_on(page):
    return re.search(r"https?://[\w.]+/password/[\w/-]+", page.text)[0]


@pytest.mark.parametrize("name", ["ann", "nobody"])
def test_guesses_at_one_name_are_limited_wherever_they_come_from(ann, name):
    spellings = [name, name.upper(), f" {name.title()}"]
    answers = [sign_in(spelt, "x", f"192.0.2.{n}") for n, spelt in enumerate(spellings)]
    assert answers == [200, 200, 429]
    assert sign_in(name, PASSWORD, "192.0.2.9") == 429


def test_the_limit_passes_and_refused_attempts_do_not_prolong_it(ann):
    assert [sign_in(password="x") for _ in range(4)] == [200, 200, 429, 429]
    assert Failure.objects.count() == 2 * 2
    Failure.objects.update(time=F("time") - throttling.WINDOW + timedelta(seconds=90))
    page = Client().post("/login/", {"username": "ann", "password": PASSWORD})
    assert "Try again in 2 minutes" in page.text
    Failure.objects.update(time=F("time") - timedelta(seconds=90))
    assert [sign_in() for _ in range(4)] == [302] * 4
    assert not Failure.objects.exists()


@pytest.mark.parametrize("address", ["192.0.2.1", "2001:db8::{}", "::ffff:192.0.2.1"])
def test_guesses_from_one_address_are_limited_whatever_the_name(ann, address):
    assert [sign_in(f"u{n}", "x", address.format(n)) for n in range(4)] == [200, 200, 200, 429]
    assert sign_in(address="2001:db8:1::1") == sign_in(address="::ffff:192.0.2.2") == 302


def test_attempts_under_way_count_already():
    with throttling.attempt({"a": 1}), pytest.raises(throttling.Throttled):
        throttling.attempt({"a": 1}).__enter__()


def test_strangers_cannot_lock_out_a_known_browser_or_a_link(ann):
    own, new = Client(), Client()
    sign_in(client=own)
    own.post("/logout/")
    assert [sign_in(name, "x") for name in ("ann", "ann", "bo", "ann")] == [200, 200, 200, 429]
    assert sign_in(client=own) == 302
    assert [sign_in(password="x", client=own) for _ in range(3)] == [200, 200, 429]
    new.post(new.get(password_link(ann)).url, NEW_TWICE)
    assert new.get("/").status_code == 200
    assert sign_in(password=NEW, client=new) == 302


def test_a_browser_is_known_for_one_account_only(ann):
    own, other = Client(), User.objects.create(username="bo", password=ann.password)
    sign_in(client=own)
    own.cookies[f"tagsift_known_{other.pk}"] = own.cookies[f"tagsift_known_{ann.pk}"].value
    assert [sign_in("bo", "x") for _ in range(2)] == [200, 200]
    assert sign_in("bo", client=own) == 429


def test_guesses_at_tokens_are_limited_but_a_revoked_one_counts_once(ann):
    token = issue_api_token(ann, "x")
    assert [call("revoked") for _ in range(4)] + [call(token)] == [401] * 4 + [200]
    assert [call("a"), call("b"), call("c"), call(token)] == [401, 401, 429, 429]
    assert (call(token, "192.0.2.2"), sign_in()) == (200, 302)


def test_guesses_at_the_terminals_codes_are_limited(client):
    code = issue_code(StartCode.Purpose.SETUP)
    assert [client.get(f"/demo/{n}").status_code for n in range(4)] == [403, 403, 403, 429]
    values = {"code": code, "username": "a", "password1": NEW, "password2": NEW}
    assert "Too many" in client.post("/setup/", values).text
    assert client.post("/setup/", values, REMOTE_ADDR="192.0.2.2").status_code == 302


def test_guesses_at_the_old_password_are_limited(ann, client):
    client.force_login(ann)
    for old in ("x", "y", PASSWORD):
        page = client.post("/password/", NEW_TWICE | {"old_password": old})
    assert "Too many" in page.text


@pytest.mark.parametrize("keep", [{}, {"keep_tokens": "on"}])
@pytest.mark.parametrize("by_link", [False, True])
def test_a_new_password_ends_other_sessions_and_tokens(ann, client, by_link, keep):
    other, token = Client(), issue_api_token(ann, "x")
    other.force_login(ann)
    client.force_login(ann)
    address = client.get(password_link(ann)).url if by_link else "/password/"
    client.post(address, NEW_TWICE | keep | {"old_password": PASSWORD})
    assert (client.get("/").status_code, other.get("/").status_code) == (200, 302)
    assert call(token) == (200 if keep else 401)


def test_reopening_an_account_revives_nothing(ann, admin, client):
    client.force_login(ann)
    token, link = issue_api_token(ann, "x"), password_link(ann)
    admin.post(f"/accounts/{ann.pk}/")
    admin.post(f"/accounts/{ann.pk}/", {"is_active": "on"})
    assert (client.get("/").status_code, call(token), works(link)) == (302, 401, False)
    assert (sign_in(), admin.get("/").status_code) == (302, 200)


def test_a_new_link_ends_the_one_before(ann):
    assert [works(link) for link in (password_link(ann), password_link(ann))] == [False, True]


@pytest.mark.parametrize("since", ["made an admin", "added elsewhere", "the manager left"])
def test_a_link_that_a_manager_kept_opens_nothing_beyond_their_rights(project, manager, since):
    values = {"username": "new", "role": "corrector"}
    link = link_on(manager.post(url("people", project), values, follow=True))
    assert works(link)
    new = User.objects.filter(username="new")
    if since == "made an admin":
        new.update(is_admin=True)
    elif since == "added elsewhere":
        create_project(Project(name="Other")).memberships.create(user=new.get(), role="corrector")
    else:
        User.objects.filter(pk=manager.user.pk).update(is_active=False)
    assert not works(link)


def test_links_have_the_public_address(admin, settings):
    settings.PUBLIC_URL = "https://tagsift.example.org"
    page = admin.post("/accounts/", {"username": "new"}, follow=True)
    assert link_on(page).startswith("https://tagsift.example.org/password/")


def test_every_kind_of_answer_has_the_content_security_policy(admin, settings):
    settings.ALLOWED_HOSTS = ["testserver"]
    answers = [
        *(admin.get(path) for path in ("/", "/api/", "/api/projects", "/none/", "/accounts")),
        admin.get(f"/{settings.STATIC_URL.strip('/')}/icon.svg"),
        admin.get("/", headers={"Host": "elsewhere"}),
        Client(enforce_csrf_checks=True).post("/login/"),
    ]
    assert [answer.status_code for answer in answers] == [200, 200, 401, 404, 301, 200, 400, 403]
    for answer in answers:
        policy = set(answer["Content-Security-Policy"].split("; "))
        assert policy >= {"default-src 'self'", "frame-ancestors 'none'", "form-action 'self'"}
        assert "unsafe" not in str(policy)
