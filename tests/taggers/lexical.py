"""An invented language in which nothing but the word itself tells its tag."""

import random

from taggers.sentence import Sentence
from tests.taggers.synthetic import SYLLABLES

OURS = ["N|ev", "N|mv", "WW|ev", "WW|mv"]
THEIRS = ["nn", "nns", "vbz", "vbp"]
_chance = random.Random(0)
WORDS = {"".join(_chance.choices(SYLLABLES, k=4)): _chance.randrange(4) for _ in range(600)}


def sentences(count, seed, tags=OURS):
    chance = random.Random(seed)
    rows = (chance.sample(list(WORDS), 8) for _ in range(count))
    return [Sentence(forms, [tags[WORDS[form]] for form in forms], [None] * 8) for forms in rows]


def accuracy(tags, gold):
    due = [tag for sentence in gold for tag in sentence.tags]
    return sum(map(str.__eq__, tags, due)) / len(due)
