import io

import pytest

from taggers.model import Model
from taggers.sentence import Sentence
from taggers.training import train
from taggers.updating import update
from taggers.word_list import WordList

NOUN, VERB, ADV = "NOUN\tNN", "VERB\tVB", "ADV\tRB"
GOLD = [
    Sentence(["the", noun, verb], ["DET\tDT", NOUN, VERB], ["the", noun, verb[:-1]])
    for noun in ("cat", "dog", "horse", "bird")
    for verb in ("runs", "sleeps", "eats")
]
ENTRIES = [
    ("cat", NOUN, "cat"),
    ("runs", VERB, "run"),
    ("geese", NOUN, "goose"),
    ("went", "\tVB", "go"),
    ("saw", NOUN, "saw"),
    ("saw", VERB, "see"),
    ("often", ADV, ""),
]


@pytest.fixture(scope="module")
def model():
    return train(GOLD, word_list=WordList.of(ENTRIES)).model


def analyses(model, text):
    return list(zip(*model.tag([Sentence.untagged(text.split())]).best(), strict=True))


def test_listed_words_that_training_lacks_get_their_tags_and_lemmas(model):
    assert analyses(model, "Geese went") == [(NOUN, "goose"), (VERB, "go")]


def test_context_chooses_among_the_listed_analyses(model):
    assert analyses(model, "the saw saw")[1:] == [(NOUN, "saw"), (VERB, "see")]


def test_a_tag_that_only_the_list_has_can_be_assigned(model):
    assert analyses(model, "often") == [(ADV, "often")]


def test_a_partial_tag_stands_for_fuller_ones_that_training_lacks():
    model = train(GOLD, word_list=WordList.of([("often", "\tRB", "")], [ADV, "X\tX"])).model
    assert (analyses(model, "often")[0][0], "X\tX" in model.tags) == (ADV, False)


def test_a_checked_lemma_comes_before_a_listed_one():
    model = train(GOLD, word_list=WordList.of([("runs", VERB, "running")])).model
    assert analyses(model, "the cat runs")[2] == (VERB, "run")


def test_the_list_is_saved_with_the_model(model):
    file, text = io.BytesIO(), [Sentence.untagged(["the", "geese", "saw", "nothing"])]
    model.save(file)
    assert Model.load(file).tag(text).candidates() == model.tag(text).candidates()
    assert len(model.tag([])) == 0


def test_an_update_keeps_the_list_and_a_changed_list_calls_for_training_afresh(model):
    more = [*GOLD, Sentence(["the", "cow"], [None, NOUN], [None, "cow"])]
    updated = update(model, more, word_list=WordList.of(ENTRIES))
    assert analyses(updated, "geese") == [(NOUN, "goose")]
    assert update(model, more, word_list=WordList.of([*ENTRIES, ("ox", NOUN, "ox")])) is None


def test_a_list_without_tags_is_no_list():
    assert WordList.of([("a", "\t", "a")]) is None
