"""The pages for correcting by word, by document and in search results, and what is at hand."""

import csv
import io

from annotator.workbench.searching import EXAMPLES, ROWS
from corpora.models import Upload
from tests.building import (
    ADJ,
    NOUN,
    VERB,
    add_tagged_text,
    conllu,
    store,
    tag,
    url,
)


def targets(response):
    data = response.context["data"]
    forms = {w["id"]: w["form"] for sentence in data["sentences"] for w in sentence["words"]}
    return [forms[hit["target"]] for hit in data["hits"]]


def test_a_search_shows_a_decision_at_once(project, tokens, alice):
    def found(query):
        return targets(alice.client.get(url("search", project), {"q": query}))

    assert found('[state="doubtful"]') == ["a2", "a3", "b1"]
    alice.decide(tokens["a3"], VERB)
    assert found('[state="doubtful"]') == ["a2", "b1"]
    assert found('@[tag="NOUN"] [person="alice"]') == ["a2"]
    alice.send("note", tokens["c1"], note="Odd")
    alice.edit(tokens["b2"], "split_word", parts="b 2")
    assert found('[note="Odd"] | "b"') == ["b", "c1"]


def test_every_example_is_a_valid_query_and_a_bad_one_gets_its_cause(project, tokens, alice):
    for query, _ in EXAMPLES:
        assert "error" not in alice.client.get(url("search", project), {"q": query}).context
    for name in ("search", "search-download"):
        page = alice.client.get(url(name, project), {"q": '[lema="<b>"]'}).text
        assert "Did you mean lemma?" in page
        assert "<b>" not in page


def test_the_next_page_skips_nothing_when_rows_have_been_corrected(project, alice):
    tokens = add_tagged_text(project, [{f"w{i}": 0.5} for i in range(ROWS + 5)])
    query = {"q": '[tag="NOUN"]'}
    first = alice.client.get(url("search", project), query)
    alice.batch([tokens["w3"], tokens["w9"]])
    second = alice.client.get(url("search", project), query | {"after": first.context["after"]})
    assert targets(first) + targets(second) == list(tokens)


def test_a_download_has_every_hit_and_no_formula(project, alice):
    add_tagged_text(project, [{"=1+1": 0.01, "één": 0.25, '"': 0.01}] * (ROWS + 1))
    response = alice.client.get(url("search-download", project), {"q": "één"})
    rows = list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))
    assert len(rows) == ROWS + 1
    assert list(rows[0].values()) == [
        *("file.conllu", "'=1+1", "één", '"', "één", "één", "NOUN", "NN", "", "machine", "0.2500")
    ]


def test_a_concordance_has_one_forms_doubtful_occurrences_sorted_by_context(project, alice):
    sentences = [{"z": 0.01, "a.*": 0.5, "m": 0.01}, {"b": 0.01, "a.*": 0.5, "y": 0.01}]
    add_tagged_text(project, [*sentences, {"abc": 0.5}, {"k": 0.01, "a.*": 0.5, "c": 0.01}])
    by_place = list(project.tokens.filter(form="a.*").order_by("pk"))

    def places(**query):
        data = alice.client.get(url("concordance", project), {"form": "a.*", **query}).context[
            "data"
        ]
        return [[token.pk for token in by_place].index(hit["target"]) for hit in data["hits"]]

    assert (places(), places(order="left")) == ([2, 0, 1], [1, 2, 0])
    alice.decide(by_place[0], VERB)
    assert (places(), places(state="all")) == ([2, 1], [2, 0, 1])
    assert places(state="all", tag=tag(project, VERB).pk, lemma="a.*") == [0]


def test_words_are_listed_by_their_doubtful_tokens(project, alice):
    add_tagged_text(project, [{"once": 0.9, "twice": 0.5, "sure": 0.01}, {"twice": 0.5}])
    assert alice.client.get(url("words", project)).context["rows"] == [("twice", 2), ("once", 1)]
    assert alice.client.get(url("words", project), {"after": "twice"}).url.endswith("form=once")


def test_a_words_page_counts_its_analyses_and_points_out_the_rare_one(project, alice):
    store(project, conllu(*["the/the/DET"] * 25, "The/the/DET", "the/the/VERB"), gold=True)
    rows = alice.client.get(url("word", project), {"form": "the"}).context["analyses"]
    assert [(row["form"], row["tag"].label, row["n"], row["rare"]) for row in rows] == [
        *[("the", "DET", 25, False), ("The", "DET", 1, False), ("the", "VERB", 1, True)]
    ]


def test_a_long_document_comes_a_page_at_a_time(project, alice, django_assert_max_num_queries):
    tokens = add_tagged_text(project, [{f"w{i}": 0.5, f"x{i}": 0.01} for i in range(1600)])
    address = url("read-text", project, project.documents.get().pk)
    with django_assert_max_num_queries(22):
        data = alice.client.get(address, {"at": tokens["w1100"].pk}).json()
    assert (data["page"], data["pages"], len(data["sentences"])) == (3, 4, 500)
    assert [alice.client.get(address, {"page": p}).json()["page"] for p in ("x", 99)] == [1, 4]


def test_precedents_with_the_same_neighbours_come_first(project, alice):
    gold = ["they can/can/VERB fish", "a can/can/NOUN of", "we can/can/AUX go"]
    store(project, conllu(*gold), "gold.conllu", gold=True)
    add_tagged_text(project, [{"a": 0.01, "can": 0.5, "leaks": 0.01}])
    address = url("token-about", project, project.tokens.get(form="can", state=0).pk)
    precedents = alice.client.get(address).context["precedents"]
    (best, its_tag), _, _ = precedents
    assert (best.before, best.after, its_tag.label) == ("a", "of", "NOUN")


def test_a_note_is_kept_once_and_only_its_author_or_a_manager_removes_it(
    project, tokens, alice, bob
):
    def notes():
        about = alice.client.get(url("token-about", project, tokens["a2"].pk))
        return [note.text for note in about.context["notes"]]

    sent = alice.send("note", tokens["a2"], note="See the scan")
    assert bob.undo(tokens["a2"], sent, "unnote").status_code == 400
    assert (notes(), alice.forms()) == (["See the scan"], ["b1", "a2", "a3"])
    alice.undo(tokens["a2"], sent, "unnote")
    alice.send("note", tokens["a2"], note="See the scan", client_id=sent.client_id)
    assert notes() == []


class TestByHand:
    def suggested(self, screen, form):
        data = screen.load("hand")
        labels = {tag["id"]: tag["fields"][0]["text"] for tag in data["tags"]}
        word = [w for s in data["sentences"] for w in s["words"] if w["form"] == form][-1]
        assert {option["percent"] for option in word["suggestions"]} <= {None}
        return [(labels[option["tag"]], option["lemma"]) for option in word["suggestions"]]

    def test_suggestions_come_from_decisions_the_lexicon_and_endings(self, project, alice):
        store(project, conllu("walking dog Dog talking cat"))
        tokens = {token.form: token for token in project.tokens.order_by("pk")}
        assert alice.forms("hand") == list(tokens)
        assert self.suggested(alice, "talking") == []
        alice.decide(tokens["walking"], VERB, "walk", queue="hand")
        alice.decide(tokens["dog"], NOUN, queue="hand")
        project.lexicon.create(form="cat", tag=tag(project, ADJ), lemma="catty")
        assert self.suggested(alice, "Dog") == [("NOUN", "dog")]
        assert self.suggested(alice, "talking") == [("VERB", "talking"), ("NOUN", "talking")]
        assert self.suggested(alice, "cat") == [("ADJ", "catty")]
        assert alice.load("hand")["sizes"]["hand"] == 3

    def test_text_that_a_model_is_about_to_tag_is_not_asked(self, project, tokens, alice):
        waiting = store(project, conllu("new words"), "new.conllu")
        assert (alice.forms("hand"), alice.load("hand")["sizes"]["hand"]) == ([], 0)
        Upload.objects.filter(pk=waiting.pk).update(keeps_tags=True)
        assert (alice.forms("hand"), alice.load("hand")["sizes"]["hand"]) == (["new", "words"], 2)


def test_an_assigned_document_goes_first_to_its_person_and_to_nobody_else(project, alice, bob):
    store(project, conllu("free"), "free.conllu")
    store(project, conllu("hers"), "hers.conllu").documents.update(assignee=alice.user)
    assert (alice.forms("hand"), bob.forms("hand")) == (["hers"], ["free"])
    project.leases.all().delete()
    assert bob.forms("hand") == ["free"]
