"""Levels, splits, and the experiments that evaluate and count."""

import numpy as np
import pytest

from taggers.lab import comparison, evaluation, splitting, statistics
from taggers.lab.confusions import confusions
from taggers.lab.corpus import Corpus, Document, SpotCheck, Stored, sentences_of
from taggers.lab.levels import Levels
from taggers.lab.report import Report
from taggers.lab.scoring import accuracies, mcnemar, paired
from taggers.model_file import ModelError
from taggers.progress import ignore
from taggers.sentence import Sentence

SHE = "PRON\tVNW(pers,nomin,ev)\tCase=Nom|Number[psor]=Sing|PronType=Int,Rel"
HOUSE = "NOUN\tN(soort,ev,stan)\tCase=Nom|Number=Sing"


def sentence(text):
    """Of words such as `form/tag`, or `form` for one that is not checked."""
    words = [word.partition("/") for word in text.split()]
    return Sentence([w[0] for w in words], [w[2] or None for w in words], [None] * len(words))


def document(name, *texts, genre="", picked=False):
    return Document(name, genre, list(map(sentence, texts)), picked)


def library():
    """Six documents that share one sentence, and each have a noun of their own."""
    return [
        document(
            f"d{n}",
            *(f"the/D own{n}/N{n} runs{i}/V" for i in range(8)),
            "thanks/I",
            genre="ab"[n % 2],
        )
        for n in range(6)
    ]


@pytest.mark.parametrize(
    ("patterns", "she", "house"),
    [
        ("", "#1=VNW #2=pers PronType=Int,Rel", "#1=N #2=soort Number=Sing"),
        ("XPOS Case, Number[psor]", "PronType=Int,Rel", "Number=Sing"),
        ("FEATS #3-", "#1=VNW #2=pers", "#1=N #2=soort"),
        ("only nom* Sing", "#3=nomin Number[psor]=Sing", "Number=Sing"),
        ("only PRON:Case N:#4", "Case=Nom", "#4=stan"),
    ],
)
def test_the_light_tagset_leaves_out_or_keeps_what_is_named(patterns, she, house):
    levels = Levels([SHE, HOUSE], patterns)
    levels.check()
    assert (levels.light(SHE), levels.light(HOUSE)) == (f"PRON {she}", f"NOUN {house}")


def test_a_pattern_that_fits_no_tag_is_refused():
    with pytest.raises(ModelError, match="“Kase”"):
        Levels([SHE], "Case Kase").check()


def test_a_positional_tag_has_its_part_of_speech_in_its_first_letter():
    tags = [f"\t{a}{b}{c}\t" for a in "NVA" for b in "cpqrst" for c in "mfnxy"]
    assert Levels(tags).sizes == [90, 18, 3]
    assert Levels(tags[:20]).sizes == [20, 20, 20]


def test_each_level_compares_only_the_columns_that_both_tags_fill():
    given = [HOUSE, HOUSE, HOUSE, HOUSE]
    due = [HOUSE.replace("stan", "gen"), HOUSE.replace("Sing", "Plur"), "\tN(soort,ev,stan)\t", SHE]
    gold = [Sentence(["a"] * 4, due, [None] * 4)]
    assert accuracies(given, gold, Levels([HOUSE, SHE])) == [0.25, 0.5, 0.75]


@pytest.mark.parametrize(
    ("wins", "losses", "p"), [(9, 1, 22 / 1024), (0, 0, 1), (5, 5, 1), (100_000, 100_878, 0.0504)]
)
def test_mcnemar_is_the_two_sided_binomial_test(wins, losses, p):
    first = np.array([True] * wins + [False] * losses + [True, False])
    assert mcnemar(first, np.append(~first[:-2], [True, False])) == pytest.approx(p, rel=0.005)


SPLITS = {
    "fixed": lambda corpus: [splitting.fixed_split(corpus)],
    "test text": lambda corpus: [splitting.fixed_split(corpus._replace(test=library()[:1]))],
    "folds": lambda corpus: splitting.k_fold(corpus, 3),
    "documents": lambda corpus: splitting.leave_out(corpus, lambda each: each.name, 4),
}


@pytest.mark.parametrize("name", SPLITS)
def test_no_split_learns_a_tested_sentence_or_tests_picked_words(name):
    hard = [document("p", "hard/X", picked=True), document("q", "half/X done", "thanks/I", "a b/X")]
    splits = SPLITS[name](Corpus([*hard, *library()]))
    for split in splits:
        tested = {tuple(s.forms) for s in sentences_of(split.test_on)}
        assert tested
        assert not tested & {tuple(s.forms) for s in split.learn_from}
        assert not tested & {("hard",), ("half", "done")}
        assert sentence("hard/X") in split.learn_from
    if len(splits) > 1:
        assert sum(len(sentences_of(split.test_on)) for split in splits) == 6 * 9 + 1


def test_a_fixed_split_tests_on_every_genre():
    large = document("a", *(f"a{n}/X" for n in range(400)), genre="large")
    small = document("b", *(f"b{n}/X" for n in range(20)), genre="small")
    tested = splitting.fixed_split(Corpus([large, small])).test_on
    assert [len(each.sentences) for each in tested] == [100, 5]


@pytest.mark.parametrize(
    ("corpus", "cause"),
    [
        (Corpus([document("a", "a/X b")]), "nothing to test on"),
        (Corpus(library(), library()), "nothing to learn from"),
    ],
)
def test_a_split_with_an_empty_side_is_refused(corpus, cause):
    with pytest.raises(ModelError, match=cause):
        splitting.fixed_split(corpus)


def test_leaving_out_documents_makes_their_own_words_unknown():
    settings = evaluation.Settings(("unigram",), split="documents", folds=3, rival=("brill",))
    report = evaluation.run(Corpus(library()), settings, ignore)
    assert "6 documents in 3 groups" in report.summary
    assert "kept out of training: 12" in report.summary
    everything, known, unknown = report.table("accuracy")
    assert (everything["Words"], known["Full tag"], unknown["Full tag"]) == (150, 1, 0)
    assert [(row["Genre"], row["Words"]) for row in report.table("genres")] == [
        ("a", 75),
        ("b", 75),
    ]
    assert {row["Unknown"] for row in report.table("documents")} == {9 / 25}
    assert report.table("mcnemar")[0]["First"] == 96 / 150
    assert Report.from_json(report.as_json()).table("genres") == report.table("genres")


def test_confusions_are_counted_by_part_of_speech_tag_and_feature():
    plural = HOUSE.replace("Sing", "Plur").replace("ev", "mv")
    gold = [Sentence(["a", "b", "b", "c"], [HOUSE, plural, plural, SHE], [None] * 4)]
    tables = confusions(*paired([HOUSE] * 4, gold), gold[0].forms, Levels([HOUSE, plural, SHE]))
    rows = {table.title: [list(row) for row in table.rows] for table in tables}
    assert rows["Confusions of parts of speech"] == [["NOUN", 3, 0], ["PRON", 1, 0]]
    assert rows["Parts of speech"][0][:5] == ["NOUN", 4, 1, 0.75, 1]
    names = ["NOUN N(soort,mv,stan)", "NOUN N(soort,ev,stan)"]
    assert rows["The commonest confusions of tags"][0] == [*names, 2, 2 / 3, "b"]
    assert rows["Confusions of Number"] == [["Plur", 0, 2], ["Sing", 0, 1]]
    assert rows["Confusions of N #3"] == [["ev", 1, 0], ["mv", 2, 0]]


def test_statistics_count_as_crater_does(monkeypatch):
    documents = [document("a", "The/D can/N can/V", "the/D fish"), document("b", "can/N we/P")]
    report = statistics.run(Corpus(documents), statistics.Settings(), ignore)
    assert list(report.table("size")[0].values()) == [6, 3, 4, 2, 1.5, 0.5, 0]
    assert report.table("words")[1] == {
        "Word": "the",
        "Tokens": 2,
        "Share": 2 / 6,
        "So far": pytest.approx(5 / 6),
    }
    assert report.table("ambiguous")[0]["Its tags"] == "N (2); V (1)"
    assert [row["Unknown"] for row in report.table("documents")] == [2, 1]
    # In pieces of one word, as a large project comes in blocks.
    census = statistics.census_of(Corpus(documents), False)
    pieces = [tuple(x[n : n + 1] for x in census.blocks()[0]) for n in range(6)]
    monkeypatch.setattr(statistics, "_PIECES_A_SUM", 2)
    corpus = Corpus([], census=lambda _: census._replace(blocks=lambda: pieces))
    assert statistics.run(corpus, statistics.Settings(), ignore) == report
    everything = statistics.run(Corpus(documents), statistics.Settings("all"), ignore)
    assert everything.table("size")[0]["Untagged"] == 1


def saying(tag):
    return lambda text: Stored([tag for s in text for _ in s.forms], [False] * len(text))


def test_two_models_are_compared_on_the_columns_that_both_give():
    gold = [Document("d", "", [Sentence(["a"] * 100, [HOUSE] * 100, [None] * 100)])]
    checks = [SpotCheck(sentence("a"), 0, HOUSE, 1)] * 20
    models = {"coarse": saying("NOUN\t\t"), "fine": saying(HOUSE.replace("stan", "gen"))}
    corpus = Corpus(gold, models=models, spot_checks=checks)
    report = comparison.run(corpus, comparison.Settings(), ignore)
    assert [report.table(x)[0]["Difference"] for x in ("mcnemar", "spot-checks")] == [0, 0]
    assert "columns that both give" in report.summary
    models["fine"] = saying("\tN(soort)\t")
    with pytest.raises(ModelError, match="no tag column in common"):
        comparison.run(corpus, comparison.Settings(), ignore)


def test_spot_checks_are_weighted_when_two_models_are_compared():
    checks = [SpotCheck(sentence("a"), 0, "N", 1)] * 30 + [SpotCheck(sentence("a"), 0, "V", 3)] * 10
    corpus = Corpus([], models={"n": saying("N"), "v": saying("V")}, spot_checks=checks)
    row = comparison.run(corpus, comparison.Settings(), ignore).table("spot-checks")[0]
    assert (row["First"], row["Second"], row["p"]) == (0.5, 0.5, 1)
