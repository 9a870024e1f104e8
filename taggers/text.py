"""Sentences as arrays, so that work is done once for each distinct form."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from taggers.arrays import Hashes, Ints, bounds_of, expand, intern, ranks_in_runs, run_bounds
from taggers.hashing import Pieces, combine, translate
from taggers.sentence import Sentence, lengths_of
from taggers.tags import parts

_SHAPE_OF_CATEGORY = {"Lu": "A", "Lt": "A", "Ll": "a", "Lo": "x", "Lm": "x", "Nd": "9"}
_PLAIN = {**dict.fromkeys("‘’‚`´", "'"), **dict.fromkeys("„‟", '"'), "…": "."}
_PLAIN_OF_CATEGORY = {"Nd": "0", "Pi": '"', "Pf": '"', "Pd": "-", "Ps": "(", "Pe": ")", "Sc": "$"}
# Longer shapes, such as those of addresses, hardly ever recur.
_LONGEST_SHAPE = 5


class Spelling:
    """How V forms are written. Every array has V rows."""

    def __init__(self, forms: list[str]) -> None:
        self.forms = forms
        self._written = Pieces(forms)
        self.exact = combine(0, self._written.whole)
        self.pieces = Pieces(list(map(str.lower, forms)), _plain)
        self.folded = combine(0, self.pieces.whole)
        self._kinds, lengths = translate(self._written.codes, _kind), self._written.lengths
        firsts = np.append(self._kinds, 0)[bounds_of(lengths)[:-1]]
        self.capitalised = (firsts == ord("A")) & (lengths > 0)

    def of(self, places: Ints) -> "Spelling":
        return Spelling([self.forms[place] for place in places.tolist()])

    def shapes(self) -> Hashes:
        """The kinds of character in each form, without repeats: `Aa-9` for `Covid-19`."""
        shown = self._kinds > 0
        kinds = self._kinds[shown]
        forms = np.repeat(np.arange(len(self.forms)), self._written.lengths)[shown]
        changes = run_bounds(forms << 21 | kinds)[:-1]
        forms, kinds, ranks = forms[changes], kinds[changes], ranks_in_runs(forms[changes])
        shapes = np.zeros(len(self.forms), np.uint64)
        np.add.at(shapes, forms, combine(0, kinds, ranks) * (ranks < _LONGEST_SHAPE))
        return shapes


class Text(NamedTuple):
    """S sentences of N words in all, with V distinct forms."""

    spelling: Spelling
    words: Ints  # [N] each word's place among the distinct forms
    bounds: Ints  # [S + 1] where each sentence starts
    # [N, K] the place in `helper_tags` of each helper tagger's tag, or 0. None without helpers.
    helped: Ints | None = None
    helper_tags: Sequence[str] = ("",)

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> "Text":
        for sentence in sentences:
            if not len(sentence.forms) == len(sentence.tags) == len(sentence.lemmas):
                raise ValueError("A sentence needs one tag and one lemma, or None, for each form.")
        forms, words = intern(chain.from_iterable([sentence.forms for sentence in sentences]))
        bounds = bounds_of(lengths_of(sentences))
        return cls(Spelling(forms), words, bounds, *_helped(sentences))

    def part(self, sentences: Ints) -> tuple["Text", Ints]:
        """These sentences alone, and the places that their words have here."""
        starts, ends = self.bounds[sentences], self.bounds[sentences + 1]
        places = expand(starts, ends)[1]
        helped = None if self.helped is None else self.helped[places]
        words, bounds = self.words[places], bounds_of(ends - starts)
        return self._replace(words=words, bounds=bounds, helped=helped), places

    def compact(self) -> "Text":
        """The same text without the forms that it does not use."""
        used, words = np.unique(self.words, return_inverse=True)
        return self._replace(spelling=self.spelling.of(used), words=words)

    def paired(self) -> tuple["Text", Ints]:
        """The text with a form for each set of helpers' tags that it has, and their rows here."""
        pairs = combine(0, self.words, *(() if self.helped is None else self.helped.T))
        _, firsts, words = np.unique(pairs, return_index=True, return_inverse=True)
        rows = self.words[firsts]
        return self._replace(spelling=self.spelling.of(rows), words=words), rows

    def helper_keys(self) -> Hashes:
        """[N, K] hashes of the helpers' tags. 0 stands for no tag."""
        said = np.zeros((len(self.words), 0), np.int64) if self.helped is None else self.helped
        return helper_tag_keys(self.helper_tags)[said]

    def sentences(self) -> list[list[str]]:
        forms = np.array(self.spelling.forms, object)[self.words].tolist()
        return [forms[start:end] for start, end in pairwise(self.bounds.tolist())]

    def sentence_numbers(self) -> Ints:
        """[N] the sentence that each word is in."""
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))


def _helped(sentences: Sequence[Sentence]) -> tuple[Ints | None, Sequence[str]]:
    if not (helpers := max([len(sentence.helped) for sentence in sentences], default=0)):
        return None, ("",)
    if any(len(tags) != len(s.forms) for s in sentences for tags in s.helped):
        raise ValueError("A sentence needs one tag of each helper, or an empty one, for each form.")
    rows = (s.helped_by(helper) for helper in range(helpers) for s in sentences)
    tags, places = intern(chain([""], chain.from_iterable(rows)))
    return places[1:].reshape(helpers, -1).T, tags


def helper_tag_keys(tags: Sequence[str]) -> Hashes:
    """0 for no tag. `N(soort,ev)` and `N|soort|ev` hash alike, as a tagger's files may differ."""
    spelt = Pieces(["|".join(parts(tag)) for tag in tags])
    keys: Hashes = combine(0, spelt.whole) * (spelt.lengths > 0)
    return keys


@cache
def _plain(code: int) -> int:
    """One digit, quotation mark, dash and so on stands for all, since gold data has only some."""
    character = chr(code)
    category = unicodedata.category(character)
    return ord(_PLAIN.get(character) or _PLAIN_OF_CATEGORY.get(category, character))


@cache
def _kind(code: int) -> int:
    """The character that stands for this one in a shape, or 0 for a combining mark."""
    category = unicodedata.category(chr(code))
    return 0 if category[0] == "M" else ord(_SHAPE_OF_CATEGORY.get(category, chr(_plain(code))))
