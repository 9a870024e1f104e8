"""The running text of a file: marked words, and runs of text that a tokeniser must split.

Both are units. A marked word takes up one locator, and a run one for each of its characters.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeVar

from corpora.formats.base import MAX_SENTENCE_WORDS, Candidate, Passage
from corpora.formats.xml.runs import Run
from corpora.formats.xml.tree import Tree
from taggers.arrays import bounds_of
from taggers.sentence import Multiword, spaced_inside
from taggers.tokeniser import Tokeniser

_Value = TypeVar("_Value")

NONE = -1
_STOPS = ".!?…。！？؟।॥"
_CLOSERS = frozenset(")]}”’»」』）")
_QUOTES = frozenset("\"'")
# Words without `<s>` or any full stop are cut into sentences of this length.
_LONGEST_GUESS = 200


class Stretch(NamedTuple):
    """Units from `first` up to the next stretch's. No sentence of the file crosses its ends."""

    first: int
    sentence: int  # The element that makes it one sentence, or NONE.
    block: int  # The same for all stretches of a paragraph.
    document: int


class Word(NamedTuple):
    form: str
    tag: str | None
    lemma: str | None


@dataclass
class Marked:
    """What the file says of each unit. For a run, these hold nothing."""

    forms: list[str]
    tags: list[str | None]
    lemmas: list[str | None]
    spaces: list[bool]
    candidates: list[list[Candidate]] | None = None
    # The words of multiword tokens.
    parts: dict[int, list[Word]] = field(default_factory=dict)


def guessed_starts(forms: list[str]) -> Iterator[int]:
    """Where sentences start, after the first: after a stop and the quotes that close with it."""
    has_ended, last, quoted = False, 0, set[str]()
    for index, form in enumerate(forms):
        is_stop = not form.strip(_STOPS)
        closes = form in _CLOSERS or form in quoted
        if (has_ended and not (is_stop or closes)) or index - last == _LONGEST_GUESS:
            yield index
            has_ended, last = False, index
        if form in _QUOTES:
            quoted ^= {form}
        has_ended |= is_stop


def _extend(passage: Passage, other: Passage) -> None:
    shift = len(passage.forms)
    passage.multiwords += [Multiword(a + shift, b + shift, form) for a, b, form in other.multiwords]
    passage.forms += other.forms
    passage.tags += other.tags
    passage.lemmas += other.lemmas
    passage.spaces += other.spaces
    passage.locators += other.locators
    if passage.candidates is not None or other.candidates is not None:
        passage.candidates = [
            *(passage.candidates or [[] for _ in range(shift)]),
            *(other.candidates or [[] for _ in other.forms]),
        ]


@dataclass
class Layout:
    tree: Tree
    elements: list[int] = field(default_factory=list)  # A word, or what a run stands in.
    runs: dict[int, Run] = field(default_factory=dict)
    stretches: list[Stretch] = field(default_factory=list)

    @cached_property
    def locators(self) -> list[int]:
        """Each unit's first."""
        if not self.runs:
            return list(range(len(self.elements)))
        sizes = [1] * len(self.elements)
        for unit, run in self.runs.items():
            sizes[unit] = len(run.text)
        return [0, *accumulate(sizes)][:-1]

    @cached_property
    def firsts(self) -> list[int]:
        """The bounds of the stretches."""
        return [*(stretch.first for stretch in self.stretches), len(self.elements)]

    @cached_property
    def words(self) -> list[int]:
        """The elements of marked words."""
        return [e for unit, e in enumerate(self.elements) if unit not in self.runs]

    def by_unit(self, values: Sequence[_Value], blank: _Value) -> list[_Value]:
        """Values of the marked words, with a blank for each run."""
        if not self.runs:
            return list(values[: len(self.elements)])
        rest = iter(values)
        return [blank if unit in self.runs else next(rest) for unit in range(len(self.elements))]

    def marked(
        self,
        forms: list[str],
        spaces: list[bool],
        tags: list[str | None],
        lemmas: list[str | None],
        parts: dict[int, list[int]],
        inner_forms: list[str],
    ) -> Marked:
        """Tags and lemmas are those of the marked words, and then those of the words inside."""
        inner = map(Word, inner_forms, tags[len(self.words) :], lemmas[len(self.words) :])
        words = {unit: [next(inner) for _ in found] for unit, found in parts.items()}
        return Marked(
            forms, self.by_unit(tags, None), self.by_unit(lemmas, None), spaces, None, words
        )

    def unit_at(self, locator: int) -> int:
        return bisect_right(self.locators, locator) - 1

    def stretch_at(self, unit: int) -> int:
        return bisect_right(self.firsts, unit) - 1

    def tokenised(self, tokeniser: Tokeniser) -> dict[int, list[Passage]]:
        """The sentences of each run."""
        found: dict[int, list[Passage]] = {unit: [] for unit in self.runs}
        units, texts = list(self.runs), [run.text for run in self.runs.values()]
        starts = bounds_of([len(text) + 2 for text in texts]).tolist()
        for forms, offsets, writing in tokeniser.split("\n\n".join(texts)) if texts else ():
            index = bisect_right(starts, offsets[0]) - 1
            shift, size = self.locators[units[index]] - starts[index], len(forms)
            locators, spaces = [offset + shift for offset in offsets], list(writing.spaces)
            found[units[index]].append(
                Passage(
                    forms, [None] * size, [None] * size, spaces, locators, [*writing.multiwords]
                )
            )
        return found

    def _slice(self, marked: Marked, first: int, stop: int) -> Passage:
        span = slice(first, stop)
        passage = Passage(
            *(marked.forms[span], marked.tags[span], marked.lemmas[span], marked.spaces[span]),
            self.locators[span],
            candidates=marked.candidates and marked.candidates[span],
        )
        if not marked.parts or marked.parts.keys().isdisjoint(range(first, stop)):
            return passage
        passage = Passage([], [], [], [], [])
        for unit in range(first, stop):
            token = marked.forms[unit]
            words = marked.parts.get(unit) or [Word(token, marked.tags[unit], marked.lemmas[unit])]
            forms, tags, lemmas = map(list, zip(*words, strict=True))
            spaces = [*spaced_inside(token, forms), marked.spaces[unit]]
            part = Passage(forms, tags, lemmas, spaces, [self.locators[unit]] * len(words))
            if len(words) > 1:
                part.multiwords = [Multiword(0, len(words), token)]
            elif marked.candidates:
                part.candidates = [marked.candidates[unit]]
            _extend(passage, part)
        return passage

    def marked_starts(self, marked: Marked, index: int) -> list[int]:
        """The units of a stretch that start a sentence, as far as its marked words tell."""
        first, stop = self.firsts[index : index + 2]
        if self.stretches[index].sentence != NONE:
            return [first]
        # A run's form is empty, which would pass for a stop.
        forms = [form or "x" for form in marked.forms[first:stop]]
        return [first, *(first + start for start in guessed_starts(forms))]

    def _mixed(
        self, marked: Marked, units: range, tokenised: dict[int, list[Passage]], is_one: bool
    ) -> list[Passage]:
        """The sentences of units among which there are runs."""
        passages = [Passage([], [], [], [], [])]
        for unit in units:
            parts = tokenised[unit] if unit in tokenised else [self._slice(marked, unit, unit + 1)]
            if parts:
                parts[-1].spaces[-1] = marked.spaces[unit]
            for number, part in enumerate(parts):
                before = passages[-1].forms
                follows_stop = unit - 1 in tokenised and before and not before[-1].strip(_STOPS)
                if not is_one and (number or follows_stop):
                    passages.append(part)
                else:
                    _extend(passages[-1], part)
        return [passage for passage in passages if passage.forms]

    def passages(self, marked: Marked, tokeniser: Tokeniser) -> Iterator[tuple[Stretch, Passage]]:
        tokenised, block = self.tokenised(tokeniser), None
        for index, stretch in enumerate(self.stretches):
            bounds = [*self.marked_starts(marked, index), self.firsts[index + 1]]
            for first, stop in pairwise(bounds):
                units, is_one = range(first, stop), stretch.sentence != NONE
                if tokenised and not tokenised.keys().isdisjoint(units):
                    passages = self._mixed(marked, units, tokenised, is_one)
                else:
                    passages = [self._slice(marked, first, stop)]
                for passage in passages:
                    if len(passage.forms) > MAX_SENTENCE_WORDS:
                        cause = f"a sentence may have at most {MAX_SENTENCE_WORDS:,} words"
                        raise self.tree.error(self.elements[first], cause)
                    passage.starts_paragraph, block = stretch.block != block, stretch.block
                    yield stretch, passage
