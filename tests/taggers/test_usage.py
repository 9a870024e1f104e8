import random

from taggers.evaluation import evaluate
from taggers.text import Spelling
from taggers.training import train
from taggers.usage import Usage
from tests.taggers.synthetic import SYLLABLES, sentence

CHANCE = random.Random(0)
# Nothing in a word's spelling tells its kind.
KINDS = {"".join(CHANCE.choices(SYLLABLES, k=4)): "NV"[i % 2] for i in range(400)}
WORDS = list(KINDS)


def test_the_company_that_a_word_keeps_in_untagged_text_tells_its_tag():
    telling = [
        ["the" if KINDS[word] == "N" else "to", word, end] for word in WORDS for end in ".!?"
    ]
    gold, test = (
        [sentence(f"and/C {word}/{KINDS[word]}") for word in words]
        for words in (WORDS[:300], WORDS[300:])
    )
    assert evaluate(train(gold).model, test).unknown_tags < 0.7
    assert evaluate(train(gold, untagged=telling).model, test).unknown_tags > 0.95


def habits(text, *forms):
    usage = Usage.learn([], [line.split() for line in text], seed=0)
    return usage.of(Spelling(list(forms))).tolist()


def test_words_that_take_the_same_endings_share_a_habit():
    walk, jump, fast = habits(
        ["walk", "walked", "jump", "jumped", "fast", "faster"], "walk", "jump", "fast"
    )
    assert walk == jump != fast


def test_a_capital_inside_a_sentence_differs_from_one_at_its_start():
    name, word, other = habits(["Ann x", "we saw Ann", "Red x", "Big x"], "Ann", "Red", "Big")
    assert name[2] != word[2] == other[2]


def test_a_form_outside_the_text_has_no_habits():
    assert set(*habits(["one"], "two")) == {0}
