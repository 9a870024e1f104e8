import random

import numpy as np
import pytest

from taggers.hashing import Pieces
from taggers.lemma_rules import Cased, Rules, find_rule
from taggers.training import train
from tests.taggers.synthetic import sentence


def apply(rule, form):
    rules, arguments = Rules([rule]), (Cased([form]), np.zeros(1, int), np.zeros(1, int))
    (fits,), hashes = rules.attempt(*arguments)
    if not fits:
        return None
    (lemma,) = rules.spell(*arguments)
    assert hashes == Pieces([lemma]).whole
    return lemma


@pytest.mark.parametrize(
    ("form", "lemma", "other", "expected"),
    [
        ("cities", "city", "Ponies", "pony"),
        ("gewerkt", "werken", "gemaakt", "maaken"),
        ("tabu", "kitabu", "kombe", "kikombe"),
        ("Vlaamse", "Vlaams", "Franse", "Frans"),
        ("vlaamse", "Vlaams", "franse", "Frans"),
        ("cities", "city", "dogs", None),
        ("gewerkt", "werken", "werkt", None),
        ("dogs", "dog", "s", None),
    ],
)
def test_a_rule_carries_over_to_the_forms_that_it_fits(form, lemma, other, expected):
    assert apply(find_rule(form, lemma), other) == expected


def test_a_rule_always_gives_back_its_own_lemma():
    chance = random.Random(0)
    for _ in range(2000):
        form, lemma = ("".join(chance.choices("aaabAİßΣ_", k=chance.randint(1, 8))) for _ in "fl")
        assert apply(find_rule(form, lemma), form) == lemma


def analyses(training, form):
    model = train([sentence(word) for word in training.split()]).model
    return [candidate[:2] for candidate in model.tag([sentence(form)]).candidates()[0]]


def test_an_unknown_word_follows_words_that_end_alike():
    training = "cities/N/city ladies/N/lady dogs/N/dog cats/N/cat hens/N/hen"
    assert analyses(training, "ponies")[0] == ("N", "pony")
    assert analyses(training, "rats")[0] == ("N", "rat")


def test_each_tag_comes_with_its_own_lemma():
    assert set(analyses("saw/V/see saw/N/saw", "saw")) >= {("V", "see"), ("N", "saw")}


def test_a_rival_lemma_is_offered_for_the_same_tag():
    assert analyses("axes/N/axe " * 30 + "axes/N/axis", "axes") == [("N", "axe"), ("N", "axis")]


def test_a_checked_lemma_comes_first_even_where_the_lexicon_is_unreliable():
    stems = [f"{c}{v}se" for c in "cdfghlmnprv" for v in "aeiou"]
    regular = " ".join(f"{stem}s/N/{stem} {stem}/N/{stem}" for stem in stems)
    slips = " ".join(f"{stem}s/N/{number}" for number, stem in enumerate(stems))
    training = f"{regular} {slips} base/N/base bases/N/basis"
    assert analyses(training, "bases")[0] == ("N", "basis")


def test_a_lemma_checked_without_its_tag_is_learned():
    assert analyses("dogs/N/dog cats/N/cat mice//mouse", "mice")[0] == ("N", "mouse")


def test_words_without_a_lemma_teach_none():
    assert analyses("dogs/N/dog cats/N/cat rats/N", "rats")[0] == ("N", "rat")


def test_a_project_may_have_no_lemmas():
    model = train([sentence("dogs/N bark/V")]).model
    tagged = model.tag([sentence("cats bark")])
    assert not model.has_lemmas
    assert tagged.best()[1] == [None, None]
    assert tagged.lemma_doubt.tolist() == [0, 0]
    assert tagged.doubt.tolist() == tagged.tag_doubt.tolist()
