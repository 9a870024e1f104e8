"""Sentences for words that are split already, in a file that marks them badly or not at all."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache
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


def _ends(forms: Sequence[str], tags: Sequence[str | None]) -> Iterator[int]:
    """Each index before which final punctuation ends a sentence."""
    distinct = set(forms)
    stops = {form for form in distinct if not form.isalnum() and _is_stop(form)}
    finals = {tag for tag in set(tags) if one_field(tag) in _FINAL_TAGS}
    has_capitals = any(form[0].isupper() for form in distinct)
    start = end = 0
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
            tags[index] in finals or not (has_capitals and forms[end][0].islower())
        ):
            yield (start := end)


def runs_on(forms: Sequence[str], tags: Sequence[str | None]) -> bool:
    """Whether punctuation would end a sentence among these words."""
    return any(_ends(forms, tags))


class Start(NamedTuple):
    """The first words of a file, and those before which it marks a sentence."""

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


def bounds(
    forms: Sequence[str], tags: Sequence[str | None], marked: Collection[int], rule: str
) -> list[int]:
    """The index at which each sentence starts, and the number of words."""
    cuts = {0, len(forms), *marked, *(() if rule == MARKS else _ends(forms, tags))}
    longest = MAX_SENTENCE_WORDS if rule == MARKS else MAX_SENTENCE_TOKENS
    spans = pairwise(sorted(cuts))
    return [*(cut for start, end in spans for cut in range(start, end, longest)), len(forms)]
