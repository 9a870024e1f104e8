"""Deciding many tokens in one act, and undoing that."""

import json
from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from annotator.checks.models import Finding
from annotator.jobs.models import Job
from corpora.models import Project, Tag
from corpora.projects import create_project
from tests.building import (
    ADJ,
    NOUN,
    VERB,
    Screen,
    add_tagged_text,
    analysis,
    assert_tallies_match_a_recount,
    at_once,
    tag,
    url,
    work,
)


def test_a_batch_changes_the_rows_that_it_names_and_no_like_case(project, alice):
    add_tagged_text(project, [{"bank": 0.5}] * 3)
    first, second, unseen = project.tokens.order_by("pk")
    alice.batch([first, second], milliseconds=3000)
    assert analysis(first) == analysis(second) == (VERB, "bank", "DECIDED")
    assert analysis(unseen) == (NOUN, "bank", "MACHINE")
    assert set(project.decisions.values_list("how", "queue", "milliseconds")) == {
        ("batch", "word", 1500)
    }
    assert_tallies_match_a_recount(project)


def test_a_row_that_a_colleague_decided_meanwhile_is_left_alone_also_on_a_retry(
    project, tokens, alice, bob
):
    bob.decide(tokens["a2"], ADJ)
    client_id = uuid4()
    for _ in range(2):
        answer = alice.batch([tokens["a2"], tokens["b1"]], client_id=client_id).json()
        assert {int(k): v["by"] for k, v in answer["conflicts"].items()} == {tokens["a2"].pk: "bob"}
    assert (analysis(tokens["a2"])[0], analysis(tokens["b1"])[0]) == (ADJ, VERB)
    assert project.decisions.count() == 2


@pytest.mark.django_db(transaction=True)
def test_a_batch_that_arrives_twice_at_once_is_applied_once(project, tokens, alice):
    client_id, rows = uuid4(), list(tokens.values())
    answers = at_once(*[lambda: alice.batch(rows, client_id=client_id)] * 2)
    assert [answer.status_code for answer in answers] == [200, 200]
    assert project.decisions.count() == len(rows)


def test_last_weeks_batch_of_500_is_undone_and_later_decisions_stay(
    project, alice, bob, manager, django_assert_max_num_queries
):
    add_tagged_text(project, [{f"w{i}": 0.5} for i in range(500)])
    tokens = list(project.tokens.order_by("pk"))
    with django_assert_max_num_queries(55):
        alice.batch(tokens)
    project.decisions.update(created=timezone.now() - timedelta(days=7))
    tokens[7].refresh_from_db()
    bob.decide(tokens[7], ADJ)
    address = url("undo-batch", project, project.batches.get().pk)
    assert bob.client.post(address).status_code == 403
    for _ in range(2):
        assert "undone: 499. Left" in manager.post(address, follow=True).text
    assert analysis(tokens[7]) == (ADJ, "w7", "DECIDED")
    assert project.tokens.filter(tag__value=NOUN, state=0).count() == 499
    assert project.decisions.count() == 500 + 1 + 499
    assert project.jobs.filter(kind=Job.Kind.TAG, state="queued").exists()  # The model is newer.
    assert_tallies_match_a_recount(project)


def test_a_late_copy_of_an_undone_batch_does_nothing(tokens, alice):
    sent = alice.batch([tokens["a2"]])
    alice.undo(tokens["a2"], sent, "unbatch")
    alice.batch([tokens["a2"]], client_id=sent.client_id)
    assert analysis(tokens["a2"]) == (NOUN, "a2", "MACHINE")


def test_a_colleague_cannot_undo_a_batch_through_the_outbox(tokens, alice, bob):
    sent = alice.batch([tokens["a2"]])
    assert bob.undo(tokens["a2"], sent, "unbatch").status_code == 400
    assert analysis(tokens["a2"])[0] == VERB


def test_flags_and_findings_follow_a_batch_and_its_undo(project, tokens, alice):
    project.blacklist.create(form="b1", tag="NOUN")
    project.jobs.get_or_create(kind=Job.Kind.CHECK)
    work(Job.Kind.CHECK)
    alice.send("flag", tokens["a2"])
    sent = alice.batch([tokens["a2"], tokens["b1"]])
    assert (project.flags.get().open, project.findings.get().state) == (False, Finding.State.FIXED)
    alice.undo(tokens["a2"], sent, "unbatch")
    assert (project.flags.get().open, project.findings.get().state) == (True, Finding.State.OPEN)


def test_a_tag_that_was_merged_meanwhile_stands_for_its_successor(project, tokens, alice):
    earlier = alice.decide(tokens["b1"], ADJ)
    successor = tag(project, "X\tX\t")
    merged = project.tags.filter(value__in=[VERB, NOUN])
    merged.update(status=Tag.Status.REPLACED, successor=successor)
    alice.batch([tokens["a2"]], VERB)
    alice.undo(tokens["b1"], earlier)
    assert analysis(tokens["a2"])[0] == analysis(tokens["b1"])[0] == successor.value


def test_a_retired_tag_from_a_stale_screen_is_stored_and_flagged(project, tokens, alice):
    project.tags.filter(value=VERB).update(status=Tag.Status.RETIRED)
    alice.batch([tokens["a2"]], VERB)
    assert analysis(tokens["a2"])[0] == VERB
    assert "VERB VB is retired" in project.flags.get(open=True).note


def test_a_row_of_another_project_refuses_the_whole_batch(project, tokens, alice):
    other = create_project(Project(name="Other"))
    foreign = add_tagged_text(other, [{"secret": 0.5}])["secret"]
    answer = alice.batch([tokens["a2"], foreign])
    assert (answer.status_code, analysis(foreign)[2]) == (400, "MACHINE")
    assert not project.decisions.exists()
    assert not project.batches.exists()


def test_a_retry_that_names_another_projects_token_learns_nothing_of_it(tokens, alice, admin):
    other = create_project(Project(name="Other"))
    foreign = add_tagged_text(other, [{"secret": 0.5}])["secret"]
    Screen(other, admin.user).decide(foreign)
    sent = alice.batch([tokens["a2"]])
    answer = alice.batch([tokens["a2"], foreign], client_id=sent.client_id)
    assert (answer.status_code, "secret" in answer.text) == (400, False)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ({"token": 1}, "list of objects"),
        ([{"token": [1]}], "token: Enter a whole number"),
        ([{}] * 2001, "at most 2,000 rows"),
        ([{"token": 1, "tag": 1, "lemma": "a\tb", "seen_version": 0, "doubt": 0}], "a tab"),
    ],
)
def test_bad_rows_are_refused_with_their_cause(tokens, alice, rows, cause):
    assert cause in alice.batch([tokens["a2"]], rows=json.dumps(rows)).json()["error"]


def test_a_correction_tells_of_its_unchecked_like_cases(project, alice):
    add_tagged_text(project, [*[{"bank": 0.01}] * 4, {"other": 0.5}])
    first, second, *_ = project.tokens.order_by("pk")
    assert alice.decide(first).json()["alike"]["count"] == 0  # A confirmation has none.
    alike = alice.decide(second, VERB).json()["alike"]
    assert (alike["count"], alike["more"]) == (2, False)


def test_the_like_cases_of_a_common_word_are_not_all_counted(project, alice, monkeypatch):
    monkeypatch.setattr("corpora.precedents._LOOKED_AT", 2)
    add_tagged_text(project, [{"bank": 0.01}] * 4)
    alike = alice.decide(project.tokens.first(), VERB).json()["alike"]
    assert (alike["count"], alike["more"]) == (2, True)


def test_a_corrector_lists_their_own_batches_and_a_manager_all(
    project, tokens, alice, bob, manager
):
    alice.batch([tokens["a2"]])
    bob.batch([tokens["b1"]])
    alice.batch([tokens["b1"]], ADJ)  # All conflicts, so there is nothing to undo.

    def listed(client, **query):
        return [row["forms"] for row in client.get(url("batches", project), query).context["rows"]]

    assert listed(alice.client) == ["a2"]
    assert listed(manager) == ["b1", "a2"]
    assert listed(manager, form="a2") == ["a2"]
