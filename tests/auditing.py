"""Taking an audit through its stages."""

import io
import json
import zipfile
from uuid import uuid4

from annotator.audits import actions
from annotator.jobs.models import Job
from annotator.opinions.models import Judgement
from annotator.review.actions import judge
from corpora.decisions import Act
from tests.building import work


def frozen(project, margin=0.01, **wishes):
    audit = actions.start(project, margin, **wishes)
    work(Job.Kind.FREEZE)
    audit.refresh_from_db()
    return audit


def stored(question):
    return question.tag_id, question.lemma


def say(audit, person, verdict=stored, state="open"):
    """Answer the open questions, or rule on the disputed ones, with `verdict(question)`."""
    for question in audit.questions.filter(state=state).select_related("token"):
        act, (tag_id, lemma) = Act(person.pk, uuid4(), uuid4(), "audit"), verdict(question)
        said = Judgement(question=question, person=person, client_id=act.client_id)
        said.tag_id, said.lemma, said.is_ruling = tag_id, lemma, state == "disputed"
        judge(audit.project, act, said)


def judged(audit, person, verdict=stored):
    say(audit, person, verdict)
    say(audit, person, verdict, "disputed")
    actions.close(audit)
    return audit


def released(audit, name="1.0", description=""):
    actions.release(audit, name, description)
    work(Job.Kind.RELEASE)
    audit.refresh_from_db()
    return audit


def files_in(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def files_of(audit):
    with audit.archive.open("rb") as file:
        return files_in(file.read())


def statement_of(audit):
    return json.loads(files_of(audit)["statement.json"])
