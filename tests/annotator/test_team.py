"""The Team page, and the overview of projects."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.dashboard import summaries
from annotator.dashboard.models import Summary
from annotator.dashboard.people import Record, records
from corpora.models import Project, Tag
from corpora.projects import create_project
from tests.annotator.test_dashboard import download
from tests.building import ADJ, NOUN, VERB, Screen, member, tag, url


@pytest.fixture
def judy(project):
    return Screen(project, member(project, "judy", "adjudicator"))


@pytest.fixture
def compared(project, tokens, alice, bob, judy):
    """Agreed, ruled for Alice twice, unsettled, passed on by Bob, and waiting."""
    Project.objects.update(second_opinion_share=1)
    for token in tokens.values():
        alice.decide(token, VERB)
    for form, value in {"a1": VERB, "a2": ADJ, "a3": NOUN, "b1": ADJ, "b2": None}.items():
        bob.judge(tokens[form], value, milliseconds=4000)
    for form in ("a2", "a3"):
        judy.judge(tokens[form], VERB, queue="disputes", milliseconds=10_000)


def test_speed_and_accuracy(project, compared, manager):
    assert [row[:8] for row in download(manager, url("team", project), "people")[1:]] == [
        ["alice", "6", "6", "0", "1800", "5", "2", "0.6"],
        ["bob", "0", "0", "5", "900", "4", "1", "0.25"],
        ["judy", "2", "0", "0", "360", "0", "0", ""],
    ]


def test_the_interval_allows_for_any_ruling():
    """Clopper and Pearson's bounds for 8 of 10 are 0.4439 and 0.9748."""
    assert (Record(10, 8).low, Record(10, 8).high) == pytest.approx((0.4439, 0.9748), abs=1e-4)
    assert (Record(10, 8, 2).low, Record(10, 8, 2).high) == pytest.approx((0.4439, 1), abs=1e-4)


def test_a_ruling_in_ones_own_favour_settles_nothing(project, tokens, compared, bob, alice):
    bob.user.memberships.update(role="manager")
    bob.judge(tokens["b1"], ADJ, queue="disputes")
    found = records(project)
    assert (found[bob.user.pk], found[alice.user.pk]) == (Record(4, 1, 1), Record(5, 3, 1))


def test_tags_that_were_merged_since_are_no_error(project, compared, bob):
    Tag.objects.filter(value=ADJ).update(status="replaced", successor=tag(project, VERB))
    assert records(project)[bob.user.pk].stood == 2


def test_agreement_and_what_waits(project, compared, manager):
    page = url("team", project)
    pairs = download(manager, page, "agreement-by-pair")
    assert pairs[2] == ["alice and bob", "4", "0.25", "0", "4", "1", "1"]
    worst = download(manager, page, "agreement-by-tag")[1]
    assert (worst[:3], worst[-1]) == (["VERB VB", "4", "0.25"], "ADJ JJ (2) · NOUN NN (1)")
    assert download(manager, page, "waiting")[1:3] == [
        ["Second opinions", "1", "bob, judy, manager"],
        ["Disagreements", "2", "judy, manager"],
    ]


@pytest.mark.parametrize(
    ("typed", "share"), [("12.5", 0.125), ("0", 0), ("101", 0.5), ("nan", 0.5), ("", 0.5)]
)
def test_the_share_is_typed_as_a_percentage(project, manager, typed, share):
    Project.objects.update(second_opinion_share=0.5)
    response = manager.post(url("team", project), {"share": typed})
    assert Project.objects.get().second_opinion_share == share
    assert response.status_code == (200 if share == 0.5 else 302)


def test_the_overview_shows_each_what_concerns_them(project, compared, manager, bob, judy):
    create_project(Project(name="Other"))
    mini = Screen(project, member(project, "mini", "mini"))
    project.campaigns.create(name="Not theirs", word="a1")
    project.campaigns.create(name="Theirs", word="a1").people.add(mini.user)
    (managed,) = download(manager, "/", "projects")[1:]
    assert (managed[0], managed[-1]) == ("Test", "Adjudicate 2 disagreements")
    for screen, expected in {
        bob: {"Your role": "Corrector", "Doubtful": "0", "Second opinions": "1"},
        mini: {"Your role": "Mini editor", "Your campaigns": "Theirs"},
    }.items():
        assert dict(zip(*download(screen.client, "/", "work"), strict=True)) == {
            "Project": "Test",
            **expected,
        }
        assert download(screen.client, "/", "projects")[1:] == []
    assert download(judy.client, "/", "work")[1][-1] == "2"
    bob.send("flag", project.tokens.last())
    assert download(judy.client, "/", "work")[1][-1] == "3"


def test_a_flag_on_a_word_that_was_split_waits_no_more(project, tokens, manager, bob, judy):
    bob.send("flag", tokens["a1"], note="Two words?")
    judy.edit(tokens["a1"], "split_word", parts="a 1")
    assert download(manager, url("team", project), "waiting")[3][:2] == ["Flags", "0"]
    assert "Adjudication" not in download(judy.client, "/", "work")[0]


def test_many_projects_are_read_from_what_the_scheduler_keeps(
    project, tokens, alice, admin, django_assert_max_num_queries
):
    for kept in [project, *(create_project(Project(name=f"Z{i}")) for i in range(5))]:
        summaries.keep_up(kept)
    alice.decide(tokens["a2"])
    with django_assert_max_num_queries(7):
        assert "Review 3 doubtful words" in admin.get("/").text
    Summary.objects.update(taken=timezone.now() - timedelta(minutes=1))
    summaries.keep_up(project)
    assert "Review 2 doubtful words" in admin.get("/").text
