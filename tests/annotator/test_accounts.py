import re

import pytest
from django.test import Client

from annotator.accounts.actions import admin_can_sign_in, issue_code
from annotator.accounts.models import StartCode, User
from annotator.demo.project import close_demo, prepare_demo
from corpora.models import Project
from corpora.projects import create_project
from tests.building import member, url

PASSWORD = "correct horse staple"
pytestmark = pytest.mark.django_db


def set_up(client, code, name="first"):
    return client.post(
        "/setup/", {"code": code, "username": name, "password1": PASSWORD, "password2": PASSWORD}
    )


def test_the_first_visit_creates_the_admin_with_a_code_that_works_once(client):
    code = issue_code(StartCode.Purpose.SETUP)
    assert client.get("/", follow=True).request["PATH_INFO"] == "/setup/"
    assert "not the code" in set_up(client, "0000").text
    assert not User.objects.exists()
    set_up(client, f" {code.upper()} ")
    set_up(Client(), code, "second")
    assert list(User.objects.values_list("username", "is_admin")) == [("first", True)]
    assert client.get("/accounts/").status_code == 200


def test_the_demo_opens_only_with_this_starts_link_and_closes_after(client):
    prepare_demo()
    prepare_demo()
    code = issue_code(StartCode.Purpose.DEMO)
    assert client.get("/demo/guess").status_code == 403
    assert client.get(f"/demo/{code}").url == url("review", Project.objects.get())
    assert not admin_can_sign_in()
    close_demo()
    assert client.get("/").status_code == 302


def test_an_invitation_sets_the_password_once(project, manager, client):
    page = manager.post(
        url("people", project), {"username": "Zoë", "role": "corrector"}, follow=True
    )
    link = re.search(r"http://testserver(/password/[\w/-]+)", page.text)[1]
    client.post(client.get(link).url, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert client.get(url("review", project)).status_code == 200
    assert "has been used" in Client().get(link, follow=True).text
    assert Client().post("/login/", {"username": "zoë", "password": PASSWORD}).url == "/"


@pytest.mark.parametrize(("host", "warned"), [("127.0.0.1:8000", True), ("example.org", False)])
def test_a_link_that_only_this_computer_can_open_says_so(project, manager, settings, host, warned):
    settings.PUBLIC_URL = f"http://{host}"
    page = manager.post(url("people", project), {"username": "x", "role": "corrector"}, follow=True)
    assert ("only on this computer" in page.text) == warned


@pytest.mark.parametrize(
    "why", ["has a password", "is in another project", "is an admin", "was invited by another"]
)
def test_a_manager_cannot_take_over_an_account(project, manager, why):
    manager.post(url("people", project), {"username": "new", "role": "corrector"})
    user = User.objects.get(username="new")
    address = url("change-member", project, user.memberships.get().pk)
    assert manager.post(address, {"link": ""}).status_code == 302
    if why == "has a password":
        user.set_password(PASSWORD)
    elif why == "is in another project":
        create_project(Project(name="Other")).memberships.create(user=user, role="corrector")
    elif why == "is an admin":
        user.is_admin = True
    else:
        user.invited_by = member(project, "another", "manager")
    user.save()
    assert manager.post(address, {"link": ""}).status_code == 403


def test_a_namesake_is_added_only_on_purpose(project, manager):
    anna, values = User.objects.create(username="anna"), {"username": "Anna", "role": "corrector"}
    assert "This name has an account" in manager.post(url("people", project), values).text
    assert not anna.memberships.exists()
    manager.post(url("people", project), values | {"existing": ""})
    assert anna.memberships.get().project == project


def test_removing_someone_ends_their_access_and_keeps_their_decisions(
    project, tokens, alice, manager
):
    alice.decide(tokens["a2"])
    manager.post(url("change-member", project, alice.user.memberships.get().pk))
    assert alice.decide(tokens["a3"]).status_code == 404
    assert project.decisions.get().person == alice.user


def test_nobody_can_lock_themselves_out(project, manager, admin):
    manager.post(
        url("people", project), {"username": "manager", "role": "corrector", "existing": ""}
    )
    manager.post(url("change-member", project, manager.user.memberships.get().pk))
    admin.post(f"/accounts/{admin.user.pk}/")
    assert manager.get(url("people", project)).status_code == 200
    assert admin.get("/accounts/").status_code == 200


def test_a_manager_can_create_a_project_and_a_corrector_cannot(manager, alice):
    values = {"name": "New", "tag_columns": ["XPOS"]}
    assert alice.client.post("/projects/new/", values).status_code == 403
    manager.post("/projects/new/", values)
    created = Project.objects.get(name="New")
    assert (created.tag_columns, created.memberships.get(role="manager").user) == (
        ["XPOS"],
        manager.user,
    )
