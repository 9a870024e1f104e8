"""The distinct forms or lemmas of a project, each under a number."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, compress, pairwise
from typing import Any

import numpy as np

from corpora.search.values import Comparison
from taggers.arrays import Ints, bounds_of, intern

# Bisecting for one word takes as long as hashing this many.
FEW_WORDS = 100
_CHARACTERS_AT_ONCE = 2**16


def _each_line(text: str) -> Iterator[str]:
    """As `split`, without holding them all."""
    cuts = [-1]
    while (cut := text.find("\n", cuts[-1] + _CHARACTERS_AT_ONCE)) >= 0:
        cuts.append(cut)
    spans = pairwise([*cuts, len(text)])
    return chain.from_iterable(text[start + 1 : end].split("\n") for start, end in spans)


def _hashes(words: Iterable[str]) -> Ints:
    return np.fromiter(map(hash, words), np.int64)


class Lines(Sequence[str]):
    """Those of a text, by their number from 0. A list of them would take five times the memory."""

    def __init__(self, text: str, starts: Ints | None = None) -> None:
        if starts is None:
            starts = bounds_of(np.fromiter(map(len, _each_line(text)), np.int64) + 1)
        self._text, self._starts = text, starts.data

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, number: Any) -> str:
        return self._text[self._starts[number] : self._starts[number + 1] - 1]

    def __iter__(self) -> Iterator[str]:
        return _each_line(self._text)

    def continued(self, text: str, added: Iterable[str]) -> "Lines":
        """`text` has these lines and then the `added` ones."""
        more = self._starts[-1] + np.cumsum([len(line) + 1 for line in added])
        return Lines(text, np.append(self._starts, more))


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
    def words(self) -> Lines:
        return Lines(self.text)

    @cached_property
    def _by_hash(self) -> tuple[Ints, Ints]:
        """The words' hashes in order, and their numbers."""
        hashes = _hashes(self.words)
        numbers = np.argsort(hashes)
        return hashes[numbers], numbers.astype(np.int32)

    @cached_property
    def ranks(self) -> Ints:
        """Each word's place in `order`. Words that differ only in case share one."""
        hashes = _hashes(map(str.casefold, self.words))[self.order]
        differs = hashes[1:] != hashes[:-1]
        for place in np.flatnonzero(~differs).tolist():
            differs[place] = self._folded(self.order[place]) != self._folded(self.order[place + 1])
        ranks = np.zeros(len(self), np.int64)
        ranks[self.order[1:]] = np.cumsum(differs)
        return ranks

    def _folded(self, number: int) -> str:
        return self.words[number].casefold()

    def in_any_case(self, word: str) -> Ints:
        order, folded = self.order.data, word.casefold()
        start = bisect_left(order, folded, key=self._folded)
        return self.order[start : bisect_right(order, folded, start, key=self._folded)]

    def _look_up(self, word: str) -> int | None:
        return next((n for n in self.in_any_case(word).tolist() if self.words[n] == word), None)

    def _look_up_all(self, words: list[str]) -> Iterable[int | None]:
        if len(words) * FEW_WORDS < len(self) and "_by_hash" not in vars(self):
            return map(self._look_up, words)
        (hashes, numbers), wanted = self._by_hash, _hashes(words)
        places = np.searchsorted(hashes, wanted).clip(max=len(hashes) - 1)
        found = np.where(hashes[places] == wanted, numbers[places], -1).tolist()
        return (
            None if n < 0 else n if self.words[n] == word else self._look_up(word)
            for word, n in zip(words, found, strict=True)
        )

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
        numbers = dict(zip(lines, self._look_up_all(lines), strict=True))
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
        longer.words = self.words.continued(text, added)
        return longer

    def only(self, used: Ints) -> tuple["Vocabulary", Ints]:
        """Without the words whose count in `used` is zero, and each old number's new one."""
        kept = used > 0
        kept[0] = True
        renumbered = (np.cumsum(kept) - 1).astype(np.int32)
        text = "\n".join(compress(self.words, kept.data))
        return Vocabulary(text, renumbered[self.order[kept[self.order]]]), renumbered
