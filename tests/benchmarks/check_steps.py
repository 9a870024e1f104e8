"""The parts of the `checking` benchmark that need Django."""

import random
from uuid import uuid4

import numpy as np

from annotator.accounts.models import User
from annotator.checks import overview
from annotator.checks.base import Scan
from annotator.checks.schedule import check_now
from annotator.crossing.results import Guess, store
from annotator.jobs.actions import request_job
from annotator.jobs.models import Job
from annotator.reports.actions import receive
from annotator.reports.reading import Said
from corpora import candidates, ledger, search
from corpora.database import checkpoint
from corpora.decisions import Act, Choice, record
from corpora.models import Batch, Project, Token
from tests.benchmarks.measuring import timed
from tests.building import work

DECISIONS, A_BATCH, WORDS, REPORTS, COMPLAINTS = 200_000, 10_000, 150, 4, 5000
PATTERNS = (
    '[tag="DET"] [tag="ADJ"]* @[word={}%c & tag="VERB"]',
    '<s> @[word={}%c & tag!="DET|PRON"] []{{0,3}} [tag="AUX"]',
    '[word={}] @[word=".*(ing|ed)" & tag="NOUN"]',
    '@[tag="ADP"] [word={}]? </s>',
    '[lemma={}] []{{0,5}} @[word="up|out|off" & tag="ADV"]',
)
WORDS_A_PATTERN = 10
rng = random.Random(1)


def _choice(pk, packed, doubt):
    """The model's second candidate, as often as it doubts its first."""
    options = candidates.unpack(packed)[:2]
    return Choice(pk, *options[-(rng.randrange(10_000) < doubt)][:2], 0, doubt)


def _decide(project, person):
    doubtful = project.tokens.filter(state=Token.State.MACHINE).order_by("-doubt")[:DECISIONS]
    choices = [_choice(*row) for row in sorted(doubtful.values_list("pk", "candidates", "doubt"))]
    for first in range(0, len(choices), A_BATCH):
        act = Act(person.pk, uuid4(), uuid4(), "review")
        with ledger.writing(project.pk):
            batch = Batch.objects.create(project=project, person=person, client_id=act.client_id)
            record(act, choices[first : first + A_BATCH], batch)
        checkpoint()


def _blacklist(scan):
    common = [form for form, _ in scan.search("[]").commonest_forms(WORDS)]
    for form in common:
        scan.project.blacklist.create(form=form, tag=rng.choice(["NOUN", "VERB", "ADV", "ADJ"]))
    for pattern in PATTERNS:
        for form in rng.sample(common, WORDS_A_PATTERN):
            scan.project.blacklist.create(pattern=pattern.format(search.literal(form)))


def _cross_validation(scan):
    """A stand-in of full size for that job's result. It disputes one word in a hundred."""
    slots = np.flatnonzero(scan.column("id"))[: 2 * DECISIONS]
    ids, tags, lemmas = (scan.column(name)[slots].tolist() for name in ("id", "tag", "lemma"))
    spelt = scan.copy.lemmas.words
    guesses = {
        pk: [Guess(tag if rng.random() > 0.01 else rng.choice(tags), spelt[lemma], 0.95)]
        for pk, tag, lemma in zip(ids, tags, lemmas, strict=True)
    }
    store(scan.project, guesses)


def fill():
    project, person = Project.objects.get(), User.objects.create(username="checker")
    _decide(project, person)
    scan = Scan(project)
    _blacklist(scan)
    _cross_validation(scan)
    for name in ("ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ"):
        project.word_classes.create(tags=name)
    project.word_classes.create(tags="NUM", pattern=r"[\d.,:/-]+")
    ids = scan.search("[]").targets("id").tolist()
    for number in range(REPORTS):
        said = [Said(1, "No parse.", str(pk)) for pk in rng.sample(ids, COMPLAINTS)]
        receive(project, person, f"Parser {number}", said)
    search.refresh(project)


def run_checks():
    project = Project.objects.get()
    check_now(project)
    _, seconds = timed(lambda: work("check"))
    rows = overview.rows(project)
    assert all(row.status.ran and not row.status.error for row in rows)
    assert project.jobs.filter(kind="check").latest("pk").state == "done"
    found = {f"open findings, {row.check.id}": row.counts.open for row in rows}
    return seconds, found | {"proposed entries": project.proposed_entries.count()}


def cross_validate():
    project = Project.objects.get()
    request_job(project.pk, Job.Kind.CROSS)
    _, seconds = timed(lambda: work("cross"))
    assert project.jobs.filter(kind="cross").latest("pk").state == "done"
    return seconds
