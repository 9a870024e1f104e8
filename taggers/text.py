"""Sentences as arrays, so that work is done once for each distinct form."""

import unicodedata
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from taggers.arrays import Ints, bounds_of, intern
from taggers.hashing import Pieces, combine
from taggers.sentence import Sentence

_SHAPE_OF_CATEGORY = {"Lu": "A", "Lt": "A", "Ll": "a", "Lo": "x", "Lm": "x", "Nd": "9"}
# Longer shapes, such as those of addresses, hardly ever recur.
_LONGEST_SHAPE = 5


class Spelling:
    """How V forms are written. Every array has V rows."""

    def __init__(self, forms: list[str]) -> None:
        self.forms = forms
        self.exact = combine(0, Pieces(forms).whole)
        self.pieces = Pieces([form.lower() for form in forms])
        self.folded = combine(0, self.pieces.whole)
        self.capitalised = np.array([form[:1].istitle() for form in forms], bool)


class Text(NamedTuple):
    """S sentences of N words in all, with V distinct forms."""

    spelling: Spelling
    words: Ints  # [N] each word's place among the distinct forms
    bounds: Ints  # [S + 1] where each sentence starts

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> "Text":
        for sentence in sentences:
            if not len(sentence.forms) == len(sentence.tags) == len(sentence.lemmas):
                raise ValueError("A sentence needs one tag and one lemma, or None, for each form.")
        forms, words = intern(form for sentence in sentences for form in sentence.forms)
        return cls(Spelling(forms), words, bounds_of([len(s.forms) for s in sentences]))

    def sentence_numbers(self) -> Ints:
        """[N] the sentence that each word is in."""
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))


def shape(form: str) -> str:
    """The kinds of character in a form, without repeats: `Aa-9` for `Covid-19`."""
    if form.isalpha() and form[1:].islower():  # most words, without the loop below
        return "Aa" if form[0].istitle() else "a"
    categories = map(unicodedata.category, form)
    kinds = (
        _SHAPE_OF_CATEGORY.get(category, character)
        for character, category in zip(form, categories, strict=True)
        if category[0] != "M"
    )
    return "".join(kind for kind, _ in groupby(kinds))[:_LONGEST_SHAPE]
