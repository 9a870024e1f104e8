"""What every check must do. A new one needs an example here."""

from dataclasses import replace

import pytest

from annotator.checks import known
from annotator.checks.base import Scan
from annotator.checks.blacklist import Blacklisted
from annotator.checks.consistency import Inconsistent
from annotator.checks.disputed import Disputed
from annotator.checks.models import Finding
from annotator.checks.schedule import check_now
from annotator.reports.complaints import Reported
from annotator.reports.relations import Improbable
from annotator.rules.checks import ClosedClasses, Numerals
from corpora import storing
from corpora.models import Token
from corpora.search import columns
from tests.annotator import test_blacklist, test_consistency, test_reports, test_word_classes
from tests.building import url, work

# Each is given an empty project, and returns the ids of tokens that its check must object to.
EXAMPLES = {
    Blacklisted: test_blacklist.example,
    ClosedClasses: test_word_classes.example,
    Numerals: test_word_classes.numeral_example,
    Inconsistent: test_consistency.example,
    Disputed: test_consistency.disputed_example,
    Reported: test_reports.example,
    Improbable: test_reports.relations_example,
}
# Findings are stored under these, so changing one would bring back what people have dismissed.
IDS = {
    "Inconsistent": "consistency",
    "Disputed": "disputed",
    "Reported": "reports",
    "Improbable": "relations",
    "Blacklisted": "blacklist",
    "ClosedClasses": "closed-classes",
    "Numerals": "numerals",
}

every_check = pytest.mark.parametrize("check", known.CHECKS, ids=lambda check: check.id)


@pytest.fixture
def run(project, check, monkeypatch):
    """Runs this check alone, and gives its open findings."""
    monkeypatch.setattr(known, "CHECKS", [check])

    def run():
        check_now(project)
        work("check")
        assert project.check_statuses.get().error == ""
        return list(project.findings.filter(state=Finding.State.OPEN).order_by("pk"))

    return run


def test_ids_are_stable_and_distinct():
    assert {type(check).__name__: check.id for check in known.CHECKS} == IDS
    assert len(set(IDS.values())) == len(known.CHECKS)


@every_check
def test_it_describes_itself_and_is_silent_on_an_empty_project(project, check):
    assert len(check.id) <= Finding._meta.get_field("check_id").max_length
    assert check.label
    assert check.about.endswith(".")
    assert check.page is None or url(check.page, project)
    assert list(check.objections(Scan(project))) == []


@every_check
def test_it_finds_the_same_block_by_block_and_takes_no_whole_column(project, check, monkeypatch):
    monkeypatch.setattr(storing, "CHUNK_WORDS", 1)
    EXAMPLES[type(check)](project)
    at_once, scan = list(check.objections(Scan(project))), Scan(project)
    monkeypatch.setattr(columns, "BLOCK_SLOTS", 1)
    scan.copy = replace(scan.copy)
    del scan.column
    assert list(check.objections(scan)) == at_once != []


@every_check
def test_it_finds_its_example_each_time_and_changes_no_token(project, check, run):
    wanted = set(EXAMPLES[type(check)](project))
    before, found = list(Token.everything.values()), run()
    assert wanted
    assert wanted <= {finding.token_id for finding in found}
    for finding in found:
        assert finding.message
        assert (finding.tag_id, finding.lemma) == (finding.token.tag_id, finding.token.lemma)
        assert (finding.offer_tag_id, finding.offer_lemma) != (finding.tag_id, finding.lemma)
    assert [(f.pk, f.key) for f in run()] == [(f.pk, f.key) for f in found]
    assert list(Token.everything.values()) == before


@every_check
def test_a_dismissed_finding_stays_dismissed_until_that_is_undone(project, check, run, request):
    EXAMPLES[type(check)](project)
    screen, token = request.getfixturevalue("bob"), run()[0].token
    seen = list(token.findings.values_list("pk", flat=True))
    dismissal = screen.decide(
        token, token.tag.value, token.lemma, seen_findings=",".join(map(str, seen))
    )
    assert token.pk not in {finding.token_id for finding in run()}
    assert {finding.state for finding in token.findings.all()} == {Finding.State.DISMISSED}
    screen.undo(token, dismissal)
    assert set(seen) <= {finding.pk for finding in run()}
