"""Weeks of a large team's work, written straight into the million-word project."""

import random
from datetime import timedelta
from uuid import uuid4

from django.conf import settings
from django.test import Client
from django.utils import timezone

from annotator.accounts.models import User
from annotator.checks.known import CHECKS
from annotator.checks.models import Finding
from annotator.dashboard.models import Snapshot
from annotator.dashboard.summaries import keep_up
from annotator.opinions.models import Judgement, Question
from annotator.review.models import SpotCheck
from annotator.review.spot_checks import MOST_RECENT, PREDICTED
from corpora import ledger, search
from corpora.database import checkpoint, update_rows
from corpora.models import Decision, Project, Token
from corpora.projects import create_project

DECISIONS, OPINIONS, FINDINGS, PEOPLE, PROJECTS, DAYS = 200_000, 10_000, 5000, 20, 50, 42
SNAPSHOTS = DAYS * 8 * 120  # One each half minute of a working day.
QUERIES = ('[tag="ADJ"] @[tag="NOUN"]', '[word=".*ing" & tag="VERB"]')
rng, now = random.Random(1), timezone.now()


def _when(share):
    day, part = divmod(share * DAYS, 1)
    return now - timedelta(days=DAYS - day - 1, hours=8 * (1 - part))


def _decide(project, tokens, first, people, decisions):
    made = [
        Decision(
            project=project,
            token=token,
            person=rng.choice(people),
            created=_when(i / decisions),
            how="confirmed",
            queue="review",
            client_id=uuid4(),
            tab=uuid4(),
            token_version=1,
            tag_before_id=token.tag_id,
            lemma_before=token.lemma,
            state_before=token.state,
            tag_id=token.tag_id,
            lemma=token.lemma,
            milliseconds=rng.randrange(1000, 9000),
        )
        for i, token in enumerate(tokens, first)
    ]
    with ledger.accounting(tokens):
        for token in tokens:
            token.state = Token.State.DECIDED
        update_rows(Token, ["state", "version"], [(int(t.state), 1, t.pk) for t in tokens])
    return Decision.objects.bulk_create(made)


def _second_opinion(decision, people, tag_ids):
    on_trial = {"tag_id": decision.tag_id, "lemma": decision.lemma}
    question = decision.token.questions.create(
        project=decision.project, decider=decision.person, token_version=1, **on_trial
    )
    second, judge = rng.sample([person for person in people if person != decision.person], 2)
    question.state = rng.choices(Question.State.values[:4], [2, 88, 2, 8])[0]
    made = {"question": question, "created": decision.created, "milliseconds": 5000}
    if question.state != "open":
        answer = on_trial | ({} if question.state == "agreed" else {"tag_id": rng.choice(tag_ids)})
        question.answer = Judgement.objects.create(
            person=second, client_id=uuid4(), is_ruling=False, **made, **answer
        )
    if question.state == "ruled":
        question.ruling = Judgement.objects.create(
            person=judge, client_id=uuid4(), is_ruling=True, **made, **on_trial
        )
    if question.state in ("agreed", "ruled"):
        question.tag_wrong = question.lemma_wrong = False
    question.save()


def _spot_check(decision):
    drawn = {"drawn_for": decision.person, "probability": 1e-6, "weight": 1, "answer": decision}
    said = {name: getattr(decision.token, name) for name in PREDICTED}
    return SpotCheck(project=decision.project, token=decision.token, **drawn, **said)


def add_work(project, people, decisions=DECISIONS):
    """Returns the ids of some tokens that are still unchecked."""
    ids = list(project.tokens.filter(state=0).values_list("pk", flat=True))
    ids, tag_ids = rng.sample(ids, len(ids)), list(project.tags.values_list("pk", flat=True))
    for first in range(0, decisions, step := 20_000):
        with ledger.writing(project.pk):
            tokens = Token.objects.filter(pk__in=ids[first : min(first + step, decisions)])
            tokens = list(tokens.select_related("sentence"))
            made = _decide(project, tokens, first, people, decisions)
            for decision in made[:: DECISIONS // OPINIONS]:
                _second_opinion(decision, people, tag_ids)
            SpotCheck.objects.bulk_create(
                map(_spot_check, made[1 :: max(10, decisions // MOST_RECENT)])
            )
        checkpoint()
    Finding.objects.bulk_create(
        Finding(project=project, token_id=pk, check_id=rng.choice(CHECKS).id, state=state)
        for pk in ids[decisions:][: FINDINGS * decisions // DECISIONS]
        for state in rng.choices(Finding.State.values, [3, 1, 1])
    )
    return ids[decisions:]


def add_campaigns(project, people):
    nouns = [t.pk for t in project.tags.all() if t.value.startswith(("PROPN", "ADJ"))]
    for selection in ({"word": "that"}, {"word": "as"}, {"targets": nouns}):
        project.campaigns.create(name=selection.get("word", "Tags"), **selection).people.set(
            people[:3]
        )
    for query in QUERIES:
        project.campaigns.create(name=query, query=query).people.set(people[3:6])


def session(user):
    client = Client()
    client.force_login(user)
    return client.cookies[settings.SESSION_COOKIE_NAME].value


def fill():
    """Returns sessions for a manager and a corrector, and what the corrector can decide."""
    project = Project.objects.get()
    people = [User.objects.create(username=f"corrector{i}") for i in range(PEOPLE)]
    manager = User.objects.create(username="manager")
    unchecked = add_work(project, people)
    Snapshot.objects.bulk_create(
        Snapshot(project=project, taken=_when(i / SNAPSHOTS), to_review=DECISIONS - 3 * i)
        for i in range(SNAPSHOTS)
    )
    add_campaigns(project, people)
    search.refresh(project)
    for each in [project, *(create_project(Project(name=f"q{i}")) for i in range(1, PROJECTS))]:
        each.memberships.create(user=manager, role="manager")
        for person in people if each == project else people[:1]:
            each.memberships.create(user=person, role="corrector")
        keep_up(each)
    checkpoint()
    left = Token.objects.filter(pk__in=unchecked[-100:]).values("id", "tag", "lemma")
    return session(manager), session(people[0]), people[0].pk, list(left)
