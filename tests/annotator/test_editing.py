"""Splitting and joining words and sentences."""

import random
from uuid import uuid4

import pytest

from annotator.jobs.models import Job
from annotator.review.edits import make_edit, undo_edit
from corpora.decisions import Act
from corpora.formats import open_bytes
from corpora.models import Chunk, Edit, Token
from corpora.refusal import Refused
from tests.building import (
    NOUN,
    VERB,
    add_sample,
    add_tagged_text,
    analysis,
    assert_tallies_match_a_recount,
    conllu,
    exported,
    store,
    text_of,
    upload,
    url,
    work,
)

TREE = """\
# sent_id = 1
# text = Dat zegik niet
1\tDat\tdat\tPRON\t_\t_\t2\tobj\t_\t_
2\tzegik\tzeggen\tVERB\t_\t_\t0\troot\t_\t_
3\tniet\tniet\tADV\t_\t_\t2\tadvmod\t_\t_

"""
TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><p><s>
<w xml:id="w1" pos="N">hu<hi>y</hi>s</w> <w xml:id="w2" pos="N">Denhaag</w></s></p>
<span target="#w2"/></text></TEI>"""


def word(project, form):
    return project.tokens.get(form=form)


def test_a_split_word_is_exported_with_its_space_its_text_and_its_heads(project, alice):
    store(project, TREE)
    alice.edit(word(project, "zegik"), "split_word", parts="zeg ik")
    lines = exported(project).decode().splitlines()
    rows = [line.split("\t") for line in lines[2:-1]]
    assert lines[1] == "# text = Dat zegik niet"
    assert [(row[0], row[1], row[9]) for row in rows] == [
        *[("1", "Dat", "_"), ("2", "zeg", "SpaceAfter=No"), ("3", "ik", "_"), ("4", "niet", "_")]
    ]
    assert [row[6] for row in rows] == ["2", "0", "2", "2"]


def test_three_tokens_and_two_sentences_from_one_and_only_those_are_tagged_again(project, alice):
    add_sample(project)
    upload(project, conllu("I see the house.The dog sleeps", "The boat is late"))
    work()
    others = project.tokens.exclude(sentence=word(project, "house.The").sentence)
    others = Token.objects.filter(pk__in=list(others.values_list("pk", flat=True))).order_by("pk")
    before = list(others.values())
    answer = alice.edit(word(project, "house.The"), "split_word", parts="house . The").json()
    parts = list(project.tokens.filter(pk__gte=answer["focus"]).order_by("pk"))
    alice.edit(parts[2], "split_sentence")
    assert text_of(project)[-3:] == ["I see the house .", "The dog sleeps", "The boat is late"]
    assert Chunk.objects.filter(model=None, document__upload__gold=False).count() == 1
    work(Job.Kind.TAG)
    assert [analysis(part)[0].split("\t")[0] for part in parts] == ["NOUN", "PUNCT", "DET"]
    assert list(others.values()) == before
    assert_tallies_match_a_recount(project)


def test_undoing_a_split_brings_back_the_word_with_its_decision(project, tokens, alice):
    alice.decide(tokens["a2"], VERB)
    before = exported(project)
    sent = alice.edit(tokens["a2"], "split_word", parts="a 2")
    assert text_of(project)[0] == "a1 a 2 a3"
    assert_tallies_match_a_recount(project)
    for _ in range(2):
        assert alice.undo(tokens["a2"], sent, "unedit").json()["focus"] == tokens["a2"].pk
    assert analysis(tokens["a2"]) == (VERB, "a2", "DECIDED")
    assert exported(project) == before
    assert_tallies_match_a_recount(project)


def test_an_edit_that_is_sent_twice_is_made_once(project, tokens, alice):
    client_id = uuid4()
    for _ in range(2):
        answer = alice.edit(tokens["a1"], "join_words", other=tokens["a2"].pk, client_id=client_id)
        assert answer.status_code == 200
    assert list(project.tokens.filter(sentence__position=0).values_list("form", "position")) in (
        [("a3", 1), ("a1 a2", 0)],
        [("a1 a2", 0), ("a3", 1)],
    )


def test_a_decision_on_a_word_that_was_split_meanwhile_is_refused(project, tokens, alice, bob):
    bob.edit(tokens["a2"], "split_word", parts="a 2")
    assert "split or joined" in alice.decide(tokens["a2"]).json()["error"]
    assert list(alice.batch([tokens["a2"], tokens["b1"]]).json()["conflicts"]) == [
        str(tokens["a2"].pk)
    ]
    assert alice.forms() == ["a3"]


def test_an_undo_does_not_hide_a_colleagues_decision(project, tokens, alice, bob):
    sent = alice.edit(tokens["a2"], "split_word", parts="a 2")
    assert "Only the person" in bob.undo(tokens["a2"], sent, "unedit").json()["error"]
    bob.decide(word(project, "2"))
    assert "bob has decided on “2”" in alice.undo(tokens["a2"], sent, "unedit").json()["error"]


def test_an_undo_waits_for_that_of_a_later_edit(project, tokens, alice):
    sent = alice.edit(tokens["a2"], "split_word", parts="a 2")
    later = alice.edit(word(project, "2"), "split_sentence")
    assert "Undo that first" in alice.undo(tokens["a2"], sent, "unedit").json()["error"]
    alice.undo(word(project, "2"), later, "unedit")
    alice.undo(tokens["a2"], sent, "unedit")
    assert text_of(project) == ["a1 a2 a3", "b1 b2", "c1"]


@pytest.mark.parametrize(
    ("form", "edit", "values", "cause"),
    [
        ("a2", "split_word", {"parts": "a 3"}, "must spell “a2”"),
        ("a2", "split_word", {"parts": "a 2 2"}, "must spell “a2”"),
        ("a2", "split_word", {"parts": "a2"}, "Type a space"),
        ("a1", "join_words", {"other": "a3"}, "since you saw it"),
        ("a3", "join_words", {"other": "b1"}, "since you saw it"),
        ("b1", "split_sentence", {}, "starts here already"),
        ("b2", "join_sentences", {}, "since you saw it"),
        ("a1", "join_sentences", {}, "first sentence"),
    ],
)
def test_an_impossible_edit_is_refused(project, tokens, alice, form, edit, values, cause):
    if "other" in values:
        values = {"other": tokens[values["other"]].pk}
    assert cause in alice.edit(tokens[form], edit, **values).json()["error"]
    assert text_of(project) == ["a1 a2 a3", "b1 b2", "c1"]
    assert not Edit.objects.exists()


def test_a_sentence_cannot_grow_past_the_limit(project, alice):
    tokens = add_tagged_text(project, [dict.fromkeys(map(str, range(2000)), 0.01), {"x": 0.01}])
    assert "at most 2,000" in alice.edit(tokens["x"], "join_sentences").json()["error"]
    assert "at most 2,000" in alice.edit(tokens["10"], "split_word", parts="1 0").json()["error"]


def test_a_multiword_token_can_only_be_joined_into_its_written_form(project, alice):
    store(project, "1-2\tdel" + "\t_" * 8 + "\n" + conllu("de el mar"))
    first, second, last = project.tokens.order_by("pk")
    for refused in (
        alice.edit(second, "split_word", parts="e l"),
        alice.edit(second, "split_sentence"),
        alice.edit(second, "join_words", other=last.pk),
    ):
        assert "part of “del”" in refused.json()["error"]
    alice.edit(first, "join_words", other=second.pk)
    assert [line.split("\t")[:2] for line in exported(project).decode().split("\n")[:2]] == [
        *[["1", "del"], ["2", "mar"]]
    ]


def test_new_words_in_gold_data_are_flagged_and_not_machine_tagged(project, alice):
    store(project, TREE, gold=True)
    alice.edit(word(project, "zegik"), "split_word", parts="zeg ik")
    assert alice.forms("flags") == ["zeg", "ik"]
    assert analysis(word(project, "ik")) == (None, "", "GOLD")
    assert_tallies_match_a_recount(project)


def test_markup_that_cannot_follow_refuses_the_edit(project, alice):
    stored = store(project, TEI, "letter.xml")
    answer = alice.edit(word(project, "Denhaag"), "split_word", parts="Den haag")
    assert "The uploaded file cannot follow" in answer.json()["error"]
    assert exported(project) == stored.file.read()


def test_a_new_words_history_has_its_parents_decisions_and_notes(project, tokens, alice):
    alice.decide(tokens["a2"], VERB)
    note = alice.send("note", tokens["a2"], note="Two <words>?")
    alice.edit(tokens["a2"], "split_word", parts="a 2")
    page = alice.client.get(url("token-about", project, word(project, "2").pk)).json()["html"]
    assert "Two &lt;words&gt;?" in page
    assert page.index("word split") < page.index("NOUN NN") < page.index("VERB VB")
    alice.undo(word(project, "2"), note, "unnote")
    assert tokens["a2"].notes.get().removed


def _random_edit(project, person, rng):
    tokens = list(project.tokens.order_by("sentence__position", "position"))
    place = rng.randrange(len(tokens))
    token, kind = tokens[place], rng.choice(Edit.Kind.values)
    cut = rng.randrange(len(token.form))
    parts = f"{token.form[:cut]} {token.form[cut:]}".split()
    act = Act(person.pk, uuid4(), uuid4(), "document")
    return make_edit(project, act, token.pk, kind, parts, tokens[(place + 1) % len(tokens)].pk)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.conllu", TREE + TREE.replace("id = 1", "id = 2")),
        ("a.txt", "The river rose. Nobody crossed it.\n\nThen winter came."),
        ("a.tsv", "word\tpos\nriver\tN\nrose\tV\n\nNobody\tP\ncrossed\tV\n"),
        ("a.xml", TEI.replace('<span target="#w2"/>', "<p><s><w>river</w> <w>rose</w></s></p>")),
    ],
    ids=["conllu", "text", "columns", "tei"],
)
def test_random_edits_are_exported_as_they_stand_and_undo_to_the_same_bytes(
    project, alice, monkeypatch, name, content
):
    monkeypatch.setattr("corpora.storing.CHUNK_WORDS", 2)
    store(project, content, name)
    rng, original, made = random.Random(name), exported(project), []
    for _ in range(40):
        try:
            made.append(_random_edit(project, alice.user, rng))
        except Refused:
            continue
        read = open_bytes(name.replace(".txt", ".conllu"), exported(project)).read()
        assert [" ".join(passage.forms) for passage in read] == text_of(project)
    assert len(made) > 5
    assert_tallies_match_a_recount(project)
    for edit in reversed(made):
        undo_edit(project, Act(alice.user.pk, uuid4(), uuid4(), "document"), edit)
    assert exported(project) == original
    assert_tallies_match_a_recount(project)


def test_the_parents_analysis_is_not_given_to_its_parts(project, tokens, alice):
    alice.decide(tokens["a2"], NOUN)
    alice.edit(tokens["a2"], "split_word", parts="a 2")
    assert analysis(word(project, "a")) == (None, "", "MACHINE")
