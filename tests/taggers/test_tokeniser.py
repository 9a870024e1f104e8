import random
import textwrap
import unicodedata
from collections.abc import Container

import pytest

from taggers.tokeniser import segment
from taggers.tokeniser.splitter import MAX_SENTENCE_TOKENS

ENGLISH = frozenset({"n't", "'s", "'ve", "'re", "o'clock", "etc.", "Prof.", "the", "no", "no."})
PROSE = (
    "The ferry leaves at noon and calls at Mill Island, where the keeper of the lock sells tea. "
    "On Sundays it waits for the train from the coast. Nobody on board seems to mind the delay. "
    "In March the river runs too high, and the crew paint the deck while they wait for April."
)


def sentences(text: str, known: Container[str] = frozenset()) -> list[str]:
    """Each sentence with one space between its tokens."""
    return [" ".join(text[start:end] for start, end in s.spans) for s in segment(text, known)]


def paragraph_starts(text: str) -> list[bool]:
    return [sentence.starts_paragraph for sentence in segment(text)]


def test_spans_are_character_offsets() -> None:
    assert list(segment(" Één kat.\n\nJa")) == [
        ([(1, 4), (5, 8), (8, 9)], True),
        ([(11, 13)], True),
    ]


@pytest.mark.parametrize("text", ["", " \n\n\t", "\ufeff\u200b\x00"])
def test_blank_text_has_no_sentences(text: str) -> None:
    assert sentences(text) == []


@pytest.mark.parametrize(
    "token",
    [
        "https://example.org/a_(b)?c=1&d=2#e",
        "https://example.org/" + "path/" * 60,
        "www.example.org/a",
        "first.last+tag@mail.example.org",
        "a" * 300 + "@example.org",
        "1,234.56",
        "-3",
        "12:30",
        "1/2/2003",
        "2003-02-01",
        "U.S.A.",
        "Ph.D.",
        "t.ex.",
        "mother-in-law",
        "auto's",
        "R&D",
        "#river",
        "...",
        "?!?",
        "hy\u00adphen",
        "हिन्दी",
        "مُدَرِّسَة",
        "می\u200cخواهم",
        'צה"ל',
        "👩🏽\u200d🌾",
        "🇳🇱",
        "1\ufe0f\u20e3",
    ],
)
def test_token_stays_whole(token: str) -> None:
    assert sentences(f"See {token}, then go.") == [f"See {token} , then go ."]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It rains. We wait.", ["It rains .", "We wait ."]),
        ("it rains. we wait.", ["it rains .", "we wait ."]),
        ("Naar huis.De kat slaapt.", ["Naar huis .", "De kat slaapt ."]),
        ("See (www.example.org/a). Go.", ["See ( www.example.org/a ) .", "Go ."]),
        ('"Stop!" "Why?" she asked.', ['" Stop ! "', '" Why ? " she asked .']),
        ("'Go home.' (He went.) Fine.", ["' Go home . '", "( He went . )", "Fine ."]),
        ("„Ja.“ Er ging.", ["„ Ja . “", "Er ging ."]),
        ("« Oui. » Il part.", ["« Oui . »", "Il part ."]),
        ("Sí. ¿Y tú?", ["Sí .", "¿ Y tú ?"]),
        ("Well... maybe… No.", ["Well ... maybe …", "No ."]),
        ("Lovely! 😀 Come again.", ["Lovely ! 😀", "Come again ."]),
        ("Ask Dr. J. Reed today.", ["Ask Dr. J. Reed today ."]),
        ("Neem bijv. een appel.", ["Neem bijv. een appel ."]),
        ("1. Boil it. It costs 5. Pay.", ["1 . Boil it .", "It costs 5 .", "Pay ."]),
        ("De in- en uitvoer", ["De in- en uitvoer"]),
        ("यह घर है। वह नदी है।", ["यह घर है ।", "वह नदी है ।"]),
        ("أين البيت؟ هو هنا.", ["أين البيت ؟", "هو هنا ."]),
        ("یہ گھر ہے۔ وہ دریا ہے۔", ["یہ گھر ہے ۔", "وہ دریا ہے ۔"]),
        ("Սա տուն է։ Դա գետ է։", ["Սա տուն է ։", "Դա գետ է ։"]),
        ("ეს TV არის? ის აქ. კი.", ["ეს TV არის ?", "ის აქ .", "კი ."]),
        ("下雨了。“走吧！”好。", ["下 雨 了 。", "“ 走 吧 ！ ”", "好 。"]),
        ("コーヒーを飲みます。", ["コーヒー を 飲 みます 。"]),
        ("\ufeffone\u200btwo\x00three\u00a0four", ["one two three four"]),
    ],
)
def test_rules_without_gold_data(text: str, expected: list[str]) -> None:
    assert sentences(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I don't, DON’T", ["I do n't , DO N’T"]),
        ("The cat's and the dogs' food", ["The cat 's and the dogs ' food"]),
        ("You shouldn't've at one o’clock", ["You should n't 've at one o’clock"]),
        ("'We're here'", ["' We 're here '"]),
        ("Ask Prof. Reed.", ["Ask Prof. Reed ."]),
        ("Figs, etc. The rest is sold.", ["Figs , etc.", "The rest is sold ."]),
        ("Take no. 5. I said no. Go.", ["Take no. 5 .", "I said no .", "Go ."]),
    ],
)
def test_known_forms_guide_clitics_and_abbreviations(text: str, expected: list[str]) -> None:
    assert sentences(text, ENGLISH) == expected


def test_proclitic_is_split_unless_the_whole_is_known() -> None:
    known = {"l’", "d'", "d'abord"}
    assert sentences("L'eau d’abord", known) == ["L' eau d’abord"]


def test_clitic_stays_attached_where_the_gold_data_keeps_it_so() -> None:
    known = {"'s", "auto's", "foto's", "radio"}
    assert sentences("'s Avonds spelen radio's", known) == ["'s Avonds spelen radio's"]


def test_decomposed_text_splits_as_composed_text_does() -> None:
    text = "É. Noël boit l'été, déc. Après ça. 한국어 좋다. がっこう ≠ ガス"
    known = {"l'", "déc."}
    decomposed = sentences(unicodedata.normalize("NFD", text), known)
    assert [unicodedata.normalize("NFC", each) for each in decomposed] == sentences(text, known)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_blank_line_ends_a_paragraph_and_a_line_break_does_not(newline: str) -> None:
    text = "The cat sat on\nthe mat. It slept\n \nA new day".replace("\n", newline)
    assert sentences(text) == ["The cat sat on the mat .", "It slept", "A new day"]
    assert paragraph_starts(text) == [True, False, True]


@pytest.mark.parametrize("width", range(25, 100, 7))
def test_hard_wrapping_changes_nothing(width: int) -> None:
    assert sentences(textwrap.fill(PROSE, width)) == sentences(PROSE)


def test_heading_above_wrapped_text_is_a_sentence() -> None:
    assert sentences("The ferry\n" + textwrap.fill(PROSE, 60)) == ["The ferry", *sentences(PROSE)]


def test_one_sentence_a_line() -> None:
    text = "It rains.\nWe sell figs, pears and so on\nThe shop shuts.\nWhy?\nnobody knows."
    assert len(sentences(text)) == 5
    assert paragraph_starts(text) == [True, False, False, False, False]


def test_one_utterance_a_line_without_punctuation() -> None:
    lines = ["yes", "well we could take the ferry if it runs today", "no", "why not", "too late"]
    assert sentences("\n".join(lines)) == lines


def test_one_paragraph_a_line() -> None:
    assert paragraph_starts(f"Title\n{PROSE}\n{PROSE}") == [True, *[True, False, False, False] * 2]


def test_long_sentence_is_cut_at_the_strongest_punctuation() -> None:
    text = "word " * 180 + "; " + "word " * 30 + ", " + "word " * 100
    assert [len(sentence.spans) for sentence in segment(text)] == [181, 131]


def test_long_sentence_without_punctuation_is_cut_at_the_limit() -> None:
    lengths = [len(sentence.spans) for sentence in segment("word " * (2 * MAX_SENTENCE_TOKENS + 1))]
    assert lengths == [MAX_SENTENCE_TOKENS, MAX_SENTENCE_TOKENS, 1]


def test_every_character_that_is_not_space_is_in_exactly_one_token() -> None:
    pieces = [*"aB1.,!'’\"()-@:/ \n\r\u0301\u200d中あ😀。", "www.", "http://", "n't", "etc", "'s"]
    generator = random.Random(0)
    for _ in range(2000):
        text = "".join(generator.choices(pieces, k=20))
        spans = [span for sentence in segment(text, ENGLISH) for span in sentence.spans]
        covered = [index for start, end in spans for index in range(start, end)]
        assert covered == [index for index, each in enumerate(text) if not each.isspace()], text
        assert all(start < end for start, end in spans), text


@pytest.mark.parametrize(
    "unit",
    ["a", ".", " ", "\n", ")", "a.", "A.", "a-", "a+", "a@", "a'", "'s", "www.(", "\u0301\u0323"],
)
def test_repetitive_input_is_split_whole(unit: str) -> None:
    text = "A" + unit * (100_000 // len(unit))
    pieces = [text[start:end] for spans, _ in segment(text, ENGLISH) for start, end in spans]
    assert "".join(pieces) == "".join(text.split())
