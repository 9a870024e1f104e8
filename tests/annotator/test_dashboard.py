"""The dashboard: its counts, its four answers and its downloads."""

import csv
import io
from base64 import b64decode
from datetime import timedelta
from itertools import pairwise

import pytest
from django.utils import timezone

from annotator.dashboard import campaigns, history, summaries, work
from annotator.dashboard.models import Snapshot, Summary
from annotator.dashboard.situation import Situation
from annotator.dashboard.steps import steps
from annotator.documents.actions import delete_documents
from annotator.tables import Table
from annotator.tasks import tick
from corpora.decisions import STANDING
from corpora.models import Project
from tests import building
from tests.building import (
    ADJ,
    NOUN,
    VERB,
    add_common_text,
    member,
    put_to_audit,
    tag,
    url,
)


@pytest.fixture
def text(project):
    tokens = add_common_text(project, [{f"w{i}": 0.5, f"x{i}": 0.01} for i in range(112)])
    project.jobs.all().delete()
    return tokens


@pytest.fixture
def worked(project, text, alice, bob):
    """Twelve standing decisions of two seconds each, and 100 tokens left."""
    for i in range(12):
        (bob if i < 2 else alice).decide(text[f"w{i}"], *[VERB] * (i % 2))
    alice.undo(text["w20"], alice.decide(text["w20"]))


def rows(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))


def download(client, address, name):
    return rows(b"".join(client.get(address, {"csv": name}).streaming_content))


def situation(project):
    return Situation(Project.objects.get(pk=project.pk))


def to_do(project):
    return [step.text for step in steps(situation(project))]


def assert_counts_match_a_recount(project):
    counted, recounted = {}, {}
    for person, hour, *amounts in zip(*work.hours(project), strict=True):
        counted.setdefault((person, hour), []).append(amounts)
    for d in project.decisions.filter(STANDING):
        singly, changed = (
            not d.batch and d.milliseconds > 0,
            (d.tag, d.lemma) != (d.tag_before, d.lemma_before),
        )
        key = d.person_id, work.hour_of(d.created)
        recounted.setdefault(key, []).append([1, changed, singly, singly * d.milliseconds])

    def summed(groups):
        sums = {key: list(map(sum, zip(*group, strict=True))) for key, group in groups.items()}
        return {key: amounts for key, amounts in sums.items() if any(amounts)}

    assert summed(counted) == summed(recounted)


def test_counts_match_a_recount_whenever_they_are_folded(project, text, alice, bob, monkeypatch):
    monkeypatch.setattr(work, "DECISIONS_A_STEP", 2)
    first, second = alice.decide(text["w0"], VERB), alice.decide(text["w1"])
    batch = bob.batch([text[f"w{i}"] for i in range(2, 7)])
    project.decisions.update(created=timezone.now() - timedelta(hours=5))
    for change in (
        lambda: alice.undo(text["w0"], first),
        lambda: bob.decide(text["x0"], lemma="other", milliseconds=0),
        lambda: bob.undo(text["w2"], batch, "unbatch"),
        lambda: alice.undo(text["w1"], second),
    ):
        work.catch_up(project)
        assert change().status_code == 200
        assert_counts_match_a_recount(project)
    work.catch_up(project)
    assert sum(project.work.values_list("decisions", flat=True)) == 1


def test_a_deleted_document_leaves_the_counts(project, text, alice):
    other = building.store(project, building.conllu("one two"), "other.conllu").documents.get()
    alice.decide(project.tokens.get(form="one"))
    first, _ = alice.decide(text["w0"]), alice.decide(text["w1"])
    work.catch_up(project)
    alice.undo(text["w0"], first), alice.decide(text["w2"])
    doomed = project.documents.exclude(pk=other.pk).get()
    delete_documents(project, [doomed.pk])
    building.work("delete")
    assert project.decisions.count() == 1
    assert_counts_match_a_recount(project)


def test_progress_by_person_and_document(project, worked, manager):
    page = url("dashboard", project)
    people = [row[:3] for row in download(manager, page, "people")[1:]]
    assert people == [["alice", "10", "1800"], ["bob", "2", "1800"]]
    assert download(manager, page, "documents")[1][1:] == ["224", "12", "100", "0.107143"]


def test_every_table_and_chart_has_its_numbers(project, text, alice, manager):
    Project.objects.update(retrain_decisions=0, retrain_hours=0, check_hours=0)
    tick()
    alice.batch([text["w0"], text["w1"]])
    for page in (url("dashboard", project), url("models", project), url("team", project), "/"):
        context = manager.get(page).context[0].flatten()
        tables = [table for table in context.values() if isinstance(table, Table)]
        assert tables
        for table in tables:
            assert len(download(manager, page, table.name)) == len(table.rows) + 1
    context = manager.get(url("dashboard", project)).context
    queue, done = (
        rows(b64decode(context[name].download.partition(",")[2]))
        for name in ("queue_chart", "work_chart")
    )
    assert [row[1] for row in queue] == ["Doubtful words", "112", "110"]
    assert (done[-1][0][:4], done[-1][1]) == (str(timezone.localdate().year), "2")


def test_time_to_finish_counts_the_spot_checks_to_come(project, worked):
    assert situation(project).pace == (1800, timedelta(seconds=220), None)
    project.decisions.update(created=timezone.now() - timedelta(days=6))
    assert situation(project).pace.finish - timezone.localdate() == timedelta(days=55)
    project.decisions.update(created=timezone.now() - timedelta(days=8))
    assert situation(project).pace.finish is None


def test_spot_checks_add_no_work_where_every_word_is_asked_anyway(project, text):
    Project.objects.update(fixed_threshold=0)
    assert situation(project).left == len(text)


def test_a_token_that_waits_in_several_places_is_left_once(project, text, alice, bob):
    Project.objects.update(second_opinion_share=1, reviews_per_spot_check=0)
    alice.decide(text["w0"]), alice.decide(text["w1"]), alice.decide(text["w2"])
    bob.judge(text["w0"], ADJ), bob.judge(text["w1"])
    Project.objects.update(second_opinion_share=0.5)
    alice.send("flag", text["x0"])
    for form in ("w5", "x0", "x1"):
        project.findings.create(token=text[form], check_id="blacklist")
    for selection in ({"word": "x2"}, {"query": '[word="x[0-3]|w9"]'}):
        project.campaigns.create(name=str(selection), **selection)
    put_to_audit(project, [text["x9"]])
    assert {part.label: part.items for part in situation(project).parts} == {
        "Doubtful": 109,
        "Flags": 1,
        "Findings": 1,
        "Campaigns": 2,
        "Second opinions": 1,
        "Audit": 1,
        "Adjudication": 1,
        "Second opinions to come": 56,
        "Adjudication to come": 28,
    }


def test_a_large_project_shows_campaigns_as_the_scheduler_counted_them(
    project, text, alice, monkeypatch
):
    def left():
        return [campaign.left for campaign in situation(project).campaigns]

    project.campaigns.create(name="X", query='[word="x[0-3]"]')
    summaries.keep_up(project)
    alice.decide(text["x0"])
    assert left() == [3]
    monkeypatch.setattr(campaigns, "LARGE", 100)
    assert left() == [4]
    new = project.campaigns.create(name="New", word="x9")
    assert left() == [3, 1]
    new.delete()
    Summary.objects.update(taken=timezone.now() - timedelta(hours=1))
    assert left() == [3]


def test_old_snapshots_are_thinned_evenly(project):
    start = timezone.now() - timedelta(hours=600)
    times = [start + timedelta(hours=i) for i in range(600)]
    Snapshot.objects.bulk_create(Snapshot(project=project, taken=t, to_review=9) for t in times)
    history.note_queue(project, 5)
    kept = list(project.snapshots.order_by("taken"))
    assert (len(kept), kept[0].taken, kept[-1].to_review) == (61, start, 5)
    assert max(b.taken - a.taken for a, b in pairwise(kept)) <= timedelta(hours=11)


def test_next_steps_are_ranked(project, text, alice, bob, manager):
    Project.objects.update(second_opinion_share=1)
    alice.decide(text["w0"]), alice.decide(text["w1"])
    bob.judge(text["w0"], ADJ)
    campaign = project.campaigns.create(name="X", word="x1")
    project.jobs.create(kind="check", state="failed", finished=timezone.now() + timedelta(1))
    project.findings.create(token=text["x0"], check_id="blacklist")
    counts = dict.fromkeys(["corrected", "confident", "confirmed", "hits"], 3)
    project.proposed_entries.create(form="x", tag=tag(project, NOUN), **counts)
    project.memberships.exclude(user=alice.user).delete()
    assert to_do(project) == [
        "See to 1 job that stopped",
        "Give “X” its people",
        "Adjudicate 1 disagreement",
        "Look at 1 proposed blacklist entry",
        "Answer 1 finding",
        "Review 110 doubtful words",
        "Get 1 second opinion",
        "Finish 1 campaign",
    ]
    campaign.people.add(member(project, "carol"))
    assert to_do(project)[1] == "Adjudicate 1 disagreement"


@pytest.mark.parametrize(("slips", "out_of_reach"), [(0, False), (5, True)])
def test_slips_can_put_the_target_out_of_reach(project, text, alice, bob, slips, out_of_reach):
    Project.objects.update(second_opinion_share=1, rule="target")
    alice.batch([text[f"w{i}"] for i in range(50)])
    project.questions.update(state="agreed", tag_wrong=False, lemma_wrong=False)
    project.questions.filter(pk__in=project.questions.all()[:slips]).update(tag_wrong=True)
    assert ("Cut people’s slips: 99% is out of reach" in to_do(project)) == out_of_reach


def test_the_way_to_a_release(project, tokens, alice, bob, manager):
    project.jobs.all().delete()
    assert "Start an audit" not in to_do(project)
    alice.batch([tokens[form] for form in ("a2", "a3", "b1")])
    assert to_do(project) == ["Start an audit"]
    audit = put_to_audit(project, [tokens["c1"]])
    assert to_do(project) == ["Judge 1 word for the audit"]
    bob.judge(tokens["c1"], queue="audit")
    assert to_do(project) == ["Open the audit’s report"]
    audit.move_to("judged")
    assert to_do(project) == ["Make the release"]

    rate = {"wrong": 2, "judged": 100, "rate": 0.02, "low": 0.002, "high": 0.07}
    audit.name, audit.frozen, audit.applied = "v1", timezone.now(), True
    audit.figures = {"error_rates": {"all": {"tag": rate, "lemma": None, "either": rate}}}
    audit.archive = "v1.zip"
    audit.move_to("released")
    assert to_do(project) == []
    page = manager.get(url("dashboard", project))
    assert "had 2.00% errors (0.20% to 7.00%)" in page.text
    alice.decide(tokens["a1"])
    assert to_do(project) == ["Start a new audit"]


def test_queries_do_not_grow_with_people_or_work(
    project, worked, text, manager, django_assert_max_num_queries
):
    Project.objects.update(second_opinion_share=1)
    for i in range(8):
        building.Screen(project, member(project, f"p{i}")).decide(text[f"x{i}"])
    for page, most in {"dashboard": 46, "team": 24}.items():
        with django_assert_max_num_queries(most):
            manager.get(url(page, project))


def test_text_that_awaits_the_tagger_is_not_done(project, tokens, alice):
    alice.batch(list(tokens.values()))
    assert situation(project).progress == 1
    building.store(project, building.conllu("one two"), "other.conllu")
    assert (situation(project).progress, to_do(project)) == (None, [])


def test_an_empty_project_says_what_to_do_next(project, manager):
    for page in ("dashboard", "documents", "models", "tagset", "review-empty"):
        assert "gold data" in manager.get(url(page, project)).text, page
