"""Complaints from downstream tools, and the check on dependency relations."""

import unicodedata

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.checks.base import Scan
from annotator.documents.actions import delete_documents
from annotator.jobs.models import Job
from annotator.reports import actions, outlines, reading
from annotator.reports.complaints import Reported
from annotator.reports.models import Complaint
from annotator.reports.reading import Said
from annotator.reports.relations import Improbable
from corpora import candidates
from corpora.formats.tables import xlsx_bytes
from tests.annotator.test_api import Program
from tests.building import VERB, conllu, exported, member, store, tag, url, work

HEADER = "sent_id,word_id,form,message\n"


def with_ids(**sentences):
    return "".join(f"# sent_id = {name}\n{conllu(words)}" for name, words in sentences.items())


def word(project, form, which=0):
    return project.tokens.filter(form=form).order_by("pk")[which]


@pytest.fixture
def text(project):
    first, second = "we/we/PRON/PRP saw/saw/NOUN/NN café/café/NOUN/NN", "we go/go/VERB/VB home now"
    store(project, "# newdoc id = day\n" + with_ids(s1=first, s2=second), "a.conllu", gold=True)


@pytest.fixture
def send(project, manager):
    def send(content, name="chunker.csv"):
        file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
        return manager.post(url("reports", project), {"file": file}, follow=True)

    return send


def places(response):
    """For each complaint its token's id, or else why it has none."""
    complaints = response.context["row"].report.complaints.order_by("pk")
    return [complaint.token_id or complaint.problem for complaint in complaints]


def findings(project):
    work(Job.Kind.CHECK)
    return project.findings.filter(check_id=Reported.id).order_by("token")


def example(project):
    store(project, with_ids(s1="we/we/PRON saw/saw/NOUN"), gold=True)
    said = Said(1, "No verb", sent_id="s1", word="2")
    actions.receive(project, member(project, "tool", "manager"), "Chunker", [said])
    return [word(project, "saw").pk]


def test_a_complaint_becomes_a_finding_and_its_report_gets_a_hit_rate(project, text, send, alice):
    page = send("sent_id,word_id,message,suggestion\ns1,2,<b>No verb,VERB\ns2,2,Odd,\ns9,1,Lost,\n")
    assert "There is no sentence “s9”." in page.text
    assert "<b>No" not in page.text
    saw, go = findings(project)
    assert saw.message == "chunker.csv: <b>No verb (suggests VERB)"
    assert (saw.token.form, saw.offer_tag.value, saw.offer_lemma) == ("saw", VERB, "saw")
    alice.decide(saw.token, VERB, seen_findings=saw.pk)
    alice.decide(go.token, VERB, seen_findings=go.pk)
    send("sent_id,word_id,message\ns2,2,Odd\n", "again.csv")
    assert [finding.state for finding in findings(project)] == ["fixed", "dismissed"]
    table = page.client.get(url("reports", project), {"csv": "reports"})
    assert b"".join(table).decode().splitlines()[2].startswith("chunker.csv,2,1,0,1,1,0.5,")
    lost = page.client.get(page.request["PATH_INFO"], {"csv": "unplaced"})
    assert b"".join(lost).decode().splitlines()[1].startswith("4,There is no sentence")


def test_a_suggested_tag_is_offered_with_its_own_lemma(project, text, send):
    store(project, conllu("saw/see/VERB/VB"), "b.conllu", gold=True)
    project.tokens.filter(form="home").update(
        candidates=candidates.pack([(tag(project, VERB).pk, "to home", 9)])
    )
    send("sent_id,word_id,message,suggestion\ns1,2,Odd,VERB\ns2,3,Odd,VERB\n")
    assert [finding.offer_lemma for finding in findings(project)] == ["see", "to home"]


@pytest.mark.parametrize(
    "content",
    [
        "Chunker’s report\n\nSent ID;Word ID;Form;Message\ns1;3;café;Odd\n".encode("cp1252"),
        unicodedata.normalize("NFD", "sentence\ttoken_id\tword\terror\ns1\t3.0\tcafé\tOdd\n"),
        "id,document,sentence,word,message\n7,day,1,3,Odd\n",
        "file,sentence,position,message\na.conllu,1,3,Odd\n",
        xlsx_bytes([["sent_id", "id", "complaint"], ["s1", "3", "Odd"]]),
        "token id,form,message\n{},café,Odd\n",
    ],
    ids=range(6),
)
def test_tables_as_tools_and_spreadsheets_write_them(project, text, send, content):
    pk = word(project, "café").pk
    assert places(send(content.format(pk) if isinstance(content, str) else content)) == [pk]


def test_what_does_not_fit_is_named_and_lands_on_no_word(project, text, send):
    rows = ["s1,2,café,Odd", "s1,4,,Odd", "s1,1-2,,Odd", "s1,2,saw,", ",2,,Odd"]
    causes = ["Word 2 is “saw”, not “café”", "no word 4", "“1-2”", "no message", "neither"]
    for cause, problem in zip(causes, places(send(HEADER + "\n".join(rows))), strict=True):
        assert cause in problem
    saw = word(project, "saw").pk
    rows = f"token,form,message\n{saw},we,Odd\n0,,Odd\n"
    assert places(send(rows)) == [
        f"Token {saw} is “saw”, not “we”.",
        "The project has no token 0, or it was split or joined.",
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("s1,2,Odd\n", "no row is a header"),
        (HEADER, "it has no complaints"),
        (HEADER + "s1,2,,Odd\ns1,0,,Odd\n", "line 3: words and sentences are counted from 1"),
        (HEADER + "s1,2,,Odd, very\n", "line 2: it has more cells than the header"),
        (HEADER + "s1,2,,Odd\n" * 4, "more than 3 complaints"),
        (conllu("we go"), "write Complaint= and a message in MISC"),
        (conllu("we go/Complaint=Odd"), "line 2: Complaint= belongs in"),
    ],
)
def test_a_bad_file_is_refused_whole(project, text, send, monkeypatch, content, cause):
    monkeypatch.setattr(reading, "MOST_COMPLAINTS", 3)
    assert cause in send(content).context["error"]
    assert not project.reports.exists()


def test_ids_are_those_of_a_joined_export_and_must_name_one_word(project, text, send):
    store(project, with_ids(s1="they saw us"), "b.conllu")
    store(project, "Rain fell. Snow fell too.", "c.txt")
    assert {"# sent_id = b-s1", "# sent_id = c-2"} <= set(exported(project).decode().splitlines())
    rows = ["b-s1,2,,Odd", "s1,1,they,Odd", "c-2,3,,Odd", "s1,2,saw,Odd"]
    *placed, problem = places(send(HEADER + "\n".join(rows)))
    assert placed == [word(project, *w).pk for w in [("saw", 1), ("they",), ("too",)]]
    assert "several words" in problem
    assert places(send("document,sent_id,id,message\nday,s1,2,Odd")) == [word(project, "saw").pk]


def test_a_sentence_number_needs_one_document_to_count_in(project, text, send):
    store(project, "# newdoc id = day\n" + conllu("they saw us"), "b.conllu")
    found = places(send("document,sentence,word,message\nb,1,1,x\nday,1,1,x\n,1,1,x\nc,1,1,x"))
    assert found[0] == word(project, "they").pk
    for cause, problem in zip(["several", "needs its", "No document"], found[1:], strict=True):
        assert cause in problem


def test_after_a_split_the_form_tells_old_numbers_from_new(project, text, send, alice):
    alice.edit(word(project, "go"), "split_word", parts="g o")
    alice.edit(word(project, "now"), "split_sentence")
    rows = ["s2,3,home,Old", "s2,4,home,New", "s2-2,1,now,New", "s2,3,,Which", "s1,2,,Odd"]
    home, now, saw = (word(project, form).pk for form in ("home", "now", "saw"))
    found = places(send(HEADER + "\n".join(rows)))
    assert "Give the form" in found.pop(3)
    assert found == [home, home, now, saw]


def test_sentence_numbers_from_before_a_split_land_nowhere(project, send, alice):
    store(project, "One. Two. The rain fell The snow fell. The sun shone. A wind blew.", "c.txt")
    alice.edit(word(project, "The", 1), "split_sentence")
    early, by_chance, shifted = "c-1,1,,Odd\n", "c-4,1,The,Odd\n", "c-5,1,A,Odd\n"
    found = places(send(HEADER + early + by_chance + shifted))
    assert found[0] == word(project, "One").pk
    assert "other numbers now" in found[1]
    assert "not “A”" in found[2]
    assert places(send(HEADER + "c-5,2,sun,Odd")) == [word(project, "sun").pk]


def test_returned_conllu_is_placed_by_its_words_and_repeats_by_their_ids(project, text, send):
    store(project, with_ids(t1="yes", t2="yes"), "b.conllu")
    mark = "/_/_/_/_/_/_/_/SpaceAfter=No|Complaint=Odd|Suggestion=VERB"
    parsed = with_ids(s2=f"we saw{mark} café", t2=f"yes{mark}", t9=f"yes{mark}", s1=f"we{mark}")
    page = send(parsed, "parsed.txt")
    assert places(page)[:2] == [word(project, "saw").pk, word(project, "yes", 1).pk]
    assert [(c.line, c.problem[:16]) for c in page.context["unplaced"].rows] == [
        (10, "Several sentence"),
        (13, "No sentence has "),
    ]


def test_a_complaint_lapses_with_its_analysis_or_if_it_was_mended_already(
    project, text, send, alice
):
    send("sent_id,id,message,suggestion\ns1,1,Odd,\ns1,2,Odd,\ns2,2,Mended,VERB VB")
    alice.decide(word(project, "we"), VERB)
    assert [finding.token.form for finding in findings(project)] == ["saw"]


def test_withdrawing_takes_only_the_open_findings_of_that_report(project, text, send, manager):
    first = send(HEADER + "s1,1,,Odd\ns1,2,,Odd").context["row"].report
    send(HEADER + "s1,2,,Odd", "parser.csv")
    assert len(findings(project)) == 2
    manager.post(url("withdraw-report", project, first.pk))
    assert project.findings.filter(check_id=Reported.id).get().token.form == "saw"
    assert findings(project).get().message == "parser.csv: Odd"
    delete_documents(project, list(project.documents.values_list("pk", flat=True)))
    work(Job.Kind.DELETE, Job.Kind.DISCARD)
    assert not Complaint.objects.exists()


def test_the_api_names_what_it_cannot_place_and_is_safe_to_retry(project, text, manager, alice):
    api, saw = Program(project, manager.user), word(project, "saw")
    complaints = [{"token": saw.pk, "message": "Odd\0"}, {"sent_id": 7, "word": 1, "message": "x"}]
    sent = api.post("/reports", name="Parser", complaints=complaints)
    assert (sent.status_code, sent.json()["placed"]) == (201, 1)
    assert sent.json()["problems"] == [{"line": 2, "problem": "There is no sentence “7”."}]
    alice.decide(findings(project).get().token, VERB)
    again = api.post("/reports", name="Parser", complaints=complaints)
    assert (again.status_code, again.json()["id"]) == (200, sent.json()["id"])
    assert [report["hit_rate"] for report in api.get("/reports").json()["items"]] == [1]
    misspelt = api.post("/reports", name="x", complaints=[complaints[0] | {"from": "we"}])
    assert misspelt.status_code == 422
    file = SimpleUploadedFile("r.csv", f"{HEADER}s1,1,,Odd".encode())
    assert api.client.post(f"{api.base}/reports/file", {"file": file}).json()["placed"] == 1
    assert api.client.delete(f"{api.base}/reports/{sent.json()['id']}").status_code == 204
    assert api.get(f"/reports/{sent.json()['id']}").status_code == 404


def parsed(*sentences):
    """Sentences of a subject and a root, each given as form/lemma/UPOS."""
    return conllu(*(f"{subject}/_/_/2/nsubj {root}/_/_/0/root" for subject, root in sentences))


def relations_example(project):
    usual = [("we/we/PRON", "run/run/VERB")] * 120 + [("that/that/PRON", "run/run/VERB")]
    odd = [("that/that/VERB", "run/run/VERB"), ("oh/oh/INTJ", "run/run/VERB")]
    store(project, parsed(*usual, *odd), gold=True)
    return [word(project, "that", 1).pk]


def test_a_class_that_is_rare_for_its_relation_is_offered_the_words_usual_one(
    project, alice, monkeypatch
):
    [odd] = relations_example(project)
    [objection] = Improbable().objections(Scan(project))
    assert (objection.token_id, objection.offer) == (odd, (tag(project, "PRON\t\t").pk, "that"))
    assert (
        objection.message == "Its relation is nsubj. Of 123 such words, 1 is VERB and 121 are PRON."
    )
    monkeypatch.delattr(outlines, "_read")
    alice.edit(word(project, "that", 1), "split_word", parts="th at")
    assert list(Improbable().objections(Scan(project))) == []
