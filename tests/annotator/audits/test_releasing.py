"""The report on a judged sample, and the release."""

import hashlib
from importlib import import_module

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.test import Client
from lxml import html

from annotator.accounts.actions import issue_api_token
from annotator.audits import actions, releasing, status
from annotator.audits.models import Audit
from annotator.documents.actions import delete_documents
from annotator.jobs.actions import request_job
from annotator.jobs.models import Job
from corpora.refusal import Refused
from tests.annotator.audits.looking import content, kept_files, sample_of, text
from tests.auditing import files_in, files_of, frozen, judged, released, say, statement_of
from tests.building import (
    ADJ,
    NOUN,
    VERB,
    analysis,
    assert_tallies_match_a_recount,
    exported,
    url,
    work,
)
from tests.interrupting import interrupt


def test_there_is_no_figure_before_all_is_settled(project, audit, alice, manager, truth):
    close, report = (url(name, project, audit.number) for name in ("close-audit", "audit"))
    assert "Words to judge: 6" in text(manager.post(close, follow=True))
    say(audit, alice.user, truth)
    assert "Disagreements to rule on: 2" in text(manager.post(close, follow=True))
    assert manager.get(report, {"csv": "audit-sample"}).url == url("releases", project)
    assert status.status(project).running[1:] == (0, 2, 4)
    assert manager.get(url("download-release", project, audit.number)).status_code == 404
    with pytest.raises(Refused):
        actions.release(audit, "early")


def test_an_audit_frozen_before_its_copy_had_a_field_is_released(project, audit, manager):
    with audit.frozen_copy.open("rb") as file:
        default_storage.save("audits/old.frozen", file)
    project.audits.update(frozen_copy="", archive="audits/old")
    import_module("annotator.audits.migrations.0003_frozen_copy").name_frozen_copies(apps, None)
    audit.refresh_from_db()
    assert not audit.archive
    assert statement_of(released(judged(audit, manager.user)))
    assert not default_storage.exists("audits/old.frozen")


def test_the_report_has_rates_own_work_and_hot_spots(project, tokens, alice, manager, truth):
    alice.decide(tokens["a2"], NOUN)
    audit = frozen(project)
    say(audit, alice.user, lambda q: (q.tag_id, "slip") if q.token.form == "b1" else truth(q))
    say(audit, manager.user, truth, "disputed")
    report = manager.post(url("close-audit", project, audit.number), follow=True)
    page = report.context
    assert [(label, r.wrong, r.judged) for label, r in page["cards"]] == [
        ("Tag", 1, 6),
        ("Lemma", 1, 6),
        ("Tag or lemma", 2, 6),
    ]
    judging = page["audit"].figures["judging"]
    assert (judging["rulings"], judging["rulings_for_the_corpus"]) == (3, 1)
    assert (judging["judgements_of_own_work"], judging["rulings_on_own_work"]) == (1, 0)
    spots = {name: list(page[name].cells())[1:] for name in ("tags", "confusions", "forms")}
    assert spots == {
        "tags": [["NOUN NN", "6", "1"]],
        "confusions": [["NOUN NN → VERB VB", "1"]],
        "forms": [["a1", "1", "1"], ["c1", "1", "1"]],
    }
    for name in ("tags", "confusions", "forms", "documents"):
        button = html.fromstring(report.text).get_element_by_id(page[name].name).forms[0]
        manager.post(button.action, dict(button.form_values()))
    assert project.campaigns.count() == 4


def test_no_answer_changes_once_the_report_is_out(project, tokens, audit, alice):
    sent = alice.judge(tokens["a1"], NOUN, queue="audit")
    judged(audit, alice.user)
    assert alice.undo(tokens["a1"], sent, "unjudge", queue="audit").status_code == 400


def test_lemmas_that_nobody_judged_have_no_rate(project, audit, alice):
    judged(audit, alice.user, lambda question: (question.tag_id, ""))
    assert audit.rates["lemma"] is None
    assert b"Lemma wrong: not measured" in files_of(released(audit))["README.md"]


def test_a_format_without_lemmas_has_no_lemma_rate(project, tokens, alice, truth):
    audit = judged(frozen(project, format="word_tag"), alice.user, truth)
    assert (audit.rates["lemma"], audit.rates["either"].wrong) == (None, 1)


def test_the_archive_has_the_frozen_files_and_the_project_the_corrections(
    project, tokens, alice, manager, truth
):
    before, audit = exported(project), frozen(project)
    alice.decide(tokens["b1"], ADJ)
    judged(audit, manager.user, truth)
    assert analysis(tokens["a1"]) == (NOUN, "a1", "MACHINE")
    manager.post(url("audit", project, 1), {"name": "1.0 <b>", "description": "# *Ours*"})
    work(Job.Kind.RELEASE)
    response = manager.get(url("download-release", project, 1))
    data = response.getvalue()
    files, audit = files_in(data), Audit.objects.get()
    assert response.filename == "Test 1.0 _b_.zip"
    assert hashlib.sha256(data).hexdigest() == audit.checksum
    assert files["corpus/file.conllu"] == before
    assert files.pop("SHA256SUMS").decode().splitlines() == [
        f"{hashlib.sha256(content).hexdigest()}  {name}" for name, content in files.items()
    ]
    assert files["README.md"].decode().startswith("# Test: 1.0 \\<b\\>\n\n\\# \\*Ours\\*\n")
    assert not any(b"manager" in content or b"alice" in content for content in files.values())
    statement = statement_of(audit)
    assert (statement["words"]["unchecked"], statement["threshold"]["value"]) == (6, 0.1)
    assert [model["number"] for model in statement["models"]] == [1]
    assert statement["audit"]["rulings_on_own_work"] == 2

    assert analysis(tokens["a1"]) == (VERB, "a1", "DECIDED")
    assert analysis(tokens["c1"]) == (NOUN, "sea", "DECIDED")
    assert analysis(tokens["b1"]) == (ADJ, "b1", "DECIDED")
    assert [(flag.token, flag.open) for flag in project.flags.all()] == [(tokens["b1"], True)]
    assert_tallies_match_a_recount(project)
    assert kept_files(audit) == ["archive"]
    assert status.status(project) == (None, audit)


def test_a_decision_from_before_the_freeze_is_corrected(project, tokens, alice, bob, truth):
    alice.decide(tokens["a1"], ADJ)
    alice.decide(tokens["a2"], NOUN)
    released(judged(frozen(project), bob.user, truth))
    assert analysis(tokens["a1"]) == (VERB, "a1", "DECIDED")
    assert tokens["a2"].decisions.get().person == alice.user


def test_the_statement_has_the_agreement_and_what_is_checked_throughout(
    project, tokens, alice, bob
):
    project.second_opinion_share = 1
    project.save()
    for form, value in {"a1": VERB, "a2": ADJ}.items():
        alice.decide(tokens[form], value)
        bob.judge(tokens[form], value)
    audit = released(judged(frozen(project), bob.user))
    assert statement_of(audit)["agreement"]["tag"] == {"cases": 2, "observed": 1, "kappa": 1}
    assert b"- Tags: ADJ JJ; VERB VB\n- Words: a1; a2\n" in files_of(audit)["README.md"]


def test_a_release_that_is_killed_or_run_twice_comes_out_the_same(
    project, tokens, audit, alice, truth, monkeypatch
):
    def die():
        raise KeyboardInterrupt

    actions.release(judged(audit, alice.user, truth), "1.0")
    default_storage.save(f"{audit.frozen_copy}-left-by-a-killed-worker", ContentFile(b"x"))
    for steps in (1, 3):
        interrupt(monkeypatch, die, steps)
        with pytest.raises(KeyboardInterrupt):
            work(Job.Kind.RELEASE)
    first = content(audit, "archive")
    assert 0 < project.decisions.count() < 6
    monkeypatch.setattr(releasing, "TURN_SECONDS", 0)
    work(Job.Kind.RELEASE)
    request_job(project.pk, Job.Kind.RELEASE)
    work(Job.Kind.RELEASE)
    assert project.decisions.count() == 6
    assert content(audit, "archive") == first
    assert kept_files(audit) == ["archive"]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:60] + b"????" + data[64:]])
def test_a_damaged_frozen_copy_is_not_released(project, audit, alice, damage):
    damaged = ContentFile(damage(content(audit, "frozen_copy")))
    default_storage.delete(str(audit.frozen_copy))
    default_storage.save(str(audit.frozen_copy), damaged)
    assert released(judged(audit, alice.user)).stage == "releasing"
    assert "missing or damaged" in project.jobs.get(kind=Job.Kind.RELEASE).error
    assert not project.decisions.exists()


def test_a_release_outlasts_its_documents(project, audit, manager, truth):
    judged(audit, manager.user, truth)
    delete_documents(project, [project.documents.get().pk])
    work(Job.Kind.DELETE)
    assert not project.tokens.exists()
    assert len(sample_of(released(audit))) == 6
    page = manager.get(url("audit", project, audit.number))
    assert "Tag or lemma wrong: 33.3% (2 of 6)" in text(page)
    assert [row.selection for row in page.context["documents"].rows] == [None]


def test_an_abandoned_audit_keeps_its_judgements_and_leaves_no_file(
    project, tokens, audit, alice, manager
):
    alice.judge(tokens["a1"], VERB, queue="audit")
    alice.judge(tokens["a2"], NOUN, queue="audit")
    alice.judge(tokens["a3"], None, queue="audit", note="Archaic?")
    manager.post(url("abandon-audit", project, audit.number))
    work(Job.Kind.RELEASE)
    assert kept_files(audit) == []
    assert alice.forms("audit") == []
    assert [analysis(tokens[form])[2] for form in ("a1", "a2")] == ["MACHINE", "DECIDED"]
    notes = dict(project.flags.values_list("token__form", "note"))
    assert "VERB VB a1" in notes["a1"]
    assert "Archaic?" in notes["a3"]
    assert "3 of 6 words were judged" in text(manager.get(url("audit", project, audit.number)))


def test_every_earlier_sample_shows_in_the_statement(project, tokens, alice, truth):
    first = frozen(project)
    alice.judge(tokens["a1"], VERB, queue="audit")
    actions.abandon(first, "Too slow")
    work(Job.Kind.RELEASE)
    actions.abandon(judged(frozen(project), alice.user, truth))
    work(Job.Kind.RELEASE)
    released(judged(frozen(project), alice.user, truth), "1.0")
    last = judged(frozen(project), alice.user, truth)
    with pytest.raises(Refused, match=r"called 1\.0 already"):
        actions.release(last, "1.0")
    readme = files_of(released(last, "1.1"))["README.md"].decode()
    assert "abandoned (Too slow): 1 of 6 words judged, 1 of them wrong or disputed" in readme
    assert "abandoned (no reason given): tag or lemma wrong in 33.3% (2 of 6)" in readme
    assert "released as 1.0: tag or lemma wrong in 0.0% (0 of 6)" in readme
    assert len(set(project.audits.values_list("seed"))) == 4


def test_a_release_cannot_be_abandoned_or_released_again(project, audit, alice):
    released(judged(audit, alice.user))
    for act in (actions.abandon, actions.release):
        with pytest.raises(Refused, match="Released"):
            act(audit, "2.0")


def test_the_api_lists_and_downloads_releases(project, audit, manager):
    released(judged(audit, manager.user))
    api = Client(headers={"Authorization": f"Bearer {issue_api_token(manager.user, 'tests')}"})
    [row] = api.get(f"/api/projects/{project.pk}/releases").json()
    data = api.get(f"/api/projects/{project.pk}/releases/{row['number']}/archive").getvalue()
    assert hashlib.sha256(data).hexdigest() == row["checksum"]
    assert row["statement"] == statement_of(audit)
