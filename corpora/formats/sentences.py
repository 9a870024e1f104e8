"""Sentences for words that are split already, in a file that marks them badly or not at all."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

from corpora.formats.base import MAX_SENTENCE_WORDS, Choice, Settings, chosen
from corpora.formats.tag_fields import one_field
from taggers.tokeniser.characters import STOP, pattern
from taggers.tokeniser.sentence_rules import MAX_SENTENCE_TOKENS

MARKS, BOTH, PUNCTUATION = "marks", "both", "punctuation"
_OPTIONS = [
    (MARKS, "Where the file marks it"),
    (BOTH, "Where the file marks it, and after final punctuation"),
    (PUNCTUATION, "Only after final punctuation"),
]
# TreeTagger's for English, French and Italian, for German and Dutch, and for Spanish.
_FINAL_TAGS = frozenset(["SENT", "$.", "FS"])
_STOPS = pattern(rf"{STOP}+")
_CLOSERS = pattern(r"[\p{Pe}\p{Pf}]+|''")
# With fewer words than this, one-word sentences do not show that every other row is empty.
_ENOUGH_WORDS = 5


@lru_cache(maxsize=100_000)
def _is_stop(form: str) -> bool:
    return bool(_STOPS().fullmatch(form))


def has_capitals(forms: Iterable[str]) -> bool:
    return any(form[0].isupper() for form in forms)


def _may_trail(form: str) -> bool:
    """Whether it could belong with final punctuation before it."""
    return form == '"' or _is_stop(form) or bool(_CLOSERS().fullmatch(form))


def _ends(
    forms: Sequence[str],
    tags: Sequence[str | None],
    capitals: Callable[[], bool] | None = None,
    first: int = 0,
) -> Iterator[int]:
    """Each index before which final punctuation, from `first` on, ends a sentence."""
    distinct = set(forms)
    stops = {form for form in distinct if not form.isalnum() and _is_stop(form)}
    finals = {tag for tag in set(tags) if one_field(tag) in _FINAL_TAGS}
    capitals = cache(capitals or partial(has_capitals, distinct))
    start, end = 0, first
    for index in [i for i, form in enumerate(forms) if form in stops or tags[i] in finals]:
        if index < end:
            continue
        end = index + 1
        while end < len(forms) and (
            forms[end] in stops
            or _CLOSERS().fullmatch(forms[end])
            or (
                forms[end] == '"'
                and forms[max(start, end - MAX_SENTENCE_TOKENS) : end].count('"') % 2
            )
        ):
            end += 1
        if end < len(forms) and (
            tags[index] in finals or not (forms[end][0].islower() and capitals())
        ):
            yield (start := end)


def runs_on(forms: Sequence[str], tags: Sequence[str | None]) -> bool:
    """Whether punctuation would end a sentence among these words."""
    return any(_ends(forms, tags))


class Start(NamedTuple):
    """Some words of a file, and those before which it marks a sentence."""

    forms: list[str]
    tags: list[str | None]
    marked: set[int]
    is_certain: bool = False  # The marks can mean nothing else.


def _guess(start: Start, wraps: bool) -> str:
    if start.is_certain:
        return MARKS
    marked, ends = start.marked - {0, len(start.forms)}, set(_ends(start.forms, start.tags))
    if len(start.forms) >= _ENOUGH_WORDS and len(marked) == len(start.forms) - 1:
        return PUNCTUATION
    if wraps and len(ends - marked) > len(ends & marked) < len(marked) / 2:
        return PUNCTUATION
    return MARKS if marked and len(marked) >= len(ends - marked) else BOTH


def choice(settings: Settings, start: Callable[[], Start], *, wraps: bool = False) -> Choice:
    """How sentences are found. `wraps` says that marks are line ends, which may mean nothing."""
    value = chosen(settings, "sentences", _OPTIONS, lambda: _guess(start(), wraps))
    return Choice("sentences", "A sentence ends", value, _OPTIONS)


class Splitter:
    """Finds the sentences of a file a part at a time, as if it saw the whole."""

    def __init__(self, rule: str, capitals: Callable[[], bool] | None = None) -> None:
        """`capitals` says whether any word of the file starts with one."""
        self._rule, self._capitals = rule, capitals
        self._before: list[str] = []  # Among these a quotation may have been opened.

    def _ends(self, forms: Sequence[str], tags: Sequence[str | None]) -> set[int]:
        if self._rule == MARKS:
            return set()
        first = len(self._before)
        ends = _ends([*self._before, *forms], [*[None] * first, *tags], self._capitals, first)
        return {end - first for end in ends}

    def bounds(
        self, forms: Sequence[str], tags: Sequence[str | None], marked: Collection[int], last: bool
    ) -> list[int]:
        """The index at which each sentence starts, and at which the next part must."""
        ends = self._ends(forms, tags)
        longest = MAX_SENTENCE_WORDS if self._rule == MARKS else MAX_SENTENCE_TOKENS
        spans = pairwise(sorted({0, len(forms), *marked, *ends}))
        cuts = [cut for start, end in spans for cut in range(start, end, longest)]
        if last or not cuts:
            return [*cuts, len(forms)]
        while self._rule != MARKS and (cut := cuts[-1]):
            if cut in ends or not _may_trail(forms[cut]):
                start = max((end for end in ends if end <= cut), default=0)
                since = [*(() if start else self._before), *forms[start:cut]]
                self._before = since[-MAX_SENTENCE_TOKENS:]
                break
            cuts.pop()
        return cuts
