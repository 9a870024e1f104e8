import pytest

from annotator.checks.schedule import check_now
from tests.annotator.tag_changes import Changes
from tests.building import NOUN, VERB, add_tagged_text, url, work

SURE, UNSURE, DOUBTFUL = 0.005, 0.09, 0.3
FILLER = {f"w{i}": SURE for i in range(100)}


@pytest.fixture
def decide(project, alice):
    """Each case is a left neighbour, a word, its doubt, and what it is decided to be, if at all."""

    def decide(*cases):
        add_tagged_text(project, [FILLER, *({left: SURE, w: doubt} for left, w, doubt, _ in cases)])
        words = project.tokens.filter(form__in={case[1] for case in cases}).order_by("pk")
        for token, (*_, analysis) in zip(words, cases, strict=True):
            if analysis:
                alice.decide(token, *analysis)
        return proposed(project)

    return decide


def proposed(project):
    check_now(project)
    work("check")
    return list(project.proposed_entries.filter(accepted=None))


def found(project):
    work("check")
    findings = project.findings.filter(check_id="blacklist")
    return [finding.token.sentence.tokens.get(position=0).form for finding in findings]


def answer(manager, proposal, **button):
    manager.post(url("answer-proposal", proposal.project, proposal.pk), button)


TWICE = [("a", "run?", SURE, [VERB]), ("b", "Run?", SURE, [VERB]), ("c", "run?", SURE, None)]


def test_repeated_corrections_of_a_confident_tag_give_an_entry(project, decide, manager):
    (proposal,) = decide(*TWICE, ("d", "once", SURE, [VERB]), ("e", "once", SURE, None))
    assert (proposal.description, proposal.better) == ("“run?” as NOUN NN", "VERB VB")
    assert (proposal.corrected, proposal.confident, proposal.hits) == (2, 2, 1)
    assert proposed(project) == [proposal]
    for _ in range(2):
        answer(manager, proposal, accept="")
    assert (found(project), project.blacklist.count(), proposed(project)) == (["c"], 1, [])


def test_a_neighbour_sets_the_corrected_cases_apart(project, decide, manager):
    cases = [("to", "run", SURE, [VERB]), ("a", "run", SURE, [NOUN])] * 2
    (proposal,) = decide(*cases, ("To", "run", SURE, None), ("the", "run", SURE, None))
    assert (proposal.description, proposal.confirmed) == ("“run” as NOUN NN after “to”", 0)
    answer(manager, proposal, accept="")
    assert found(project) == ["To"]


def test_corrections_in_the_queue_speak_only_for_the_less_sure_cases(project, decide, manager):
    left = [("c", "Run", UNSURE, None), ("d", "RUN", SURE, None), ("e", "run", DOUBTFUL, None)]
    (proposal,) = decide(*[("a", "run", DOUBTFUL, [VERB])] * 2, *left)
    answer(manager, proposal, accept="")
    assert found(project) == ["c"]


def test_as_many_corrections_as_the_doubts_foretold_give_none(decide):
    cases = [("a", "run", DOUBTFUL, [value]) for value in [VERB] * 2 + [NOUN] * 5]
    assert decide(*cases, ("a", "Run", UNSURE, None)) == []


def test_a_lemma_can_be_at_fault(decide):
    cases = [("a", "mice", SURE, [NOUN, "mouse"])] * 2
    (proposal,) = decide(*cases, ("b", "mice", SURE, None), ("c", "Mice", SURE, None))
    assert (proposal.better, proposal.hits) == ("“mouse”", 1)


def test_what_the_blacklist_covers_is_not_proposed(project, decide):
    project.blacklist.create(form="run?", tag="NOUN")
    assert decide(*TWICE) == []


def test_one_that_is_turned_down_stays_so_when_its_tag_is_merged(project, decide, manager):
    answer(manager, *decide(*TWICE))
    assert proposed(project) == []
    Changes(manager, project).merge(NOUN, "ADJ\tJJ\t")
    assert (proposed(project), project.blacklist.count()) == ([], 0)
