import random
import textwrap
import unicodedata
from collections.abc import Collection

import pytest

from taggers import tokeniser
from taggers.sentence import Sentence, Writing
from taggers.tokeniser import Segment, Tokeniser
from taggers.tokeniser.sentence_rules import MAX_SENTENCE_TOKENS

ENGLISH = frozenset({"n't", "'s", "'ve", "'re", "o'clock", "etc.", "Prof.", "the", "no", "no."})
PROSE = (
    "The ferry leaves at noon and calls at Mill Island, where the keeper of the lock sells tea. "
    "On Sundays it waits for the train from the coast. Nobody on board seems to mind the delay. "
    "In March the river runs too high, and the crew paint the deck while they wait for April."
)


def segment(text: str, known: Collection[str] = ()) -> list[Segment]:
    return list(Tokeniser.learn([Sentence.untagged(sorted(known))]).split(text))


def sentences(text: str, known: Collection[str] = ()) -> list[str]:
    """Each sentence with one space between its tokens."""
    return [" ".join(sentence.forms) for sentence in segment(text, known)]


def paragraph_starts(text: str) -> list[bool]:
    return [sentence.writing.starts_paragraph for sentence in segment(text)]


def test_offsets_count_the_characters_as_they_came() -> None:
    assert segment(" E\u0301e\u0301n kat.\n\nJa") == [
        (["Één", "kat", "."], [1, 7, 10], Writing([True, False, True], [], True)),
        (["Ja"], [13], Writing([True], [], True)),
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
    assert sentences(unicodedata.normalize("NFD", text), known) == sentences(text, known)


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
    assert [len(sentence.forms) for sentence in segment(text)] == [181, 131]


def test_long_sentence_without_punctuation_is_cut_at_the_limit() -> None:
    lengths = [len(sentence.forms) for sentence in segment("word " * (2 * MAX_SENTENCE_TOKENS + 1))]
    assert lengths == [MAX_SENTENCE_TOKENS, MAX_SENTENCE_TOKENS, 1]


def test_every_character_that_is_not_space_is_in_exactly_one_token() -> None:
    pieces = [*"aB1.,!'’\"()-@:/ \n\r\u0301\u200d中あ😀。", "www.", "http://", "n't", "etc", "'s"]
    generator = random.Random(0)
    text = unicodedata.normalize("NFC", "".join(generator.choices(pieces, k=40_000)))
    words = [pair for s in segment(text, ENGLISH) for pair in zip(s.offsets, s.forms, strict=True)]
    assert all(form and text.startswith(form, offset) for offset, form in words)
    covered = [index for offset, form in words for index in range(offset, offset + len(form))]
    assert covered == [index for index, each in enumerate(text) if not each.isspace()]


@pytest.fixture
def small_windows(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(tokeniser, "WINDOW", 3001)
    monkeypatch.setattr(tokeniser, "MARGIN", 200)


@pytest.mark.parametrize(
    "text",
    [
        f"The ferry\r\n{textwrap.fill(PROSE * 2, 60)}\r\n\r\n" * 40,
        f"{PROSE} Ask Dr. Noe\u0308l. " * 80,
        "word " * 5000,
        f"Title\n{PROSE}\n" * 80,
        "One." + "\n" * 7000 + "Two words." + " " * 2990 + "\n\nThree",
    ],
    ids=["wrapped", "one line", "no stops", "a paragraph a line", "mostly blank"],
)
def test_windows_and_blocks_change_nothing(text: str, request: pytest.FixtureRequest) -> None:
    whole = segment(text)
    request.getfixturevalue("small_windows")
    assert segment(text) == whole
    assert list(Tokeniser().split(iter(text))) == whole


@pytest.mark.usefixtures("small_windows")
def test_an_endless_token_is_cut_rather_than_held() -> None:
    forms = sentences("a" * 30_000)
    assert "".join(forms) == "a" * 30_000
    assert max(map(len, forms)) <= 2 * tokeniser.WINDOW


@pytest.mark.parametrize(
    "unit",
    ["a", ".", " ", "\n", ")", "a.", "A.", "a-", "a+", "a@", "a'", "'s", "www.(", "\u0301\u0323"],
)
def test_repetitive_input_is_split_whole(unit: str) -> None:
    text = "A" + unit * (100_000 // len(unit))
    forms = [form for sentence in segment(text, ENGLISH) for form in sentence.forms]
    assert "".join(forms) == "".join(text.split())
