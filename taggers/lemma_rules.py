"""Edit rules that turn a form into its lemma, and that carry over to other forms."""

from collections.abc import Callable
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Hashes, Ints, Objects, unique
from taggers.hashing import Pieces, join

CASINGS: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "keep": str,
    "title": str.capitalize,
}
# Inflectional prefixes are short. Looking further finds stems that match by chance.
_LONGEST_PREFIX = 4
_SHORTEST_STEM_AFTER_PREFIX = 3


class Rule(NamedTuple):
    """Change the case, then replace the start and the end of the form."""

    casing: str
    old_start: str
    new_start: str
    old_end: str
    new_end: str


KEEP = Rule("keep", "", "", "", "")


class Cased:
    """V forms in each of the casings: form v in casing k is string `k * V + v`."""

    def __init__(self, forms: list[str]) -> None:
        self.count = len(forms)
        self.strings = list(chain(*(map(change, forms) for change in CASINGS.values())))
        self.pieces = Pieces(self.strings)


class Rules:
    """Many rules, tried on many forms at once. Strings are made only for the results wanted."""

    def __init__(self, rules: list[Rule]) -> None:
        self.rules = rules
        self._casings = np.array([list(CASINGS).index(rule.casing) for rule in rules])
        _, *affixes = zip(*rules, strict=True)
        self._old_start, self._new_start, self.old_end, self._new_end = map(Pieces, affixes)
        self._new_starts, self._new_ends = np.array(affixes[1::2], object)
        self._edits = np.array([any(rule[1:]) for rule in rules])

    def attempt(self, forms: Cased, words: Ints, rules: Ints) -> tuple[Bools, Hashes]:
        """Whether each of R rules fits its word, and if so the `Pieces` hash of the lemma."""
        strings, cut = self._casings[rules] * forms.count + words, forms.pieces.cut
        lengths = forms.pieces.lengths[strings]
        start = np.minimum(self._old_start.lengths[rules], lengths)
        end = np.maximum(lengths - self.old_end.lengths[rules], start)
        front = self._new_start.lengths[rules]
        fits = (
            (cut(strings, 0 * start, start) == self._old_start.whole[rules])
            & (cut(strings, end, lengths) == self.old_end.whole[rules])
            & (front + end - start + self._new_end.lengths[rules] > 0)
        )
        stems = join(self._new_start.whole[rules], front, cut(strings, start, end))
        return fits, join(stems, front + end - start, self._new_end.whole[rules])

    def spell(self, forms: Cased, words: Ints, rules: Ints) -> Objects:
        """[R] the lemmas that these rules give the words that they fit."""
        pairs, places = unique(words * len(self.rules) + rules)
        words, rules = np.divmod(pairs, len(self.rules))
        strings = self._casings[rules] * forms.count + words
        lemmas = np.array(forms.strings, object)[strings]
        edited = np.flatnonzero(self._edits[rules])
        rules, strings = rules[edited], strings[edited]
        ends = forms.pieces.lengths[strings] - self.old_end.lengths[rules]
        spans = map(slice, self._old_start.lengths[rules].tolist(), ends.tolist())
        lemmas[edited] = list(map(str.__getitem__, lemmas[edited], spans))
        lemmas[edited] = self._new_starts[rules] + lemmas[edited] + self._new_ends[rules]
        made: Objects = lemmas[places]
        return made


def _shared_start(first: str, second: str) -> int:
    length = min(len(first), len(second))
    return next((i for i in range(length) if first[i] != second[i]), length)


@lru_cache(maxsize=2**17)  # Each retraining asks about nearly the same words again.
def find_rule(form: str, lemma: str) -> Rule:
    """The rule that gives this lemma and keeps the most of the form."""
    best, longest = Rule("lower", "", "", form.lower(), lemma), 0
    for casing, change in CASINGS.items():
        cased = change(form)
        if cased == lemma:
            return Rule(casing, "", "", "", "")
        kept = _shared_start(cased, lemma)
        if kept > longest:
            best, longest = Rule(casing, "", "", cased[kept:], lemma[kept:]), kept
    if longest >= _SHORTEST_STEM_AFTER_PREFIX:
        return best
    lower = form.lower()
    for i in range(min(_LONGEST_PREFIX, len(lower) - _SHORTEST_STEM_AFTER_PREFIX) + 1):
        j = lemma.find(lower[i : i + _SHORTEST_STEM_AFTER_PREFIX])
        kept = _shared_start(lower[i:], lemma[j:]) if 0 <= j <= _LONGEST_PREFIX else 0
        if kept > longest:
            best = Rule("lower", lower[:i], lemma[:j], lower[i + kept :], lemma[j + kept :])
            longest = kept
    return best
