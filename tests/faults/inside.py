"""What the processes of `install.Install` run: a command with traps set, or a look at the database.

A trap holds a process still at the worst moment, so that a fault can be aimed there: a worker in
a step that has written and not committed, and the web server between a commit and its answer.
"""

import json
import os
import sys
import time
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.test import Client

from annotator import celery, cli
from annotator.accounts.actions import issue_api_token
from annotator.accounts.models import User
from annotator.jobs import running
from annotator.jobs.models import Job
from annotator.jobs.running import Run
from annotator.training import tagging
from corpora.models import Decision, Project
from corpora.projects import create_project
from taggers import holding_out

TRAPS = Path(os.environ["TRAPS"])
TICK_SECONDS = 1
# For an attempt that is to be trapped. The others keep the real lease, which a busy machine needs.
SHORT_LEASE_SECONDS = 2


def _spring(name, step=0):
    trap, sprung = TRAPS / name, TRAPS / f"{name}.sprung-{os.getpid()}"
    with suppress(FileNotFoundError):
        if step >= int(trap.read_text() or 0):
            trap.rename(sprung)
            while sprung.exists():
                time.sleep(0.02)


def _with_trap(real):
    @contextmanager
    def step(run, *more):
        with real(run, *more):
            yield
            run.steps_made += 1
            _spring(run.job.kind, run.steps_made)

    return step


def _trap_jobs():
    real, lease = Run.__init__, running.LEASE_SECONDS

    def init(run, job):
        real(run, job)
        run.steps_made, is_doomed = 0, (TRAPS / job.kind).exists()
        running.LEASE_SECONDS = SHORT_LEASE_SECONDS if is_doomed else lease
        running.HEARTBEAT_SECONDS = running.LEASE_SECONDS / 6
        run.beat()

    Run.__init__, Run.step, Run.bulk_step = init, _with_trap(Run.step), _with_trap(Run.bulk_step)
    running.STEP_SECONDS, running.OUTAGE_SECONDS = 0, 0.5


def _trap_sweeps():
    """On PostgreSQL a sweep stores tags in transactions of its own, which end with this check."""
    real, steps = tagging.check_references, count(2)

    def check_references():
        real()
        _spring(Job.Kind.TAG, next(steps))

    tagging.check_references = check_references


def _trap_answers():
    real = WSGIHandler.get_response

    def get_response(handler, request):
        response = real(handler, request)
        if request.path.endswith("/decide/") and response.status_code == 200:
            _spring("answer")
        return response

    WSGIHandler.get_response = get_response


def _double_messages():
    real = celery.app.send_task

    def send_task(*message, **options):
        if (TRAPS / "doubling").exists():
            real(*message, **options)
        return real(*message, **options)

    celery.app.send_task = send_task


def tagsift(*arguments):
    _trap_jobs()
    _trap_sweeps()
    _trap_answers()
    _double_messages()
    holding_out._WORD_BUDGET = 0  # As the fixture `one_trial` does.
    celery.TICK_SECONDS = celery.app.conf.beat_schedule["tick"]["schedule"] = TICK_SECONDS
    sys.argv = ["tagsift", *arguments]
    cli.main()


def prepare(projects, people):
    """Migrate, and print the ids of new projects and the ways in of new admins."""
    tagsift("migrate", "--verbosity=0")
    quiet = {"retrain_hours": 0, "retrain_decisions": 0, "check_hours": 0}
    made = [create_project(Project(name=f"p{n}", **quiet)).pk for n in range(projects)]
    logins = []
    for number in range(people):
        user, client = User.objects.create(username=f"u{number}", is_admin=True), Client()
        client.force_login(user)
        cookie = {settings.SESSION_COOKIE_NAME: client.session.session_key}
        logins.append({"id": user.pk, "cookies": cookie, "token": issue_api_token(user, "tests")})
    print(json.dumps({"projects": made, "logins": logins}))


def inspect(backup=None):
    """Print the decisions and the jobs, once the tallies have been found to match a recount."""
    from tests.building import assert_tallies_match_a_recount  # It loads the whole application.

    if backup:
        tagsift("restore", backup)
    for project in Project.objects.all():
        assert_tallies_match_a_recount(project)
        assert all(row.file.read() for row in [*project.uploads.all(), *project.versions.all()])
    made = Decision.objects.order_by("pk").values_list("client_id", "token", "tag", "lemma")
    jobs = Job.objects.order_by("pk").values("project", "kind", "upload__name", "state", "crashes")
    print(json.dumps({"decisions": list(made), "jobs": list(jobs)}, default=str))
