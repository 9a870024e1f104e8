"""The parts of the `searching` benchmark that need Django. Times are CPU times."""

import random
from statistics import median
from uuid import uuid4

from annotator.accounts.models import User
from corpora import ledger, search
from corpora.decisions import Act, Choice, record
from corpora.models import Note, Project, Token
from corpora.reading import ready_chunks
from corpora.search.keeping import current
from tests.benchmarks.measuring import timed

DECISIONS = 5000
NOTES = 2000
PAGE = 50


def add_people_and_metadata():
    Project.objects.update(retrain_decisions=0, retrain_hours=0, check_hours=0)
    project = Project.objects.get()
    people = [User.objects.create(username=name) for name in ("anna", "ben", "chloe")]
    ids = random.Random(1).sample(list(project.tokens.values_list("pk", flat=True)), DECISIONS)
    with ledger.writing(project.pk):
        for document in project.documents.all():
            document.metadata = {"genre": document.name.partition("-")[0]}
            document.save(update_fields=["metadata"])
        for i, token in enumerate(Token.objects.filter(pk__in=ids)):
            person = people[i % len(people)]
            act = Act(person.pk, uuid4(), uuid4(), "review")
            record(act, [Choice(token.pk, token.tag_id, token.lemma, token.version)])
            if i < NOTES:
                text = f"Please {('check', 'see')[i % 2]} {token.form}."
                Note.objects.create(token=token, person=person, client_id=uuid4(), text=text)


def _change(project, chunk_ids):
    with ledger.writing(project.pk):
        ledger.revise(chunk_ids)


def _milliseconds(work):
    return 1000 * timed(work)[1].cpu


def catch_up():
    """What a worker spends after re-tagging. It leaves a patch, as a working day would."""
    project = Project.objects.get()
    chunks = list(ready_chunks(project.pk).values_list("pk", flat=True))
    figures = {"words": ledger.totals(project.pk).words}
    for name, changed in {"all": chunks, "1 in 20": chunks[::20], "no": []}.items():
        _change(project, changed)
        figures[f"refresh, {name} chunks changed (ms)"] = _milliseconds(
            lambda: search.refresh(project)
        )
    return figures | {"distinct forms": len(current(project).forms)}


def time_query(query, order):
    project = Project.objects.get()

    def first_page():
        results = search.search(project, query, doubtful=("doubt", 1000), order=order)
        assert results.hits(0, PAGE), query

    figures = {"after a restart": _milliseconds(first_page)}
    figures["warm"] = median(_milliseconds(first_page) for _ in range(5))
    _change(project, [ready_chunks(project.pk).last().pk])
    figures["after a decision"] = _milliseconds(first_page)
    search.refresh(project)
    return figures
