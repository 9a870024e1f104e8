"""What the tokeniser knows about each form of the gold data."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress, pairwise

import numpy as np

from taggers.arrays import Bools, Ints, intern
from taggers.hashing import Index, Pieces, combine
from taggers.model_file import Contents, Stored
from taggers.tokeniser.characters import fold
from taggers.tokeniser.storing import (
    restore_integers,
    restore_strings,
    store_integers,
    store_strings,
)
from taggers.tokeniser.word_rules import Vocabulary

# The columns of `Lexicon.counts`: as a token, as the first and the last token of a sentence, and
# as a word inside a multiword token.
TOKEN, FIRST, LAST, PART = range(4)
COUNTS = 4
# `Lexicon.facts` adds: with and without a capital after the start of a sentence; the word class.
CAPITALISED, UNCAPITALISED, WORD_CLASS = range(COUNTS, COUNTS + 3)


class Lexicon:
    """V forms. All that is derived from them is made on first use, which keeps loading quick."""

    def __init__(self, forms: list[str], counts: Ints, word_classes: Ints) -> None:
        self._forms = forms
        self._counts = counts  # [V, COUNTS]
        self._word_classes = word_classes  # [V] from 1, or 0 for a form that had no tag

    @classmethod
    def empty(cls) -> "Lexicon":
        return cls([], np.zeros((0, COUNTS), np.int64), np.zeros(0, np.int64))

    def without(self, counts: Ints) -> "Lexicon":
        """The lexicon of the same text, less a part in which the forms have these counts."""
        left = self._counts - counts
        kept = left.sum(axis=1) > 0
        return Lexicon(list(compress(self._forms, kept)), left[kept], self._word_classes[kept])

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(frozenset(compress(self._forms, self._counts[:, TOKEN].tolist())))

    def facts(self, folded: Sequence[str]) -> Ints:
        """[R, 7] counts and word class of folded forms: all zero for one that is unknown."""
        places, table = self._folded
        return table[np.array([places.get(form, -1) for form in folded], np.int64)]

    def has(self, folded: Sequence[str]) -> Bools:
        return np.array([form in self._folded[0] for form in folded], bool)

    def knows(self, pieces: Ints) -> Bools:
        """Whether each hash, as `Pieces` makes them, is that of a folded form."""
        return self._index.find(combine(0, pieces)) >= 0

    @cached_property
    def spaced_pairs(self) -> dict[str, set[str]]:
        """For each folded part of a word with spaces, the parts that have followed it."""
        pairs: dict[str, set[str]] = {}
        for parts in (fold(form).split() for form in self._forms if " " in form):
            for first, second in pairwise(parts):
                pairs.setdefault(first, set()).add(second)
        return pairs

    @cached_property
    def _folded(self) -> tuple[dict[str, int], Ints]:
        folded, rows = intern(map(fold, self._forms))
        capitalised = np.array([form[:1].isupper() for form in self._forms], bool)
        inside = self._counts[:, TOKEN] - self._counts[:, FIRST]
        columns = [*self._counts.T, inside * capitalised, inside * ~capitalised]
        table = np.zeros((len(folded) + 1, WORD_CLASS + 1), np.int64)
        for number, column in enumerate(columns):
            table[:, number] = np.bincount(rows, column, len(table))
        commonest_first = np.argsort(-self._counts[:, TOKEN], kind="stable")
        firsts = np.unique(rows[commonest_first], return_index=True)[1]
        table[:-1, WORD_CLASS] = self._word_classes[commonest_first[firsts]]
        return dict(zip(folded, range(len(folded)), strict=True)), table

    @cached_property
    def _index(self) -> Index:
        return Index(np.sort(combine(0, Pieces(list(self._folded[0])).whole)))

    def contents(self, name: str) -> Contents:
        rows = np.column_stack([self._counts, self._word_classes])
        return store_strings(f"{name}.forms", self._forms) | store_integers(
            f"{name}.counts", rows.T
        )

    @classmethod
    def restore(cls, stored: Stored, name: str) -> "Lexicon":
        forms = restore_strings(stored, f"{name}.forms")
        values = restore_integers(stored, f"{name}.counts", (COUNTS + 1) * len(forms))
        rows = values.reshape(COUNTS + 1, len(forms)).T
        return cls(forms, rows[:, :COUNTS], rows[:, COUNTS])
