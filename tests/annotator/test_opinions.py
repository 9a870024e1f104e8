"""Second opinions, blind judgements in audits, and adjudication."""

import json

import pytest

from annotator.opinions.models import Judgement
from annotator.review.outlook import outlook
from corpora.models import Project
from tests.annotator.tag_changes import Changes
from tests.building import (
    ADJ,
    NOUN,
    VERB,
    Screen,
    add_tagged_text,
    analysis,
    assert_tallies_match_a_recount,
    member,
    put_to_audit,
    tag,
    text_of,
    url,
)


@pytest.fixture
def every_decision(project, alice, bob):
    Project.objects.update(second_opinion_share=1)


@pytest.fixture
def judy(project):
    return Screen(project, member(project, "judy", "adjudicator"))


@pytest.fixture
def disputed(tokens, every_decision, alice, bob):
    alice.decide(tokens["a2"], VERB)
    bob.judge(tokens["a2"], ADJ)
    return tokens["a2"]


def state(token):
    return token.questions.values_list("state", "tag_wrong", "lemma_wrong").get()


def options(data, token):
    tags = {tag["id"]: tag["fields"][0]["text"] for tag in data["tags"]}
    word = next(w for s in data["sentences"] for w in s["words"] if w["id"] == token.pk)
    return [(tags[o["tag"]], o["lemma"], o.get("remark")) for o in word["suggestions"]]


def test_the_set_share_of_decisions_is_drawn(project, alice, bob):
    add_tagged_text(project, [{f"w{i}": 0.5 for i in range(400)}])
    Project.objects.update(second_opinion_share=0.25)
    alice.batch(list(project.tokens.all()))
    assert 50 < project.questions.count() < 150  # Six standard deviations.


def test_nothing_is_drawn_where_nobody_could_give_an_opinion(project, tokens, alice):
    Project.objects.update(second_opinion_share=1)
    member(project, "mini", "mini")
    alice.decide(tokens["a2"])
    assert not project.questions.exists()


def test_the_page_is_the_same_whatever_the_first_decided(tokens, every_decision, alice, bob):
    pages = []
    for value, lemma in [(NOUN, "a2"), (VERB, "typed")]:
        alice.decide(tokens["a2"], value, lemma)
        pages.append(bob.load("second"))
    assert pages[0] == pages[1]
    assert options(pages[0], tokens["a2"]) == [("ADJ", "a2", None), ("NOUN", "a2", None)]
    assert not any(word["tag"] for word in pages[0]["sentences"][0]["words"])
    assert "word" not in bob.send("skip", tokens["a2"], queue="second").json()


def test_the_only_decision_on_an_unscored_word_is_not_offered(
    project, tokens, every_decision, alice, bob
):
    project.tokens.update(candidates="")
    alice.decide(tokens["a2"], VERB, "typed")
    assert "typed" not in json.dumps(bob.load("second"))


def test_nobody_gives_a_second_opinion_on_themselves(tokens, every_decision, alice, bob):
    alice.decide(tokens["a2"])
    assert (alice.forms("second"), bob.forms("second")) == ([], ["a2"])
    assert alice.judge(tokens["a2"]).status_code == 400


def test_an_opinion_that_agrees_settles_it_once(project, tokens, every_decision, alice, bob):
    alice.decide(tokens["a2"], VERB)
    sent = bob.judge(tokens["a2"], VERB)
    assert bob.judge(tokens["a2"], VERB, client_id=sent.client_id).status_code == 200
    assert state(tokens["a2"]) == ("agreed", False, False)
    assert (Judgement.objects.count(), project.decisions.count()) == (1, 1)
    bob.undo(tokens["a2"], sent, "unjudge", queue="second")
    assert bob.forms("second") == ["a2"]


def test_a_late_opinion_is_kept_and_changes_nothing(disputed, judy):
    assert judy.judge(disputed, VERB).status_code == 200
    assert (state(disputed)[0], Judgement.objects.count()) == ("disputed", 2)


def test_a_disagreement_stays_out_of_the_token_and_its_history(project, disputed, alice):
    assert analysis(disputed) == (VERB, "a2", "DECIDED")
    assert "bob" not in alice.client.get(url("token-about", project, disputed.pk)).json()["html"]


def test_the_adjudicator_gets_disagreements_and_flags(disputed, tokens, judy, alice):
    alice.send("flag", tokens["b1"], note="Odd?")
    data = judy.load("disputes")
    assert [item["queue"] for item in data["items"]] == ["disputes", "flags"]
    assert data["sizes"]["disputes"] == 2
    marked = [("ADJ", "a2", "disputed"), ("VERB", "a2", "disputed")]
    assert options(data, disputed) == [*marked, ("NOUN", "a2", None)]
    about = judy.client.get(url("token-about", judy.project, disputed.pk) + "?precedents")
    assert "alice" not in about.text


def test_a_ruling_is_a_decision_and_can_be_undone(project, disputed, judy):
    ruling = judy.judge(disputed, ADJ, queue="disputes")
    assert (analysis(disputed)[0], state(disputed)) == (ADJ, ("ruled", True, False))
    assert project.decisions.latest("pk").how == "adjudicated"
    judy.undo(disputed, ruling, "unjudge", queue="disputes")
    assert (analysis(disputed)[0], state(disputed)) == (VERB, ("disputed", None, None))
    assert_tallies_match_a_recount(project)


def test_a_ruling_overwrites_no_later_decision(project, disputed, judy):
    disputed.refresh_from_db()
    Screen(project, member(project, "carol")).decide(disputed, NOUN)
    ruling = judy.judge(disputed, ADJ, queue="disputes")
    assert analysis(disputed)[0] == NOUN
    assert "ADJ JJ" in project.flags.get(open=True).note
    judy.undo(disputed, ruling, "unjudge", queue="disputes")
    assert not project.flags.filter(open=True).exists()


def test_an_opinion_cannot_be_taken_back_after_the_ruling(disputed, judy, bob):
    judy.judge(disputed, ADJ, queue="disputes")
    own = Judgement.objects.get(person=bob.user)
    assert bob.undo(disputed, own, "unjudge", queue="second").status_code == 400


@pytest.mark.parametrize(
    ("who", "role", "may"),
    [("carol", "corrector", False), ("bob", "adjudicator", False), ("bob", "manager", True)],
)
def test_who_may_rule(project, disputed, bob, who, role, may):
    person = bob if who == "bob" else Screen(project, member(project, who))
    person.user.memberships.update(role=role)
    assert (person.judge(disputed, ADJ, queue="disputes").status_code == 200) == may
    assert (analysis(disputed)[0] == ADJ) == may


def test_someone_who_cannot_tell_passes_the_word_on(tokens, every_decision, alice, bob, judy):
    alice.decide(tokens["a2"], VERB, "typed")
    bob.judge(tokens["a2"], None, note="Cut off?")
    assert "bob could not tell: Cut off?" in json.dumps(data := judy.load("disputes"))
    assert options(data, tokens["a2"])[-1] == ("VERB", "typed", None)
    assert judy.judge(tokens["a2"], None, queue="disputes").status_code == 400


@pytest.mark.parametrize("what", ["undo", "another's decision", "split"])
def test_a_question_lapses_with_its_decision(
    project, tokens, every_decision, alice, bob, judy, what
):
    sent = alice.decide(tokens["a2"])
    if what == "undo":
        alice.undo(tokens["a2"], sent)
    elif what == "split":
        alice.edit(tokens["a2"], "split_word", parts="a 2")
    else:
        judy.decide(tokens["a2"])
    assert (bob.forms("second"), bob.load()["sizes"]["second"]) == ([], 0)


def test_an_audit_changes_no_token_even_when_it_is_ruled_on(project, tokens, alice, judy):
    put_to_audit(project, [tokens["c1"]])
    assert options(alice.load("audit"), tokens["c1"]) == [("ADJ", "c1", None), ("NOUN", "c1", None)]
    alice.judge(tokens["c1"], NOUN, "other", queue="audit")
    judy.judge(tokens["c1"], NOUN, "other", queue="disputes")
    assert state(tokens["c1"]) == ("ruled", False, True)
    assert (analysis(tokens["c1"]), project.decisions.count()) == ((NOUN, "c1", "MACHINE"), 0)


def test_a_lone_candidate_gets_company_so_that_it_gives_nothing_away(project, tokens, alice):
    project.tokens.update(candidates=f"{tokens['c1'].tag_id}\tc1\t99")
    put_to_audit(project, [tokens["c1"]])
    assert len(options(alice.load("audit"), tokens["c1"])) == 2


def test_a_manager_audits_their_own_decisions_last_and_others_never(project, tokens, alice):
    alice.decide(tokens["a2"])
    put_to_audit(project, [tokens["a2"], tokens["c1"]])
    alice.judge(tokens["c1"], queue="audit")
    assert alice.forms("audit") == []
    alice.user.memberships.update(role="manager")
    assert alice.forms("audit") == ["a2"]


def test_a_sampled_word_cannot_be_split_during_the_audit(project, tokens, alice):
    put_to_audit(project, [tokens["c1"]])
    assert "audit" in alice.edit(tokens["c1"], "split_word", parts="c 1").json()["error"]
    assert text_of(project)[-1] == "c1"


def test_the_estimate_allows_for_the_slips_that_second_opinions_find(
    project, every_decision, alice
):
    add_tagged_text(project, [{f"w{i}": 0.01 for i in range(100)}])
    Project.objects.update(second_opinion_share=1)
    alice.batch(list(project.tokens.all()[:50]))
    before = outlook(project).accuracy_now
    project.questions.update(state="agreed", tag_wrong=False, lemma_wrong=False)
    first = project.questions.first().pk
    project.questions.filter(pk__lt=first + 5).update(state="ruled", tag_wrong=True)
    project.questions.filter(pk__lt=first + 2).update(state="disputed", tag_wrong=None)
    assert outlook(project).accuracy_now == pytest.approx(before - 0.04)


@pytest.mark.parametrize(("wrong", "asked"), [(0, 0), (1, 50), (25, 0)])
def test_a_target_makes_up_for_slips_as_far_as_review_helps(project, alice, bob, wrong, asked):
    doubts = [0.5] * 50 + [0.05] * 50 + [0.03] * 50 + [0.001] * 850
    add_tagged_text(project, [{f"w{i}": doubt for i, doubt in enumerate(doubts)}])
    Project.objects.update(second_opinion_share=1, rule="target", target=0.9938)
    alice.batch(list(project.tokens.order_by("pk")[:50]))
    project.questions.update(state="agreed", tag_wrong=False, lemma_wrong=False)
    project.questions.filter(pk__in=project.questions.all()[:wrong]).update(tag_wrong=True)
    view = outlook(Project.objects.get())
    assert view.to_review == asked
    assert (view.accuracy_after >= 0.9938) == (wrong < 25)


def test_a_ruling_that_was_taken_back_does_not_stand_in_the_way_of_the_next(
    project, disputed, judy
):
    judy.undo(disputed, judy.judge(disputed, NOUN, queue="disputes"), "unjudge", queue="disputes")
    Screen(project, judy.user).judge(disputed, ADJ, queue="disputes")
    assert (analysis(disputed)[0], project.flags.count()) == (ADJ, 0)


def test_a_ruling_without_a_lemma_keeps_the_decided_one(project, disputed, judy):
    ruling = {"question": disputed.questions.get().pk, "tag": tag(project, ADJ).pk}
    judy.send("judge", disputed, queue="disputes", **ruling)
    assert analysis(disputed) == (ADJ, "a2", "DECIDED")


def test_an_opinion_on_a_word_that_is_gone_cannot_be_asked_again(
    project, tokens, every_decision, alice, bob
):
    alice.decide(tokens["a2"])
    sent = bob.judge(tokens["a2"])
    alice.edit(tokens["a2"], "split_word", parts="a 2")
    bob.undo(tokens["a2"], sent, "unjudge", queue="second")
    assert bob.load()["sizes"]["second"] == 0


def test_a_blind_screen_decides_nothing(project, tokens, alice):
    put_to_audit(project, [tokens["c1"]])
    assert alice.decide(tokens["c1"], queue="audit").status_code == 400


def test_the_queue_sizes_do_not_tell_a_manager_whether_their_answer_differed(
    project, tokens, alice
):
    alice.user.memberships.update(role="manager")
    put_to_audit(project, [tokens["a1"], tokens["c1"]])
    sizes = [alice.judge(tokens[f], VERB, queue="audit").json()["sizes"] for f in ("a1", "c1")]
    assert [size["disputes"] for size in sizes] == [0, 2]


def test_nobody_audits_a_word_that_they_have_decided_at_any_time(project, tokens, alice, bob):
    alice.decide(tokens["a2"])
    bob.decide(tokens["a2"])
    put_to_audit(project, [tokens["a1"], tokens["a2"], tokens["c1"]])
    alice.decide(tokens["a1"])
    assert alice.forms("audit") == ["c1"]
    alice.user.memberships.update(role="manager")
    assert alice.forms("audit") == ["c1"]


@pytest.mark.parametrize("answered", [False, True])
def test_a_tag_that_is_split_afterwards_is_nobodys_slip(
    project, tokens, every_decision, alice, bob, judy, manager, answered
):
    heirs, token = ("VERB\tVBD\t", "VERB\tVBZ\t"), tokens["a2"]
    alice.decide(token, VERB)
    if answered:
        bob.judge(token, ADJ)
    Changes(manager, project).split(VERB, *heirs)
    person, queue = (judy, "disputes") if answered else (bob, "second")
    person.judge(token, heirs[0], queue=queue)
    assert state(token) == ("void", None, None)
    assert analysis(token)[0] == (heirs[0] if answered else VERB)


def test_tags_that_are_merged_afterwards_do_not_differ(
    project, disputed, judy, manager, monkeypatch
):
    monkeypatch.setattr("annotator.opinions.slips.ENOUGH", 1)
    Changes(manager, project).merge(VERB, NOUN)
    judy.judge(disputed, ADJ, queue="disputes")
    assert outlook(project).slips.rate == 1
    Changes(manager, project).merge(ADJ, NOUN)
    assert outlook(project).slips.rate == 0


def test_the_adjudicator_is_told_of_a_merge(project, disputed, judy, manager):
    Changes(manager, project).merge(VERB, ADJ)
    assert "merged since" in json.dumps(judy.load("disputes"))
