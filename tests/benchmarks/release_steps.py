"""The part of the `releasing` benchmark that needs Django."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from uuid import uuid4

from django.db import connection

from annotator.accounts.models import User
from annotator.audits import actions, tables
from annotator.review.actions import decide
from corpora import search
from corpora.decisions import Act, Choice
from corpora.models import Project
from tests.auditing import frozen, released, say
from tests.benchmarks.measuring import timed

MARGIN = 0.02
SECONDS_BETWEEN_DECISIONS = 0.5


def _longest_save(project, person, stop):
    waits = [0.0]
    for token in list(project.tokens.filter(state=0)[:1000]):
        if stop.wait(SECONDS_BETWEEN_DECISIONS):
            break
        act = Act(person.pk, uuid4(), uuid4(), "review")
        choice = Choice(token.pk, token.tag_id, token.lemma, token.version)
        waits.append(timed(lambda act=act, choice=choice: decide(project, act, choice))[1].clock)
    connection.close()
    return max(waits)


def audit():
    project, person, figures = Project.objects.get(), User.objects.first(), {}
    search.refresh(project)

    def stage(name, work):
        stop = threading.Event()
        with ThreadPoolExecutor(1) as corrector:
            longest = corrector.submit(_longest_save, project, person, stop)
            try:
                result, seconds = timed(work)
            finally:
                stop.set()
        figures[f"{name} (s)"], figures[f"{name}, CPU (s)"] = seconds.clock, seconds.cpu
        figures[f"{name}, a corrector's longest save (s)"] = longest.result()
        return result

    made = stage("freezing", lambda: frozen(project, MARGIN))
    say(made, person)
    figures["ending the judging (s)"] = timed(lambda: actions.close(made))[1].clock
    figures["finding the hot spots (s)"] = timed(lambda: tables.spots(made))[1].clock
    asked = time.time()
    stage("releasing and applying", lambda: released(made))
    figures["of which writing the archive (s)"] = Path(made.archive.path).stat().st_mtime - asked
    return figures | {
        "words": made.words,
        "sample": made.size,
        "archive (bytes)": made.archive.size,
    }
