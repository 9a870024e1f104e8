import pytest
from django.core.files.base import ContentFile

from annotator.documents.actions import upload_all, upload_file
from annotator.jobs.actions import cancel_job, release_jobs
from annotator.jobs.models import Job
from corpora import candidates, ledger, storing, tagset
from corpora.duplicates import Duplicate
from corpora.models import Tag, Token, Upload
from tests.building import (
    NOUN,
    VERB,
    assert_tallies_match_a_recount,
    conllu,
    exported,
    store,
    tag,
    upload,
    url,
    work,
)
from tests.interrupting import interrupt
from tests.support import SHARED, needs_shared

GOLD = conllu("cats/cat/NOUN/NNS sleep/sleep/VERB/VBP")
LONG = conllu("a/a/DET b/b/NOUN c/c/VERB d/d/ADV") * 700


@needs_shared
@pytest.mark.parametrize(
    "path", sorted(SHARED.rglob("*.conllu")), ids=lambda p: f"{p.parent.name}/{p.name}"
)
def test_every_shared_file_comes_back_byte_for_byte(project, path):
    assert store(project, path.read_bytes(), path.name, gold=True).state == Upload.State.READY
    assert exported(project) == path.read_bytes()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_file_comes_back_in_its_own_encoding(project, encoding):
    text = (
        "\ufeff" * (encoding == "utf-16-be")
        + "# text = één café\n"
        + conllu("één/één/NUM café/café/NOUN")
    )
    data = text.replace("\n", "\r\n").encode(encoding)
    store(project, data, gold=True)
    assert list(project.tokens.order_by("pk").values_list("form", flat=True)) == ["één", "café"]
    assert exported(project) == data


def test_a_lemma_that_the_files_encoding_lacks_makes_it_utf8(project, alice):
    store(project, GOLD, gold=True)
    alice.decide(project.tokens.get(form="sleep"), VERB, "спать")
    assert exported(project).decode() == conllu("cats/cat/NOUN/NNS sleep/спать/VERB/VB")


def test_gold_gives_the_tagset_and_asks_for_a_model(project):
    store(project, GOLD, gold=True)
    assert [tag.label for tag in tagset.assignable(project)] == ["NOUN NNS", "VERB VBP"]
    assert project.jobs.filter(kind=Job.Kind.TRAIN, state=Job.State.QUEUED).exists()


@pytest.mark.parametrize(
    ("word", "error"),
    [
        ("a/a/DET", ""),
        ("a/a/DET/DT/Definite=Ind", ""),
        (
            "a/a/DET/_/Definite=Ind",
            "it fills UPOS and FEATS, but the tags so far fill UPOS and XPOS",
        ),
        ("a", "no word has a tag or a lemma"),
    ],
)
def test_more_gold_must_be_annotated_and_leave_whole_tags_possible(project, word, error):
    store(project, GOLD, gold=True)
    stored = store(project, conllu(word), gold=True)
    assert (stored.state == Upload.State.READY) == (not error)
    assert error in stored.jobs.get(kind=Job.Kind.IMPORT).error


def test_annotation_in_a_file_to_be_tagged_is_not_taken_as_checked(project):
    store(project, GOLD)
    assert set(project.tokens.values_list("state", "tag", "lemma")) == {
        (Token.State.MACHINE, None, "")
    }
    assert exported(project).decode() == GOLD


def test_newdoc_starts_a_document(project):
    store(project, f"{GOLD}# newdoc id = second\n{LONG}", "two.conllu", gold=True)
    documents = project.documents.order_by("pk")
    assert [(d.name, d.tally.gold) for d in documents] == [("two.conllu", 2), ("second", 2800)]
    assert_tallies_match_a_recount(project)


def test_text_is_split_as_the_gold_data_is(project):
    store(project, conllu("I/I/PRON do/do/AUX n't/not/PART"), gold=True)
    store(project, "They don't.", "a.txt")
    forms = (
        project.tokens.filter(state=Token.State.MACHINE)
        .order_by("pk")
        .values_list("form", flat=True)
    )
    assert list(forms) == ["They", "do", "n't", "."]


def test_multiword_tokens_are_learned_stored_and_exported_without_a_model(project):
    blank = "\t_" * 8
    gold = conllu("de/de/ADP el/el/DET mar/mar/NOUN")
    store(project, f"1-2\tdel{blank}\n{gold}", gold=True)
    text = store(project, "Del sur (del) mar", "a.txt")
    assert project.model is None
    words = project.tokens.filter(sentence__document__upload=text).order_by("pk")
    assert "".join(w.form + " " * w.space_after for w in words) == "De el sur (de el) mar "
    lines = exported(project).decode().split("# text = ")[1].splitlines()
    assert lines[0] == "Del sur (del) mar"
    assert [(row[0], row[1], row[9]) for line in lines[1:-1] if (row := line.split("\t"))] == [
        *[("1-2", "Del", "_"), ("1", "De", "_"), ("2", "el", "_"), ("3", "sur", "_")],
        *[("4", "(", "SpaceAfter=No"), ("5-6", "del", "SpaceAfter=No")],
        *[("5", "de", "_"), ("6", "el", "_"), ("7", ")", "_"), ("8", "mar", "_")],
    ]


def assert_nothing_imported(project):
    assert not project.documents.exists()
    assert not project.tokens.exists()
    assert not tagset.assignable(project)
    assert ledger.totals(project.pk).words == 0
    assert exported(project) == b""


def test_a_bad_last_line_imports_nothing_and_is_reported(project, manager):
    store(project, LONG + "1\tbroken\n", "<b>bad.conllu", gold=True)
    assert_nothing_imported(project)
    page = manager.get(url("documents", project)).text
    assert "&lt;b&gt;bad.conllu, line 3501: expected 10 columns, found 2" in page


def test_a_cancelled_import_leaves_nothing(project, monkeypatch):
    def cancel():
        assert project.tokens.count() == storing.CHUNK_WORDS
        assert ledger.totals(project.pk).words == 0
        cancel_job(project.jobs.get())

    interrupt(monkeypatch, cancel, after=2)
    assert store(project, LONG, gold=True).state == Upload.State.DISCARDED
    assert_nothing_imported(project)


def test_an_import_killed_halfway_is_done_once_by_the_next_worker(project, monkeypatch):
    def die():
        raise SystemExit

    upload(project, LONG, gold=True)
    interrupt(monkeypatch, die, after=2)
    with pytest.raises(SystemExit):
        work()
    release_jobs(project.jobs.get().worker, crashed=True)
    work(Job.Kind.IMPORT)
    assert project.tokens.count() == 2800
    assert exported(project).decode() == LONG
    assert_tallies_match_a_recount(project)


def test_the_same_bytes_are_refused_at_once_and_the_same_words_by_the_job(project):
    upload(project, GOLD, "first.conllu")
    with pytest.raises(Duplicate, match="the same file is there already as first"):
        upload(project, GOLD)
    assert upload_all(project, "a", ContentFile(GOLD.encode()), gold=False).duplicates
    again = store(project, "cats\nsleep".encode("utf-16"), "a.txt")
    assert "the same text is there already" in again.jobs.get(kind=Job.Kind.IMPORT).error
    upload_file(project, "b", ContentFile(GOLD.encode()), gold=False, allow_duplicate=True)
    work(Job.Kind.IMPORT)
    assert [d.name for d in project.documents.order_by("pk")] == ["first.conllu", "b"]


def test_an_import_follows_renames_and_revives_no_tag(project, manager):
    project.tags.create(value="NOUN\tNNS\t", status="replaced", successor=tag(project, NOUN))
    project.tags.create(value="VERB\tVBP\t", status="retired")
    before = set(project.tags.values_list("value", "status"))
    store(project, GOLD, gold=True)
    assert set(project.tags.values_list("value", "status")) == before
    assert project.tokens.get(form="cats").tag.value == NOUN
    assert project.flags.get().note == "The tag VERB VBP is retired. Choose another."


def test_a_tag_merged_during_the_import_is_followed(project, monkeypatch):
    old, new = tag(project, "DET\t\t"), tag(project, "PRON\t\t")
    replaced = {"status": Tag.Status.REPLACED, "successor": new}
    interrupt(monkeypatch, lambda: project.tags.filter(pk=old.pk).update(**replaced))
    store(project, LONG, gold=True)
    assert project.tokens.filter(tag=new).count() == 700
    assert_tallies_match_a_recount(project)


def test_gold_with_nothing_to_learn_asks_for_no_model(project):
    store(project, conllu("cats/cat"), gold=True)
    assert not project.jobs.filter(kind=Job.Kind.TRAIN).exists()


def store_output(project, text, name):
    upload_file(project, name, ContentFile(text.encode()), gold=False, keeps_tags=True)
    work(Job.Kind.IMPORT)
    assert_tallies_match_a_recount(project)
    assert not project.jobs.filter(kind=Job.Kind.TRAIN).exists()
    assert exported(project).decode() == text
    tokens = list(project.tokens.order_by("pk"))
    assert {token.state for token in tokens} == {Token.State.MACHINE}
    return tokens


def offered(token):
    analyses = candidates.unpack(token.candidates)
    return [(Tag.objects.get(pk=a.tag_id).label, a.lemma, a.percent) for a in analyses]


def test_another_taggers_scores_become_doubts(project):
    text = "The\tDT the 1.000000\nrun\tNN run 0.700000\tVV run 0.200000\n.\tSENT . 1.000000\n"
    the, run, _ = store_output(project, text, "tagged.txt")
    assert (the.doubt, run.doubt, run.tag_doubt, run.rival) == (1, 3000, 3000, 2000)
    assert offered(run) == [("NN", "run", 70), ("VV", "run", 20)]
    assert [tag.label for tag in tagset.assignable(project)] == ["DT", "NN", "SENT", "VV"]


def test_output_without_scores_gets_none(project):
    cats, _ = store_output(project, GOLD, "a.conllu")
    assert (cats.tag.label, cats.lemma, cats.doubt) == ("NOUN NNS", "cat", 0)
    assert offered(cats) == [("NOUN NNS", "cat", None)]


def test_output_is_matched_to_fuller_tags_by_their_parts_and_comes_back_unchanged(project):
    full = tag(project, "NOUN\tN|soort|mv|basis\tNumber=Plur")
    [token] = store_output(project, conllu("katten/kat/_/N(soort,mv,basis)"), "a.conllu")
    assert (token.tag, project.tags.count()) == (full, 1)


@needs_shared
def test_frogs_output_is_stored_with_its_confidence(project):
    text = (SHARED / "formats/frog/all-modules.tsv").read_text()
    tokens = store_output(project, text, "frog.tsv")
    confidence = float(text.split("\t")[5])
    assert tokens[0].doubt == max(1, round(10_000 * (1 - confidence)))
    assert ledger.totals(project.pk).unchecked == len(tokens)
