"""Agreement between people, against values worked out by hand."""

import pytest

from annotator.opinions import agreement
from annotator.opinions.agreement import Case, Score
from corpora.models import Project, Tag
from tests.building import ADJ, NOUN, VERB, put_to_audit, tag


def from_matrix(matrix, people=(1, 2)):
    return [
        Case(*people, row, column, "", "")
        for row, counts in enumerate(matrix)
        for column, count in enumerate(counts)
        for _ in range(count)
    ]


@pytest.mark.parametrize(
    ("matrix", "expected"),
    [
        ([[20, 5], [10, 15]], (50, 0.7, 0.4)),  # By chance: .5 × .6 + .5 × .4
        ([[88, 14, 18], [10, 40, 10], [2, 6, 12]], (200, 0.7, (0.7 - 0.41) / 0.59)),
        ([[0, 3], [3, 0]], (6, 0, -1)),
        ([[4]], (4, 1, None)),
        ([], (0, None, None)),
    ],
)
def test_kappa(matrix, expected):
    assert agreement.overall(from_matrix(matrix)) == (pytest.approx(expected), (0, None, None))


def test_a_pair_is_the_same_whoever_came_first():
    cases = from_matrix([[20, 5], [0, 15]]) + from_matrix([[0, 10]], people=(2, 1))
    pairs = agreement.by_pair(cases + from_matrix([[1]], people=(3, 1)))
    assert (pairs[1, 2].tag, pairs[1, 3].tag) == (pytest.approx((50, 0.7, 0.4)), (1, 1, None))


def test_a_tag_is_measured_against_the_rest():
    found = agreement.by_tag(from_matrix([[20, 2, 3], [10, 5, 5], [0, 5, 0]]))[0]
    assert found.tag == pytest.approx((35, 20 / 35, 0.4))
    assert found.confused_with == {1: 12, 2: 3}


def test_what_counts_as_a_case(project, tokens, alice, bob):
    Project.objects.update(second_opinion_share=1)
    sent = {form: alice.decide(token, VERB) for form, token in tokens.items() if form != "c1"}
    alice.decide(tokens["a1"], VERB, lemma="")
    bob.judge(tokens["a1"], VERB)
    bob.judge(tokens["a2"], ADJ, "other")
    bob.judge(tokens["a3"], None, note="Cannot tell")
    bob.judge(tokens["b1"], VERB)
    alice.undo(tokens["b1"], sent["b1"])
    put_to_audit(project, [tokens["c1"]])
    bob.judge(tokens["c1"], NOUN, queue="audit")
    assert agreement.overall(agreement.cases_of(project)) == (Score(2, 0.5, 0), Score(1, 0, 0))

    Tag.objects.filter(value=ADJ).update(status="replaced", successor=tag(project, VERB))
    assert agreement.overall(agreement.cases_of(project)).tag == Score(2, 1, None)
    assert agreement.on_tags(project) == Score(2, 1, None)
