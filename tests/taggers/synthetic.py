"""An invented language with agreement, ambiguous endings and any number of tags."""

import random
from itertools import accumulate, product

from taggers.sentence import Sentence

SYLLABLES = ["".join(pair) for pair in product("bdgklmnprstv", "aeiou")]
STEMS_A_CLASS = 600


class Language:
    """Phrases of a preposition, an adjective and a noun, with `2 * cases * genders * 2` tags.

    The preposition decides the case, which endings show only in part: neighbouring cases share
    theirs. `noise` is the share of words whose ending is that of the other number.
    """

    def __init__(self, cases=4, genders=2, noise=0.0):
        self.cases, self.genders, self.noise = cases, genders, noise
        words = random.Random(0)
        self.stems = {
            kind: ["".join(words.choices(SYLLABLES, k=3)) for _ in range(STEMS_A_CLASS)]
            for kind in "AN"
        }
        self.zipf = list(accumulate(1 / rank for rank in range(1, STEMS_A_CLASS + 1)))

    def sentences(self, count, seed=0):
        chance = random.Random(seed)
        phrases = ([self._phrase(chance) for _ in range(3)] for _ in range(count))
        return [Sentence(*map(list, zip(*a, *b, *c, strict=True))) for a, b, c in phrases]

    def _phrase(self, chance):
        case, gender = chance.randrange(self.cases), chance.randrange(self.genders)
        number = chance.randrange(2)
        words = [(SYLLABLES[case], f"P\tCase={case}", SYLLABLES[case])]
        for kind, mark in ("Ay", "Nw"):
            stem = chance.choices(self.stems[kind], cum_weights=self.zipf)[0]
            shown = number ^ (chance.random() < self.noise)
            ending = mark + SYLLABLES[case // 2] + "xz"[shown] + chr(ord("a") + gender)
            tag = f"{kind}\tCase={case}|Gender={gender}|Number={number}"
            words.append((stem + ending, tag, stem + mark))
        return words


def sentence(text):
    """`the/DET/the dogs/NOUN/dog bark`, where what is left out is unknown and `+` is a tab."""
    words = [[*word.replace("+", "\t").split("/"), "", ""] for word in text.split(" ")]
    return Sentence(
        [word[0] for word in words],
        [word[1] or None for word in words],
        [word[2] or None for word in words],
    )


def untagged(sentences):
    return [Sentence.untagged(s.forms) for s in sentences]


def partly_checked(sentences, seed=0):
    """One word of each sentence keeps its analysis."""
    chance = random.Random(seed)
    return [checked_at(s, {chance.randrange(len(s.forms))}) for s in sentences]


def checked_at(whole, places):
    tags, lemmas = ([x if i in places else None for i, x in enumerate(c)] for c in whole[1:3])
    return Sentence(whole.forms, tags, lemmas)
