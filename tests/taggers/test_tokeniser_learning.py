import io
import random
import re

import pytest

from corpora.formats import read_gold
from taggers import model_file
from taggers.model_file import ModelError, Stored
from taggers.sentence import Multiword, Sentence, Writing
from taggers.tokeniser import Tokeniser, gold
from tests.support import SHARED, needs_shared
from tests.taggers.segmentation import raw_text, score, split

NOUNS = [a + b + c for a in "bdgkmp" for b in ("al", "om", "un") for c in ("a", "o", "ita", "ero")]


def written(text, *, paragraph=False):
    """`|` parts tokens that have no space between them; `del=de+el` is a multiword token."""
    forms, spaces, multiwords = [], [], []
    for token, gap in re.findall(r"([^| ]+)([| ]?)", text):
        form, _, words = token.replace("_", " ").partition("=")
        if words:
            multiwords.append(Multiword(len(forms), len(forms) + words.count("+") + 1, form))
        forms += (words or form).split("+")
        spaces += [True] * words.count("+") + [gap != "|"]
    return Sentence.untagged(forms)._replace(writing=Writing(spaces, multiwords, paragraph))


def corpus(*templates, count=300, paragraphs=False):
    """`{}` stands for a noun, `{stem}` for one that hardly recurs, `{n}` for three digits."""
    chance = random.Random(0)

    def fill(template):
        stem = chance.choice(NOUNS) + chance.choice(NOUNS)[:3]
        return template.format(*chance.choices(NOUNS, k=5), stem=stem, n=chance.randrange(100, 999))

    return [written(fill(chance.choice(templates)), paragraph=paragraphs) for _ in range(count)]


def unspaced(sentences):
    return [s._replace(writing=s.writing._replace(spaces=[True] * len(s.forms))) for s in sentences]


def sentences(tokeniser, text):
    return ["|".join(segment.forms) for segment in tokeniser.split(text)]


def saved(tokeniser):
    file = io.BytesIO()
    model_file.write(file, tokeniser.contents())
    return file.getvalue()


PLAIN = "The {} sees a {}|, and a {}|."
CLITICS = ["Va a {stem}arlo={stem}ar+lo|.", "Va a {stem}arme={stem}ar+me|.", "El {stem}elo va|."]
CLITICS += ["Va {stem}ándolo={stem}ando+lo|.", "Va a {stem}arselo={stem}ar+se+lo|."]
CHAINS = [f"Va a {{stem}}ar{a}{b}={{stem}}ar+{a}+{b}|." for a, b in [("te", "lo"), ("me", "la")]]
PREFIXED = ["w{0}=w+{0} {1} b{2}=b+{2}|.", "{0} wb{1}=w+b+{1} {2}|.", "{0} w{stem} {1}|."]
HABITS = {
    "hyphens": (["The {}|-|{} is here|."], "A zeta-eta.", ["A|zeta|-|eta|."]),
    "slashes": (["The {}/{} is here|."], "A zeta/eta.", ["A|zeta/eta|."]),
    "inversion": (["{stem}|-il la {}-{}|?"], "Prend-il la zeta-eta?", ["Prend|-il|la|zeta-eta|?"]),
    "brackets": (
        ["The ({stem}){} is (|{stem}|)|.", "An {stem}({}) is here|."],
        "A (zeta)eta f(x) (iota).",
        ["A|(zeta)eta|f(x)|(|iota|)|."],
    ),
    "ordinals": (["Am {n}. Mai kam {}|."], "Am 77. Mai kam er.", ["Am|77.|Mai|kam|er|."]),
    "spaced numbers": (["It is {n}_{n} {}|."], "It is 120\n000 km.", ["It|is|120 000|km|."]),
    "spaced words": (["Se t_ex {}|."], "Se t ex det.", ["Se|t ex|det|."]),
    "semicolons": (["The {} is here|;"], "It is; The end.", ["It|is|;", "The|end|."]),
    "headings": (["About {}"], "About zeta The end.", ["About|zeta", "The|end|."]),
    "enclitics": (CLITICS, "Va a cantarlo el pelo.", ["Va|a|cantar|lo|el|pelo|."]),
    "accents": (CLITICS, "Va cantándome.", ["Va|cantando|me|."]),
    "new chains": ([*CLITICS, *CHAINS], "Va a cantarmelo.", ["Va|a|cantar|me|lo|."]),
    "in context": (
        ["Il parle des=de+les {}|.", "Il mange des {}|."],
        "Il parle des uns. Il mange des noix.",
        ["Il|parle|de|les|uns|.", "Il|mange|des|noix|."],
    ),
}


@pytest.mark.parametrize(("templates", "text", "expected"), HABITS.values(), ids=HABITS)
def test_learns_a_habit_that_the_rules_lack_and_keeps_it_when_saved(templates, text, expected):
    learned = Tokeniser.learn(corpus(PLAIN, *templates))
    restored = Tokeniser.restore(model_file.read(io.BytesIO(saved(learned))))
    assert sentences(Tokeniser(), text) != expected
    assert sentences(learned, text) == sentences(restored, text) == expected
    assert saved(restored) == saved(learned) == saved(Tokeniser.learn(corpus(PLAIN, *templates)))


def test_a_prefix_is_split_from_a_known_word_only():
    learned = Tokeniser.learn([*corpus(*PREFIXED, count=200), *corpus("zeta eta|.", count=2)])
    assert sentences(learned, "wzeta wbeta wkalodom.") == ["w|zeta|w|b|eta|wkalodom|."]


@pytest.mark.parametrize("prepare", [list, unspaced])
def test_learns_the_words_of_a_script_without_spaces(prepare):
    chance = random.Random(0)
    signs = [chr(0x4E00 + number) for number in range(200)]
    words = ["".join(chance.choices(signs, k=chance.choice([1, 2, 2, 3]))) for _ in range(150)]
    lines = ["|".join([*chance.choices(words, k=8), "。"]) for _ in range(330)]
    learned = Tokeniser.learn(prepare([written(f"{line}|") for line in lines[30:]]))
    found = split(learned, "".join(lines[:30]).replace("|", ""))
    scores = score(list(map(written, lines[:30])), found)
    assert scores.words > 95
    assert scores.sentences == 100


def test_words_of_a_multiword_token_take_its_capitals_and_apostrophe():
    learned = Tokeniser.learn([written("del=de+el isn't=is+n't στους=σε+τους|.")])
    (segment,) = learned.split("Del DEL (Isn’t) στους")
    assert " ".join(segment.forms) == "De el DE EL ( Is n’t ) σε τους"
    assert segment.offsets == [0, 0, 4, 4, 8, 9, 9, 14, 16, 16]
    assert segment.writing.tokens(segment.forms) == (
        ["Del", "DEL", "(", "Isn’t", ")", "στους"],
        [True, True, False, False, True, True],
    )


def test_one_example_teaches_a_clitic_with_an_apostrophe():
    (segment,) = Tokeniser.learn([written("I don't=do+n't|.")]).split("It isn't")
    assert (segment.forms, segment.writing.multiwords) == (["It", "is", "n't"], [(1, 3, "isn't")])


def test_a_few_odd_sentences_do_not_overturn_the_rules():
    few = ["Gov. Bush met Gen. Lee|.", "Bush", "Lee", "Ann Reed", "Sen. Reed left|."]
    text = "Hi. We met Ann Lee. Yes. Then Bush left."
    assert sentences(Tokeniser.learn(list(map(written, few))), text) == sentences(Tokeniser(), text)


@pytest.mark.parametrize("others", [[], corpus(PLAIN, count=3)], ids=["alone", "with other gold"])
def test_gold_without_spacing_does_not_teach_that_signs_are_spaced(others):
    spaced = unspaced(corpus('Dr. {} says|, "|a/b {}|.|"', "So {}|, 3,5 (|{}|)|!"))
    text = 'It ends. "So," x/y says (no). Fine!'
    assert sentences(Tokeniser.learn(spaced + others), text) == sentences(Tokeniser(), text)


def test_gold_without_spacing_still_teaches_multiword_tokens():
    assert sentences(Tokeniser.learn(unspaced(corpus(*CLITICS))), "cantarlo.") == ["cantar|lo|."]


@pytest.mark.parametrize(
    "one_by_one",
    [
        corpus("The {} said no|.", "The {} said no|. And {} left|.", PLAIN, paragraphs=True),
        corpus("The {} said no|.|", "The {} said no|. And {} left|.|", f"{PLAIN}|"),
    ],
    ids=["each a paragraph", "no space after any"],
)
def test_gold_that_was_annotated_a_sentence_at_a_time_still_ends_sentences(one_by_one):
    assert len(sentences(Tokeniser.learn(one_by_one), "The bala left. The doma left.")) == 2


def test_no_end_is_guessed_inside_a_text_with_a_sentence_a_line():
    learned = Tokeniser.learn(corpus(PLAIN, "About {}"))
    assert len(sentences(learned, "About zeta The end.\n" * 8)) == 8


def test_an_address_stays_whole_where_its_signs_are_usually_cut():
    learned = Tokeniser.learn(corpus("The {}|-|{}|.|{}|/|{} is here|."))
    assert sentences(learned, "See http://a.org/bala-doma") == ["See|http://a.org/bala-doma"]


def test_long_gold_is_sampled_but_all_its_forms_are_known(monkeypatch):
    monkeypatch.setattr(gold, "MOST_TOKENS", 3000)
    long = [*corpus(PLAIN, count=2000), written("Ask Prof. Reed|.")]
    assert sum(len(part.tokens) for part in gold.Gold(long).spaced_parts) <= 2 * 3000
    assert sentences(Tokeniser.learn(long), "See Prof. Lee.") == ["See|Prof.|Lee|."]


@pytest.mark.parametrize(
    "writing",
    [
        Writing([True]),
        Writing([True] * 3, [Multiword(2, 4, "x")]),
        Writing([True] * 3, [Multiword(1, 2, "x")]),
        Writing([True] * 3, [Multiword(0, 2, "x"), Multiword(1, 3, "y")]),
    ],
)
def test_writing_that_does_not_fit_its_words_is_refused(writing):
    with pytest.raises(ValueError, match="a spacing for each word"):
        Tokeniser.learn([Sentence.untagged(["a", "b", "c"])._replace(writing=writing)])


@pytest.mark.parametrize("words", ["de", "de\t", "de\tel\n"])
def test_stored_words_that_would_break_the_output_are_refused(words):
    contents = Tokeniser.learn([written("del=de+el|.")]).contents()
    contents["tokeniser.multiwords.seen"][1] = words
    with pytest.raises(ModelError, match="not made of words"):
        Tokeniser.restore(Stored(contents))


def test_any_text_keeps_all_its_characters_under_any_gold():
    chance = random.Random(0)
    signs = [*"aBc1.,!'’\"(-/中あ。ก😀İ\u200d", "lo", "n't", "www.", "é"]

    def token():
        return "".join(chance.choices(signs, k=chance.randint(1, 3)))

    def item():
        kinds = [
            token(),
            token(),
            f"{token()}_{token()}",
            "{0}{1}={0}+{1}".format(token(), token()),
        ]
        return chance.choice(kinds) + chance.choice(" |")

    learned = Tokeniser.learn([written("".join(item() for _ in range(8))) for _ in range(300)])
    text = "".join(chance.choices([*signs, *"   \n"], k=20_000))
    segments = list(learned.split(text))
    assert any(segment.writing.multiwords for segment in segments)
    assert all(form and form == form.strip() for segment in segments for form in segment.forms)
    tokens = [form for s in segments for form in s.writing.tokens(s.forms)[0]]
    assert "".join(tokens).replace(" ", "") == "".join(text.split())


def test_scores_align_the_words_of_multiword_tokens():
    right = [written("Del=De+el mar|."), written("Si|.")]
    assert score(right, [written("Del=de+la mar|. Si|.")]) == (pytest.approx(100 * 5 / 6), 0)
    assert score(right, [written("Del mar."), written("Si|.")]) == (40, 100)


@needs_shared
@pytest.mark.parametrize("language", ["sv", "es"])
def test_gold_improves_on_the_rules_in_a_treebank(language):
    train, test = (SHARED / "data" / language / f"{part}.conllu" for part in ("train", "test"))
    right, text = read_gold(test), raw_text(test.read_text())
    learned = score(right, split(Tokeniser.learn(read_gold(train)), text))
    rules = score(right, split(Tokeniser(), text))
    assert learned.words >= max(rules.words, 99.5)
    assert learned.sentences > rules.sentences
