import pytest
from django.utils import timezone

from annotator.opinions.waiting import decided_by
from annotator.review.ordering import ITEMS_AHEAD, RUN
from annotator.review.queues import Queues
from corpora.candidates import unpack
from corpora.decisions import STANDING
from corpora.models import Decision
from tests.building import (
    Screen,
    add_common_text,
    add_tagged_text,
    at_once,
    member,
    prediction,
    retag,
    url,
)


@pytest.fixture
def many(project):
    return add_common_text(project, [{f"w{i}": 0.9 - i / 200, f"x{i}": 0.01} for i in range(100)])


def test_only_tokens_above_the_threshold_come_most_doubtful_sentence_first(tokens, alice):
    assert alice.forms() == ["b1", "a2", "a3"]
    assert {queue: size for queue, size in alice.load()["sizes"].items() if size} == {"review": 3}


def test_an_item_brings_its_whole_sentence_with_candidates(tokens, alice):
    sentence = next(s for s in alice.load()["sentences"] if s["id"] == tokens["a2"].sentence_id)
    assert [word["form"] for word in sentence["words"]] == ["a1", "a2", "a3"]
    assert [option.percent for option in unpack(sentence["words"][1]["candidates"])] == [70, 15]


def test_the_two_tag_rule_looks_at_the_second_tag(project, tokens, alice):
    project.rule, project.two_tags_threshold = "two_tags", 0.12
    project.save()
    assert alice.forms() == ["b1", "a2"]


@pytest.mark.parametrize(("counts", "shown"), [("both", 6), ("tags", 0), ("lemmas", 6)])
def test_lemma_doubt_counts_only_if_the_project_says_so(project, tokens, alice, counts, shown):
    retag(project, lambda form: prediction(project, form, 0.5, lemma_doubt=0.45))
    project.counts = counts
    project.save()
    assert len(alice.forms()) == alice.load()["sizes"]["review"] == shown


def test_a_screen_keeps_its_order_and_is_topped_up(many, alice):
    assert alice.forms() == [f"w{i}" for i in range(ITEMS_AHEAD)]
    alice.decide(many["w0"])
    assert alice.forms() == [f"w{i}" for i in range(1, ITEMS_AHEAD + 1)]


def test_held_items_leave_when_a_new_model_is_sure_of_them(project, tokens, alice):
    alice.load()
    retag(project, lambda form: prediction(project, form, 0.5 if form == "a3" else 0.01))
    assert alice.forms() == ["a3"]


@pytest.mark.django_db(transaction=True)
def test_correctors_who_open_the_queue_at_once_get_different_tokens(project, many):
    screens = [Screen(project, member(project, f"person{i}")) for i in range(4)]
    handed = [form for forms in at_once(*[screen.forms for screen in screens]) for form in forms]
    assert len(handed) == len(set(handed)) == 4 * ITEMS_AHEAD


def test_sentences_go_to_others_when_the_lease_runs_out(project, tokens, alice, bob):
    alice.load()
    assert bob.forms() == []
    assert "3 are with other correctors" in bob.client.get(url("review-empty", project)).text
    project.leases.update(expires=timezone.now())
    assert bob.forms() == ["b1", "a2", "a3"]


def test_leaving_frees_the_sentences_but_not_those_of_a_reloaded_page(project, tokens, alice, bob):
    def leave(screen):
        screen.client.post(url("review-leave", project), {"tab": screen.tab, "queue": "review"})

    reloaded = Screen(project, alice.user)
    assert alice.forms() == reloaded.forms()
    leave(alice)
    assert bob.forms() == []
    leave(reloaded)
    assert len(bob.forms()) == 3


def test_a_second_tab_leaves_the_first_ones_sentences_leased(project, many, alice, bob):
    second, first = Screen(project, alice.user), alice.forms()
    second.load("findings")
    assert not set(first) & {*second.forms(), *bob.forms()}


def test_a_skipped_token_goes_to_others_and_can_be_brought_back(project, tokens, alice, bob):
    alice.send("skip", tokens["b1"])
    assert alice.forms() == ["a2", "a3"]
    assert bob.forms() == ["b1"]
    project.leases.all().delete()
    alice.client.post(url("review-skipped", project))
    assert "b1" in alice.forms()


def test_a_flag_moves_the_token_to_its_own_queue_until_it_is_decided(tokens, alice, bob):
    flag = alice.send("flag", tokens["b1"], note="Odd?")
    alice.send("flag", tokens["b1"], note="Odd?", client_id=flag.client_id)
    assert alice.forms() == ["a2", "a3"]
    data = bob.load("flags")
    assert data["sentences"][0]["words"][0]["reasons"] == ["Flagged by alice: Odd?"]
    assert (data["sizes"]["review"], data["sizes"]["flags"]) == (2, 1)
    decision = bob.decide(tokens["b1"], queue="flags")
    assert bob.forms("flags") == []
    bob.undo(tokens["b1"], decision)
    assert bob.forms("flags") == ["b1"]
    alice.undo(tokens["b1"], flag, "unflag")
    assert bob.forms("flags") == []


def test_context_is_the_sentences_around(project, tokens, alice):
    page = alice.client.get(url("review-context", project, tokens["b1"].sentence_id, 1)).text
    assert "a1 a2 a3 <mark>b1 b2</mark> c1" in page


def test_loading_items_takes_a_fixed_number_of_queries(many, alice, django_assert_max_num_queries):
    alice.load()
    alice.decide(many["w0"])
    with django_assert_max_num_queries(42):
        alice.load()


def add_like_cases(project):
    """Thirty of `same` at doubt 0.8, each in its own sentence, and three other words."""
    add_tagged_text(project, [*[{"same": 0.8}] * 30, {"x": 0.7}, {"y": 0.5}, {"z": 0.3}])


def test_like_cases_are_spread_out(project, alice):
    add_like_cases(project)
    assert alice.forms()[:6] == ["same", "x", "y", "same", "z", "same"]


def test_an_answer_that_the_model_has_yet_to_learn_holds_like_cases_back(project, alice, bob):
    add_like_cases(project)
    for token in project.tokens.filter(form="same")[:2]:
        bob.decide(token, model_number=1)
    assert alice.forms()[:4] == ["x", "y", "z", "same"]


def test_a_sentences_less_doubtful_tokens_wait_for_their_turn(project, alice):
    others = [{f"w{number}": 0.5} for number in range(RUN)]
    add_tagged_text(project, [{"near": 0.6, "far": 0.2, "first": 0.9}, *others])
    assert alice.forms()[:3] == ["near", "first", "w0"]


@pytest.mark.only_on("sqlite")
def test_frequent_queries_use_the_index_that_is_meant_for_them(project, tokens):
    assert "state=? AND doubt>?" in Queues(project).tokens("review").explain()
    assert "rowid=?" in project.tokens.filter(pk__in=range(1, 51)).explain()
    standing = Decision.objects.filter(STANDING, token__in=range(1, 51))
    assert "(token_id=?)" in standing.explain()
    assert "(token_id=?)" in project.questions.filter(decided_by(1)).explain()
