"""The distinct forms or lemmas of a project, each under a number."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from corpora.search.values import Comparison
from taggers.arrays import Ints, intern


class Vocabulary:
    """Never changes, so threads can share it. Word 0 is the empty string.

    `text` has one word a line. `order` has their numbers, sorted by the case-folded word.
    """

    def __init__(self, text: str = "", order: Ints | None = None) -> None:
        self.text = text
        self.order = np.zeros(1, np.int32) if order is None else order

    def __len__(self) -> int:
        return len(self.order)

    @cached_property
    def words(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self)), strict=True))

    @cached_property
    def ranks(self) -> Ints:
        """Each word's place in `order`. Words that differ only in case share one."""
        folded = np.array(self.text.casefold().split("\n"), object)[self.order]
        ranks = np.zeros(len(self), np.int64)
        ranks[self.order[1:]] = np.cumsum(folded[1:] != folded[:-1])
        return ranks

    def _folded(self, number: int) -> str:
        return self.words[number].casefold()

    def in_any_case(self, word: str) -> Ints:
        order, folded = self.order.data, word.casefold()
        start = bisect_left(order, folded, key=self._folded)
        return self.order[start : bisect_right(order, folded, start, key=self._folded)]

    def matching(self, comparison: Comparison) -> Ints:
        word, value = comparison.exact, comparison.value
        if word is None or value.any_accents:
            return np.flatnonzero(comparison.among_lines(self.text))
        found = self.in_any_case(word)
        return found if value.any_case else found[[self.words[n] == word for n in found]]

    def including(self, words: Sequence[str]) -> tuple["Vocabulary", Ints]:
        """This vocabulary or a longer one, and the numbers of `words` in it."""
        distinct, places = intern(words)
        lines = [word.replace("\n", " ").replace("\0", " ") for word in distinct]
        new = sorted({line for line in lines if line not in self._numbers}, key=str.casefold)
        longer = self._extended(new) if new else self
        return longer, np.array([longer._numbers[line] for line in lines], np.int32)[places]

    def _extended(self, new: list[str]) -> "Vocabulary":
        order, numbers = self.order.data, range(len(self), len(self) + len(new))
        places = [bisect_right(order, word.casefold(), key=self._folded) for word in new]
        longer = Vocabulary("\n".join([self.text, *new]), np.insert(self.order, places, numbers))
        longer.words = self.words + new
        longer._numbers = self._numbers | dict(zip(new, numbers, strict=True))
        return longer

    def only(self, used: Ints) -> tuple["Vocabulary", Ints]:
        """Without the words whose count in `used` is zero, and each old number's new one."""
        kept = used > 0
        kept[0] = True
        renumbered = (np.cumsum(kept) - 1).astype(np.int32)
        text = "\n".join(self.words[number] for number in np.flatnonzero(kept))
        return Vocabulary(text, renumbered[self.order[kept[self.order]]]), renumbered
