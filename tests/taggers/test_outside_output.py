"""Finding sentences in an outside tagger's output that splits and spells them otherwise."""

import random

import pytest

from taggers.helping import output as module
from taggers.helping.output import Output
from taggers.sentence import Sentence
from tests.taggers import lexical


def output(*sentences):
    """Each word's tag is its form."""
    return Output.of([Sentence(s.split(), s.split(), s.split()) for s in sentences])


def found(within, text):
    return " ".join(tag or "?" for tag in within.tags_for([text.split()])[0])


@pytest.mark.parametrize(
    ("theirs", "ours", "expected"),
    [
        (["John 's dog barks ."], "John's dog barks .", "John dog barks ."),
        (
            ["A well-known dog ."],
            "A well - known dog .",
            "A well-known well-known well-known dog .",
        ),
        (["He saw New_York ."], "He saw New York .", "He saw New_York New_York ."),
        (["`` no '' -LRB- x -RRB- -- ..."], "“ No ” ( x ) — …", "`` no '' -LRB- x -RRB- -- ..."),
        (["Mr .", "Smith left early ."], "Mr. Smith left early .", "Mr Smith left early ."),
        (["Yes . It is late ."], "Yes .", "Yes ."),
        (["Ella vino del mar hoy ."], "Ella vino de el mar hoy .", "Ella vino del del mar hoy ."),
        (["Ella vino de el mar hoy ."], "Ella vino del mar hoy .", "Ella vino de mar hoy ."),
        (["Il parle du chien noir ."], "Il parle de le chien noir .", "Il parle du ? chien noir ."),
        (["the old [1] dog sleeps here"], "the old dog sleeps here", "the old dog sleeps here"),
        (["the old dog sleeps here"], "the old grey dog sleeps here", "the old ? dog sleeps here"),
        (["ذهب الولد إلى المدرسة"], "ذَهَبَ ال ولد إلى المدرسة", "ذهب الولد الولد إلى المدرسة"),
        (["the dog sleeps here"], "the cat purrs there", "? ? ? ?"),
        (["January is cold"], "Jan", "?"),
    ],
)
def test_words_get_the_tag_of_their_letters(theirs, ours, expected):
    assert found(output("Something else comes first .", *theirs, "The end ."), ours) == expected


def test_a_whole_sentence_wins_over_the_same_words_inside_another_and_a_later_file_over_both():
    def tagged(text, tag):
        return Sentence(text.split(), [tag] * len(text.split()), [])

    first = Output.of([tagged("they can fish today", "a"), tagged("they can fish", "b")])
    assert found(first, "they can fish") == "b b b"
    both = Output.joined([first, Output.of([tagged("they can fish", "c")])])
    assert [found(both, "they can fish"), found(both, "they can fish today")] == [
        "c c c",
        "a a a a",
    ]


def test_text_is_found_in_any_order_across_other_sentence_ends_gaps_and_extra_words():
    ours, theirs = [" ".join(s.forms) for s in lexical.sentences(300, 1)], []
    documents = [ours[start : start + 10] for start in range(0, 200, 10)]
    for document in random.Random(0).sample(documents, 20):
        words = " ".join(document).split()
        words.insert(37, "extra")
        theirs += [" ".join(words[start : start + 13]) for start in range(0, len(words), 13)]
    within = output(*theirs)
    assert [found(within, text) for text in ours[:200]] == ours[:200]
    assert {found(within, text) for text in ours[200:]} == {" ".join("?" * 8)}
    long = " ".join(ours[:125])
    assert found(within, long) == long


def test_only_short_stretches_are_compared_however_long_and_repetitive_the_text(monkeypatch):
    sizes, real = [], module.SequenceMatcher

    def matcher(junk, ours, theirs, **options):
        sizes.append(len(ours) * len(theirs))
        return real(junk, ours, theirs, **options)

    monkeypatch.setattr(module, "SequenceMatcher", matcher)
    tags = output(*["la " * 1000] * 20).tags_for([["la"] * 500 + ["x"] + ["la"] * 500])[0]
    assert tags.count("la") == 1000
    assert 0 < sum(sizes) < 100_000
