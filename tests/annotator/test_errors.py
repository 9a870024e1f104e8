"""The evidence of where the tagger errs, and the plan that is made from it."""

import numpy as np
import pytest

from annotator.campaigns import forecast, sampling, work
from annotator.campaigns.evidence import Evidence, gather
from annotator.campaigns.planning import propose
from annotator.campaigns.selection import Text
from annotator.crossing.results import Guess, store
from tests.annotator.campaigning import add_gold, add_text, set_tags, start
from tests.annotator.tag_changes import Changes
from tests.building import ADJ, NOUN, VERB, tag, url


def rows(manager, project, table):
    return manager.get(url("errors", project), {"csv": table}).getvalue().decode().splitlines()[1:]


def check(screen, tokens, right):
    """In batches, with {form: tag} for those that are no nouns."""
    tokens = list(tokens)
    for value in {NOUN, *right.values()}:
        if own := [token for token in tokens if right.get(token.form, NOUN) == value]:
            assert screen.batch(own, value).status_code == 200


def test_a_sample_is_compared_with_what_the_machine_said_first(project, manager, alice):
    add_text(project, ["red dog", "red cat runs", "runs far"], {"runs": (VERB, 0.01)})
    alice.decide(project.tokens.filter(form="red").first(), ADJ)
    assert gather(Text(project)).source == "none"  # A reviewed word is no evidence.
    manager.post(url("draw-sample", project), {"words": 100, "unit": "sentences"})
    set_tags(project, {"red": (ADJ, 0.01), "runs": (VERB, 0.01)})  # The model has learned.
    check(alice, project.tokens.filter(state=0), {"red": ADJ, "runs": VERB})
    assert rows(manager, project, "tags") == [
        "NOUN NN,5,0.6,1,2,1,ADJ JJ (2)",
        "VERB VB,2,1,1,0,0,",
        "ADJ JJ,0,,0,0,0,",
    ]
    assert rows(manager, project, "words") == ["red,2,0,2,1,NOUN NN → ADJ JJ (2)"]
    assert rows(manager, project, "pairs")[0] == "red · NOUN NN,2,0,,2,1,ADJ JJ (2)"


def test_an_unfinished_sample_counts_in_whole_sentences_once_there_are_enough(
    project, alice, monkeypatch
):
    add_text(project, ["a b", "c d", "e f"])
    sampling.draw(project, 100)
    check(alice, project.tokens.filter(form__in="abc"), {})
    assert gather(Text(project)).source == "none"
    monkeypatch.setattr("annotator.campaigns.evidence.ENOUGH_WORDS", 2)
    assert len(gather(Text(project)).said) == 2


def test_a_split_since_the_draw_makes_no_errors(project, manager, alice):
    add_text(project, ["Rex runs"], {"runs": (VERB, 0.01)})
    sampling.draw(project, 100)
    Changes(manager, project).split(NOUN, "NOUN\tNP\t", keep="on")
    check(alice, project.tokens.all(), {"Rex": "NOUN\tNP\t", "runs": VERB})
    assert rows(manager, project, "tags") == ["VERB VB,1,1,1,0,,"]


@pytest.mark.parametrize("runs", [False, True])
def test_samples_are_whole_sentences_of_text_and_never_overlap(project, runs):
    add_text(project, [f"a{n} b c" for n in range(40)])
    add_gold(project)
    first = sampling.draw(project, 29, runs=runs)
    assert sampling.draw(project, 29) == first
    drawn = project.tokens.filter(pk__in=work.waiting(first).tolist())
    positions = sorted(set(drawn.values_list("sentence__position", flat=True)))
    assert (len(drawn), len(positions)) == (30, 10)
    assert (positions[-1] - positions[0] == 9) == runs
    project.campaigns.update(open=False)
    assert sampling.draw(project, 5000).sampled.count() == 90


def test_without_tagged_text_no_sample_is_drawn(project, manager):
    sent = {"words": 5000, "unit": "runs"}
    assert "No tagged text" in manager.post(url("draw-sample", project), sent, follow=True).text
    assert not project.campaigns.exists()


def test_cross_validated_gold_stands_in_and_word_classes_are_scored(project, manager, alice):
    add_text(project, ["dog"])
    add_gold(project, "cats/cat/NOUN/NNS/_ run/run/VERB/VB/_ home/home/NOUN/NN/_")
    alice.decide(project.tokens.get(form="dog"), ADJ)
    guess = [Guess(tag(project, NOUN).pk, "", 0.9)]
    store(project, dict.fromkeys(project.tokens.values_list("pk", flat=True), guess))
    page = manager.get(url("errors", project)).text
    assert "Evidence: cross-validation" in page
    assert "<strong>3</strong> words" in page
    assert rows(manager, project, "classes")[0] == "NOUN,3,0.666667,1,1,1,VERB (1)"


def test_the_plan_finds_sure_errors_and_counts_no_token_twice(project, manager, alice):
    tags = {"runs": (VERB, 0.3), "hop": (VERB, 0.3), "that": (NOUN, 0.001)}
    add_text(project, [f"that w{n} x y z u v runs hop" for n in range(30)], tags)
    sample = sampling.draw(project, 90)
    drawn = project.tokens.filter(pk__in=work.waiting(sample).tolist())
    check(alice, drawn, {"that": ADJ, "runs": VERB, "hop": ADJ})

    def plan(share):
        text = Text(project)
        return propose(text, gather(text), share)

    first, second = plan(1 / 3)[:2]
    assert {first.name, second.name} == {"All “that”", "All “hop”"}
    assert (first.tokens, second.share_of_tokens) == (20, pytest.approx(40 / 180))
    assert first.errors > 15
    assert sum(proposal.tokens for proposal in plan(1)) <= 180
    assert max(proposal.share_of_tokens for proposal in plan(0.2)) <= 0.2
    start(manager, project, word="that")
    assert [proposal.tokens for proposal in plan(0.25)] == [20]
    assert "that" not in plan(0.25)[0].name


def test_bad_luck_in_a_sample_is_not_taken_for_a_bad_word():
    """All 500 words are wrong one time in twenty, as their doubt says."""
    random = np.random.default_rng(0)
    words, wrong = random.integers(1, 501, 5000), random.random(5000) < 0.05
    ones = np.ones(5000, int)
    evidence = Evidence("sample", words, ones, ones + wrong, np.full(5000, 0.05))
    seen = np.bincount(words, wrong) / np.maximum(np.bincount(words), 1)
    worst = np.argsort(-seen)[:20]
    chances = forecast.chances(evidence, worst, ones[:20], np.full(20, 0.05))
    assert seen[worst].mean() > 0.2
    assert chances.mean() == pytest.approx(0.05, abs=0.02)
