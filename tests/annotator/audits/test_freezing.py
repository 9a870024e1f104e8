"""Freezing a corpus and drawing its sample."""

import pytest

from annotator.audits import actions, freezing
from annotator.documents.actions import delete_documents
from annotator.jobs.actions import cancel_job
from annotator.jobs.models import Job
from annotator.jobs.running import Superseded, claim
from corpora.refusal import Refused
from taggers.sampling import draw
from tests.annotator import tag_changes
from tests.annotator.audits.looking import content, kept_files, sample_of, text
from tests.auditing import files_in, files_of, frozen, judged, released, statement_of, stored
from tests.building import (
    ADJ,
    NOUN,
    VERB,
    add_tagged_text,
    analysis,
    at_once,
    conllu,
    exported,
    store,
    tag,
    url,
    work,
)

GOLD = conllu("g1/g1/NOUN/NN g2/g2/VERB/VB")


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
    with pytest.raises(Refused, match="has not reached all words"):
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
