"""Which words of the passages stand for which units of the file."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress, repeat
from operator import ne
from typing import NamedTuple

import numpy as np

from corpora.formats.base import Passage, Remark
from corpora.formats.memory import memo
from corpora.formats.xml.layout import NONE, Layout, Marked, Word, guessed_starts
from corpora.formats.xml.runs import Run
from taggers.tokeniser import Tokeniser

NewWords = Callable[[Passage, str], list[str]]
_SOME_ID = "ID"


class Token(NamedTuple):
    """A word of the passages, or a multiword token."""

    form: str
    tag: str | None
    lemma: str | None
    space: bool
    remark: Remark | None
    starts_sentence: bool
    locator: int
    parts: tuple["Token", ...] = ()


class Group(NamedTuple):
    """Tokens that replace a run, or one or more marked words."""

    units: range
    tokens: list[Token]

    @property
    def is_recut(self) -> bool:
        """For marked words: whether they were split or joined."""
        return len(self.units) > 1 or len(self.tokens) > 1


def tokens_of(passage: Passage) -> list[Token]:
    size = len(passage.forms)
    columns = (passage.forms, passage.tags, passage.lemmas, passage.spaces)
    starts = [True, *[False] * (size - 1)]
    remarks: Sequence[Remark | None] = passage.remarks or (None,) * size
    tokens = list(map(Token, *columns, remarks, starts, passage.locators))
    for start, end, form in reversed(passage.multiwords):
        parts, first = tuple(tokens[start:end]), tokens[start]
        whole = Token(form, None, None, parts[-1].space, None, not start, first.locator, parts)
        tokens[start:end] = [whole]
    return tokens


def new_words(markup: Callable[[Token, str], str]) -> NewWords:
    """Gives a passage's elements, whose ids are numbered after a prefix.

    `markup` makes a token's element with an id, before any other attribute. That is slow, so it
    is done once for words that are alike.
    """

    def around_id(token: Token) -> list[str]:
        return markup(token, _SOME_ID).split(_SOME_ID, 1)

    known = memo(lambda word: around_id(Token._make((*word, False, 0, ()))))

    def elements(passage: Passage, prefix: str) -> list[str]:
        columns = passage.forms, passage.tags, passage.lemmas, passage.spaces
        words = zip(*columns, passage.remarks or repeat(None), strict=False)
        parts: Iterable[list[str]] = map(known, words)
        if passage.multiwords:
            parts = (around_id(t) if t.parts else known(t[:5]) for t in tokens_of(passage))
        return [f"{before}{prefix}{n}{after}" for n, (before, after) in enumerate(parts, 1)]

    return elements


def words_in(tokens: Iterable[Token]) -> Iterator[Token]:
    return (word for token in tokens for word in token.parts or [token])


def _size(form: str) -> int:
    return len(unicodedata.normalize("NFD", "".join(form.split())))


class Alignment:
    """Most sentences stand as they did. Of those it keeps only the `news`, which is far quicker."""

    def __init__(self, layout: Layout, marked: Marked, passages: Iterable[Passage]) -> None:
        self.layout, self.marked = layout, marked
        self.tokens: list[Token] = []
        self.news: list[Token] = []  # Those whose annotation may have changed.
        self.deleted: set[int] = set()  # The elements of documents.
        self._intact: set[int] = set()  # Stretches.
        for passage in passages:
            if passage.deleted:
                stretch = layout.stretch_at(layout.unit_at(passage.locators[0]))
                self.deleted.add(layout.stretches[stretch].document)
            elif layout.runs or not self._take_intact(passage):
                self.tokens += tokens_of(passage)
        locators = [token.locator for token in self.tokens]
        # The tokens of each unit.
        self._bounds = [*np.searchsorted(locators, layout.locators).tolist(), len(locators)]
        self.marks_runs = self._has_news_of_runs()

    def _take_intact(self, passage: Passage) -> bool:
        """Whether it has just one sentence element's words. With no runs, locators are units."""
        layout, marked, p = self.layout, self.marked, passage
        index = layout.stretch_at(p.locators[0])
        own = slice(*layout.firsts[index : index + 2])
        tokens = tokens_of(p) if p.multiwords else []
        forms = [token.form for token in tokens] or p.forms
        units = [token.locator for token in tokens] or p.locators
        is_same = forms == marked.forms[own] and units == layout.locators[own]
        if not is_same or layout.stretches[index].sentence == NONE:
            return False
        if not tokens:
            remarks: Sequence[Remark | None] = p.remarks or (None,) * len(units)
            old = zip(marked.tags[own], marked.lemmas[own], repeat(None))
            differ = map(ne, zip(p.tags, p.lemmas, remarks, strict=True), old)
            tokens = [
                Token(forms[n], p.tags[n], p.lemmas[n], p.spaces[n], remarks[n], not n, units[n])
                for n in compress(range(len(units)), differ)
            ]
        self.news += tokens
        self._intact.add(index)
        return True

    def _tokens(self, first: int, stop: int) -> list[Token]:
        return self.tokens[self._bounds[first] : self._bounds[stop]]

    def _has_news_of_runs(self) -> bool:
        """Unmarked text stays so only if reading it again would give all that is known of it."""
        layout = self.layout
        if not layout.runs:
            return False
        given = [token for unit in layout.runs for token in self._tokens(unit, unit + 1)]
        if any(word.tag or word.lemma or word.remark for word in words_in(given)):
            return True
        read = [
            token
            for stretch, passage in layout.passages(self.marked, Tokeniser())
            for token in tokens_of(passage)
            if stretch.document not in self.deleted
        ]
        # An edit next to a run changes how the run is read, so any edit counts.
        cuts = [[(t.form, t.starts_sentence) for t in tokens] for tokens in (read, self.tokens)]
        return cuts[0] != cuts[1]

    def groups(self, index: int) -> list[Group]:
        """Those of a stretch. Runs that stay unmarked have none."""
        groups, forms, runs = [], self.marked.forms, self.layout.runs
        # A word that was split and then joined to a neighbour shares a token with it, so a group
        # goes on until its words and its tokens have as many characters.
        first, surplus = self.layout.firsts[index], 0
        for unit in range(first, self.layout.firsts[index + 1]):
            tokens = self._tokens(unit, unit + 1)
            if unit not in runs and (len(tokens) != 1 or tokens[0].form != forms[unit]):
                surplus += sum(_size(token.form) for token in tokens) - _size(forms[unit])
            if surplus > 0:
                continue
            if surplus < 0:
                break
            tokens = tokens if first == unit else self._tokens(first, unit + 1)
            if tokens and (self.marks_runs or unit not in runs):
                groups.append(Group(range(first, unit + 1), tokens))
            first = unit + 1
        if surplus:
            cause = f"the word {forms[first]!r} does not match the words to be written"
            raise self.layout.tree.error(self.layout.elements[first], cause)
        return groups

    def stretches(self) -> Iterator[tuple[int, list[Group]]]:
        """Those that are not intact."""
        for index, stretch in enumerate(self.layout.stretches):
            is_settled = index in self._intact or stretch.document in self.deleted
            if not is_settled and (groups := self.groups(index)):
                yield index, groups

    def is_joined(self, index: int, groups: list[Group]) -> bool:
        """Whether a stretch now goes on with the sentence before it."""
        is_first = groups[0].units.start == self.layout.firsts[index]
        return is_first and not groups[0].tokens[0].starts_sentence

    def needs_sentences(self, index: int, groups: list[Group]) -> bool:
        """Whether a stretch must get `<s>` elements, for reading to find these sentences."""
        layout = self.layout
        if layout.stretches[index].sentence != NONE:
            return False
        if not layout.runs.keys().isdisjoint(range(*layout.firsts[index : index + 2])):
            return self.marks_runs
        # Splitting off or joining a full stop changes the guess too.
        tokens = [token for group in groups for token in group.tokens]
        starts = [n for n, token in enumerate(tokens) if token.starts_sentence]
        return starts != [0, *guessed_starts([token.form for token in tokens])]

    def spans(self, group: Group, run: Run) -> list[tuple[int, int]]:
        """Where the tokens of a run stand in its text."""
        base = self.layout.locators[group.units.start]
        return run.spans([t.form for t in group.tokens], [t.locator - base for t in group.tokens])

    def old(self, unit: int) -> Word:
        marked = self.marked
        return Word(marked.forms[unit], marked.tags[unit], marked.lemmas[unit])
