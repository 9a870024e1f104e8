"""Lining up passages that were split and joined with the words of the file they came from."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from corpora.formats.base import Passage, Remark
from taggers.tags import NOTHING


class Word(NamedTuple):
    form: str
    tag: str | None
    lemma: str | None
    space: bool
    locator: int
    remark: Remark | None
    sentence: int  # which of the passages
    position: int  # in it


class Run(NamedTuple):
    """Words that stand in the place of some of the file's."""

    old: range
    words: list[Word]

    def is_intact(self, forms: Sequence[str]) -> bool:
        return len(self.old) == len(self.words) == 1 and self.words[0].form == forms[self.old.start]


def stretches(
    firsts: Sequence[int], passages: Iterable[Passage]
) -> Iterator[tuple[range, list[Passage]]]:
    """The fewest sentences of the file, each time, with the passages that replace them.

    `firsts` are the locators at which the file's sentences start.
    """
    numbers = {locator: number for number, locator in enumerate(firsts)}
    held: list[Passage] = []
    start = 0
    for passage in passages:
        first = passage.locators[0]
        if held and first in numbers and held[-1].locators[-1] != first:
            yield range(start, numbers[first]), held
            held, start = [], numbers[first]
        held.append(passage)
    if held:
        yield range(start, len(firsts)), held


def _words(passages: Iterable[Passage]) -> Iterator[Word]:
    for number, p in enumerate(passages):
        words = zip(p.forms, p.tags, p.lemmas, p.spaces, p.locators, strict=True)
        for i, word in enumerate(words):
            yield Word(*word, p.remarks[i] if p.remarks else None, number, i)


def runs(locators: Sequence[int], passages: Iterable[Passage]) -> list[Run]:
    """`locators` are those of the file's words that the passages replace."""
    groups = [list(words) for _, words in groupby(_words(passages), attrgetter("locator"))]
    starts = [*(bisect_left(locators, words[0].locator) for words in groups), len(locators)]
    return [Run(range(*span), words) for span, words in zip(pairwise(starts), groups, strict=True)]


def fresh(name: str, taken: set[str]) -> str:
    """The name, with a number if it is taken. It is taken afterwards."""
    names = chain([name], (f"{name}-{number}" for number in count(2)))
    taken.add(name := next(name for name in names if name not in taken))
    return name


def merged(values: Sequence[str], glue: str = "+") -> str:
    """What joined words had in a place that Tagsift does not model, with nothing lost."""
    return (
        glue.join(dict.fromkeys(v for v in values if v.strip() not in ("", NOTHING))) or values[0]
    )
