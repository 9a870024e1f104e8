"""The distinct forms or lemmas of a project, each under a number."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from corpora.search.values import Comparison
from taggers.arrays import Ints, intern

# Bisecting for one word takes as long as putting this many in a dictionary.
FEW_WORDS = 40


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

    def _look_up(self, word: str) -> int | None:
        return next((n for n in self.in_any_case(word).tolist() if self.words[n] == word), None)

    def matching(self, comparison: Comparison) -> Ints:
        words, value = comparison.exact, comparison.value
        if words is None or value.any_accents:
            return np.flatnonzero(comparison.among_lines(self.text))
        found = np.concatenate([self.in_any_case(word) for word in words])
        return found if value.any_case else found[[self.words[n] in words for n in found]]

    def including(self, words: Sequence[str]) -> tuple["Vocabulary", Ints]:
        """This vocabulary or a longer one, and the numbers of `words` in it."""
        distinct, places = intern(words)
        lines = [word.replace("\n", " ").replace("\0", " ") for word in distinct]
        few = len(lines) * FEW_WORDS < len(self) and "_numbers" not in vars(self)
        find = self._look_up if few else self._numbers.get
        numbers = {line: find(line) for line in lines}
        new = sorted((line for line in numbers if numbers[line] is None), key=str.casefold)
        added = {word: number for number, word in enumerate(new, len(self))}
        numbers.update(added)
        longer = self._extended(added) if added else self
        return longer, np.array([numbers[line] for line in lines], np.int32)[places]

    def _extended(self, added: dict[str, int]) -> "Vocabulary":
        order = self.order.data
        places = [bisect_right(order, word.casefold(), key=self._folded) for word in added]
        text = "\n".join([self.text, *added])
        longer = Vocabulary(text, np.insert(self.order, places, list(added.values())))
        longer.words = [*self.words, *added]
        if "_numbers" in vars(self):
            longer._numbers = self._numbers | added
        return longer

    def only(self, used: Ints) -> tuple["Vocabulary", Ints]:
        """Without the words whose count in `used` is zero, and each old number's new one."""
        kept = used > 0
        kept[0] = True
        renumbered = (np.cumsum(kept) - 1).astype(np.int32)
        text = "\n".join(self.words[number] for number in np.flatnonzero(kept))
        return Vocabulary(text, renumbered[self.order[kept[self.order]]]), renumbered
