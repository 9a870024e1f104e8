"""The rules for full stops and for the ends of sentences, in any language."""

from collections.abc import Iterator, Sequence

import numpy as np
import regex

from taggers.arrays import Bools
from taggers.tokeniser.characters import COMMAS, SPACE, STOP, Class, pattern, starts_lower
from taggers.tokeniser.tokens import Tokens
from taggers.tokeniser.word_rules import Vocabulary

# Longer than nearly any real sentence, and still small enough to show on one screen.
MAX_SENTENCE_TOKENS = 250

_STOPS = pattern(rf"{STOP}+")
_CLOSER = pattern(
    rf"""[\p{{Pe}}\p{{Extended_Pictographic}}] | [:;]-?[()DP]
    | (?<!{SPACE}) (?:\p{{Pf}} | [\p{{Pi}}"'] (?![\p{{L}}\p{{N}}]))
    | \p{{Pf}} (?![\p{{L}}\p{{N}}])""",
    regex.VERBOSE,
)
_CLAUSE_ENDS = frozenset(";:؛；：")
_DASHES_AND_BRACKETS = frozenset("-–—)]")


def _after_closers(tokens: Tokens, stop: int) -> tuple[int, str]:
    """The token after a stop and its closing quotes and brackets; "" at the end of a passage."""
    index = stop + 1
    while not tokens.opens[index]:
        form = tokens.forms[index]
        if form.isalnum() or not _CLOSER().match(tokens.plain.text, int(tokens.starts[index])):
            return index, form
        index += 1
    return index, ""


def attached_dots(tokens: Tokens) -> Bools:
    """[N] the full stops that directly follow another token."""
    is_dot = (tokens.plain.classes[tokens.starts] == Class.DOT) & (tokens.ends - tokens.starts == 1)
    return np.where(is_dot, tokens.glued, False)


def abbreviation_dots(tokens: Tokens, vocabulary: Vocabulary) -> Bools:
    """[N] the full stops that belong to the token before."""
    joins = attached_dots(tokens)
    for dot in np.flatnonzero(joins).tolist():
        following = _after_closers(tokens, dot)[1]
        following = following if tokens.has_capitals else following.upper()
        joins[dot] = vocabulary.is_abbreviation(tokens.forms[dot - 1], following)
    return joins


def is_stop(form: str) -> bool:
    return not form.isalnum() and _STOPS().fullmatch(form) is not None


def sentence_starts(tokens: Tokens, vocabulary: Vocabulary) -> Bools:
    """[N] the tokens that start a sentence."""
    may_end = [is_stop(form) or (form[-1] == "." and form[0].isalpha()) for form in tokens.distinct]
    starts = tokens.opens.copy()
    for stop in np.flatnonzero(np.array(may_end, bool)[tokens.ids]).tolist():
        after, following = _after_closers(tokens, stop)
        if tokens.forms[stop][0].isalpha():
            starts[after] |= vocabulary.opens_sentence(tokens.forms[stop], following)
        elif not starts[stop]:
            starts[after] |= _ends_sentence(
                tokens, stop, starts[stop - 1], following, after > stop + 1
            )
    return starts[:-1]


def _ends_sentence(tokens: Tokens, stop: int, second: bool, following: str, closed: bool) -> bool:
    """`second`: only one token of the sentence comes before. `closed`: closers follow the stop."""
    if following == "." or following in COMMAS or following in _CLAUSE_ENDS:
        return False
    after_number = tokens.forms[stop - 1].replace(".", "").isdigit()
    is_full_stop = tokens.forms[stop] == "."
    if is_full_stop and after_number and second:
        return False  # the number of a list item or a section
    if starts_lower(following) and tokens.has_capitals:
        return is_full_stop and not closed and not after_number
    return True


def within_limit(forms: Sequence[str], start: int, end: int) -> Iterator[tuple[int, int]]:
    """Cut an overlong sentence after the strongest punctuation in the later half of each piece."""
    while end - start > MAX_SENTENCE_TOKENS:
        latest_first = range(start + MAX_SENTENCE_TOKENS - 1, start + MAX_SENTENCE_TOKENS // 2, -1)
        last = max(latest_first, key=lambda index: _pause(forms[index]))
        yield start, last + 1
        start = last + 1
    yield start, end


def _pause(token: str) -> int:
    """Rank a token as a place to cut after."""
    if token in _CLAUSE_ENDS or token[0] in ".!?…":
        return 3
    if token in COMMAS:
        return 2
    return int(token in _DASHES_AND_BRACKETS)
