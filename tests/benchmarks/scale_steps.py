"""The parts of the `scale` benchmark that need Django."""

from django.db import connection
from django.urls import reverse

from annotator.accounts.actions import issue_api_token
from annotator.accounts.models import User
from annotator.dashboard import work
from corpora import search
from corpora.models import Project, Upload
from tests.benchmarks import dashboard_steps
from tests.routes import pages


def _login(user):
    token = issue_api_token(user, "benchmark")
    return {"id": user.pk, "session": dashboard_steps.session(user), "token": token}


def add_people(count):
    """The logins of an admin and of the correctors. Nothing is retrained unasked."""
    Project.objects.update(retrain_decisions=0, retrain_hours=0, check_hours=0)
    people = [User.objects.create(username=f"corrector{i}") for i in range(count)]
    for project in Project.objects.all():
        for person in people:
            project.memberships.create(user=person, role="corrector")
    return list(map(_login, [User.objects.create(username="admin", is_admin=True), *people]))


def _correctors():
    return list(User.objects.filter(is_admin=False))


def add_history(decisions):
    project = Project.objects.get()
    dashboard_steps.add_work(project, _correctors(), decisions)
    work.catch_up(project)
    # These spot checks found no error, so a target accuracy would leave nothing to review.
    Project.objects.update(rule=Project.Rule.FIXED)
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")


def add_campaigns(project_id):
    dashboard_steps.add_campaigns(Project.objects.get(pk=project_id), _correctors())


def uploads():
    return {upload["name"]: upload for upload in Upload.objects.values("id", "name", "words")}


def distinct_forms():
    return len(search.current(Project.objects.get()).forms)


def addresses(project_id):
    """Of every page and API route that the project has something for, on its commonest word."""
    project = Project.objects.get(pk=project_id)
    token = project.tokens.filter(form="the", state=0).select_related("sentence__document")[0]
    return {
        " ".join([name, *query.values()]): reverse(name, kwargs=ids, query=query)
        for name, ids, query in pages(project, token)
    }
