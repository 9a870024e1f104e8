"""Lining up passages that were split and joined with the words of the file they came from."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count, groupby, pairwise
from operator import attrgetter
from typing import NamedTuple, TypeVar

from corpora.formats.base import Passage, Remark, one_line
from corpora.formats.memory import Taken
from taggers.tags import NOTHING

Old = TypeVar("Old")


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
    olds: Iterable[Old], first_of: Callable[[Old], int], passages: Iterable[Passage]
) -> Iterator[tuple[list[Old], list[Passage]]]:
    """The fewest of the file's sentences or parts, each time, with the passages that replace them.

    `first_of` gives the locator at which one of them starts.
    """
    rest = ((first_of(old), old) for old in olds)
    coming = None
    taken: list[Old] = []
    held: list[Passage] = []
    for passage in passages:
        first, coming = passage.locators[0], coming or next(rest, None)
        while coming and coming[0] < first:
            taken.append(coming[1])
            coming = next(rest, None)
        if held and coming and coming[0] == first != held[-1].locators[-1]:
            yield taken, held
            taken, held = [], []
        held.append(passage)
    if held:
        yield taken + [old for _, old in chain([coming] if coming else [], rest)], held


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


def fresh(name: str, taken: set[str] | Taken) -> str:
    """The name, with a number if it is taken. It is taken afterwards."""
    if name in taken:
        name = next(free for n in count(2) if (free := f"{name}-{n}") not in taken)
    taken.add(name)
    return name


def namer(default: str) -> Callable[[Passage], str]:
    """Gives the document that a passage starts a name that no other has."""
    taken, numbers = Taken(), count(2)

    def name(passage: Passage) -> str:
        if not passage.starts_document and default in taken:  # `fresh` would count from the start.
            return fresh(f"{default}-{next(numbers)}", taken)
        return fresh(one_line(passage.starts_document or default), taken)

    return name


def merged(values: Sequence[str], glue: str = "+") -> str:
    """What joined words had in a place that Tagsift does not model, with nothing lost."""
    return (
        glue.join(dict.fromkeys(v for v in values if v.strip() not in ("", NOTHING))) or values[0]
    )
