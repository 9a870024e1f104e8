"""Freezing a corpus, judging its sample, and releasing it."""

import csv
import hashlib
import io

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.test import Client
from lxml import html

from annotator.accounts.actions import issue_api_token
from annotator.audits import actions, archives, freezing, releasing, status
from annotator.audits.models import Audit
from annotator.documents.actions import delete_documents
from annotator.jobs.actions import cancel_job, request_job
from annotator.jobs.models import Job
from annotator.jobs.running import Superseded, claim
from corpora.editing import Refused
from taggers.sampling import draw
from tests.annotator import tag_changes
from tests.auditing import files_in, files_of, frozen, judged, released, say, statement_of, stored
from tests.building import (
    ADJ,
    NOUN,
    VERB,
    add_tagged_text,
    analysis,
    assert_tallies_match_a_recount,
    at_once,
    conllu,
    exported,
    store,
    tag,
    url,
    work,
)
from tests.interrupting import interrupt

GOLD = conllu("g1/g1/NOUN/NN g2/g2/VERB/VB")


@pytest.fixture
def truth(project, tokens):
    """a1 is a verb, and c1 has another lemma."""
    wrong = {"a1": (tag(project, VERB).pk, "a1"), "c1": (tag(project, NOUN).pk, "sea")}
    return lambda question: wrong.get(question.token.form) or stored(question)


@pytest.fixture
def audit(project, tokens):
    return frozen(project)


def kept_files(audit):
    """The fields that point to each of its files."""
    audit.refresh_from_db(fields=["archive", "frozen_copy"])
    fields = {str(audit.archive): "archive", str(audit.frozen_copy): "frozen_copy"}
    names = archives.names_of(audit)
    assert set(fields) <= {"", *names}
    return [fields.get(name) for name in names]


def content(audit, field):
    audit.refresh_from_db(fields=[field])
    with getattr(audit, field).open("rb") as file:
        return file.read()


def text(response):
    return " ".join(response.content.decode().split())


def sample_of(audit):
    return list(
        csv.DictReader(io.StringIO(files_of(audit)["audit-sample.csv"].decode("utf-8-sig")))
    )


def test_the_page_tells_the_size_and_the_time_before_anything_starts(project, manager):
    page = url("releases", project)
    assert "no words to release" in text(manager.get(page))
    add_tagged_text(project, [{f"w{s}-{w}": 0.02 for w in range(20)} for s in range(20)])
    plans = [manager.post(page, {"margin": m}, headers={"HX-Request": "true"}) for m in (2, 5)]
    fine, coarse = (plan.context for plan in plans)
    assert 400 > fine["size"] > coarse["size"] > 20
    assert fine["time"] > coarse["time"]
    assert not project.audits.exists()
    manager.post(page, {"margin": 5})
    assert project.audits.get().size == coarse["size"]


@pytest.mark.parametrize("fields", [{"margin": 0}, {"margin": "nan"}, {"margin": 1, "format": "x"}])
def test_bad_wishes_start_nothing(project, tokens, manager, fields):
    assert manager.post(url("releases", project), fields).context["form"].errors
    assert not project.audits.exists()


def test_a_sample_has_a_limit(project, tokens, monkeypatch):
    monkeypatch.setattr("annotator.audits.planning.MOST_WORDS", 5)
    with pytest.raises(Refused, match="needs 6 words"):
        actions.start(project, 0.01)


def test_the_seed_gives_the_sample_again_from_the_released_files(project, alice):
    store(project, GOLD, "gold.conllu", gold=True)
    words = add_tagged_text(project, [{f"w{s}-{w}": 0.001 for w in range(9)} for s in range(9)])
    alice.edit(words["w0-0"], "split_word", parts="w 0-0")
    store(project, conllu("u1 u2 u3"), "untagged.conllu")
    noun = tag(project, NOUN).pk
    audit = frozen(project, 0.1, with_gold=True)
    files = files_of(released(judged(audit, alice.user, lambda question: (noun, "x"))))
    lines = b"".join(data for name, data in files.items() if name.startswith("corpus/"))
    forms = [line.split("\t")[1] for line in lines.decode().splitlines() if "\t" in line]
    statement = statement_of(audit)
    places = draw(len(forms), statement["audit"]["sample"], statement["audit"]["seed"])
    assert len(places) < len(forms) == statement["words"]["all"] == 87
    assert [(int(row["Number"]), row["Word"]) for row in sample_of(audit)] == [
        (place + 1, forms[place]) for place in places
    ]


@pytest.mark.parametrize("with_gold", [False, True])
def test_words_of_every_state_are_drawn(project, tokens, alice, with_gold):
    store(project, GOLD, "gold.conllu", gold=True)
    store(project, conllu("untagged"), "new.conllu")
    alice.decide(tokens["a2"], VERB)
    audit, noun = frozen(project, with_gold=with_gold), tag(project, NOUN).pk
    assert audit.questions.get(token=tokens["a2"]).decider == alice.user
    judged(audit, alice.user, lambda q: stored(q) if q.tag_id else (noun, "untagged"))
    found = {s: rates["tag"] for s, rates in audit.figures["error_rates"].items()}
    assert {state: (rate["wrong"], rate["judged"]) for state, rate in found.items()} == {
        "all": (1, 7 + 2 * with_gold),
        "unchecked": (1, 6),
        "decided": (0, 1),
    } | ({"gold": (0, 2)} if with_gold else {})
    assert ("corpus/gold.conllu" in files_of(released(audit))) == with_gold


def meanwhile(monkeypatch, action):
    """Once, on another connection, after a freeze has written its files."""
    write, left = freezing._write_files, [action]

    def write_and_act(*arguments):
        paths = write(*arguments)
        while left:
            at_once(left.pop())
        return paths

    monkeypatch.setattr(freezing, "_write_files", write_and_act)


@pytest.mark.django_db(transaction=True)
def test_files_counts_and_sample_are_of_one_moment(project, tokens, alice, monkeypatch):
    before = exported(project)
    meanwhile(monkeypatch, lambda: alice.decide(tokens["a1"], VERB))
    audit = frozen(project)
    assert analysis(tokens["a1"]) == (VERB, "a1", "DECIDED")
    assert files_in(content(audit, "frozen_copy")) == {"corpus/file.conllu": before}
    assert audit.facts["words"]["decided"] == 0
    assert {(q.tag.value, q.token_version, q.decider) for q in audit.questions.all()} == {
        (NOUN, 0, None)
    }


@pytest.mark.django_db(transaction=True)
def test_a_word_that_is_split_during_the_freeze_makes_it_start_again(
    project, tokens, alice, monkeypatch
):
    meanwhile(monkeypatch, lambda: alice.edit(tokens["a1"], "split_word", parts="a 1"))
    audit = frozen(project)
    assert audit.words == 7
    assert project.tokens.filter(questions__audit=audit).count() == audit.size
    assert kept_files(audit) == ["frozen_copy"]


@pytest.mark.django_db(transaction=True)
def test_of_two_workers_on_one_freeze_only_the_later_counts(project, tokens, monkeypatch):
    audit = actions.start(project, 0.01)
    first = claim(project.jobs.get(kind=Job.Kind.FREEZE))
    meanwhile(monkeypatch, lambda: freezing.freeze(claim(Job.objects.get(pk=first.job.pk))))
    with pytest.raises(Superseded):
        freezing.freeze(first)
    assert audit.questions.count() == audit.sample.count() == 6
    assert kept_files(audit) == ["frozen_copy"]


def test_inside_the_snapshot_the_heartbeat_carries_progress_and_cancellation(project, tokens):
    actions.start(project, 0.01)
    run = claim(project.jobs.get(kind=Job.Kind.FREEZE))
    run.note(0.5)
    run.beat()
    assert run.mine.get().progress == 0.5
    cancel_job(run.job)
    run.beat()
    with pytest.raises(Superseded):
        run.note(0.6)


def test_a_cancelled_freeze_can_be_run_again_or_abandoned(project, tokens, manager):
    audit = actions.start(project, 0.01)
    cancel_job(project.jobs.get(kind=Job.Kind.FREEZE))
    assert "Run again" in text(manager.get(url("releases", project)))
    manager.post(url("abandon-audit", project, audit.number))
    work(*actions.JOBS)
    page = text(manager.get(url("releases", project)))
    assert "Run again" not in page
    assert "Start an audit" in page
    assert statement_of(released(judged(frozen(project), manager.user)))["earlier_audits"] == []


def test_one_audit_at_a_time(project, audit):
    with pytest.raises(Refused, match="under way already"):
        actions.start(project, 0.01)


def test_no_audit_starts_while_a_merge_is_on_its_way(project, tokens, manager):
    tag_changes.begin(manager, project, "merge", ADJ, into=tag(project, VERB).pk)
    with pytest.raises(Refused, match="has not reached all tokens"):
        actions.start(project, 0.01)


def test_what_would_spoil_the_sample_is_refused(project, audit, manager):
    document = project.documents.get()
    asked = manager.get(url("delete-documents", project), {"documents": document.pk}, follow=True)
    assert "Nothing was deleted. An audit is under way" in text(asked)
    with pytest.raises(Refused):
        delete_documents(project, [document.pk])
    for kind, fields in {"merge": {"into": tag(project, VERB).pk}, "retire": {}}.items():
        shown = tag_changes.preview(manager, project, kind, NOUN, **fields)
        assert "An audit is under way" in tag_changes.refusal(shown)


def test_a_tag_that_is_renamed_meanwhile_keeps_its_frozen_name(project, audit, manager, truth):
    tag_changes.begin(manager, project, "rename", NOUN, UPOS="NOUN", XPOS="N")
    rows = sample_of(released(judged(audit, manager.user)))
    assert {(r["Tag"], r["Judged tag"], r["Tag wrong"]) for r in rows} == {
        ("NOUN NN", "NOUN NN", "no")
    }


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
