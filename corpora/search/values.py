"""Comparing a quoted value with strings, within limits on size and time."""

import math
import time
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

import numpy as np
import regex

from corpora.search.patterns import QueryError, Value, excerpt
from taggers.arrays import Bools

# For all regular expressions of a query together. A usual one takes under 0.1 s.
REGEX_SECONDS = 3.0
# The clock is slow to read, so it is read once for this many strings.
BATCH = 16
# Compiling writes `x{n}` out n times, which no timeout interrupts.
MAX_WRITTEN_OUT = 200_000

_SPECIAL = regex.compile(r"""[\\.^$*+?{}\[\]|()"]""")
_ESCAPED = regex.compile(r"\\([^a-zA-Z0-9])")
_WORD_LIST = regex.compile(r"(?:[^\\.^$*+?{}\[\]()]|\\[^a-zA-Z0-9])*+")
_OR = regex.compile(r"\\.(*SKIP)(*FAIL)|\|", regex.DOTALL)
_LEAST_COUNT = regex.compile(r"\{(\d+)")
_UNSUPPORTED = regex.compile(r"\\.(*SKIP)(*FAIL)|\(\?(?![:=!>]|<[=!]|-?i[:)])|\(\*[A-Z]")
# A class of characters that may include the line break.
_CLASS = regex.compile(r"\\[WDs]|\\P\{\w+\}|\\.(*SKIP)(*FAIL)|\[\^?+(?:\\.|[^\[\]\\])+\]")
# What else could match a line break, or tell a line from a whole string.
_SEES_LINES = regex.compile(
    r"\\(?:[wdS]|p\{[LMNP][a-z]?\}|[^a-zA-Z0-9\x00-\x1f])(*SKIP)(*FAIL)"
    r"|[\\\[\x00-\x1f]|\(\?(?![:i])|\{[\d,]*[^\d,}]"
)
_MARKS = regex.compile(r"\p{Mn}+")


def literal(text: str) -> str:
    """A quoted value that matches exactly this text."""
    return '"' + _SPECIAL.sub(r"\\\g<0>", text) + '"'


def without_accents(text: str) -> str:
    return unicodedata.normalize("NFC", _MARKS.sub("", unicodedata.normalize("NFD", text)))


class Allowance:
    """The time that a query's regular expressions have left."""

    def __init__(self) -> None:
        self._spent = 0.0

    @contextmanager
    def spending(self, value: Value) -> Iterator[float]:
        """Gives the `time.thread_time` at which to stop, so that a busy machine refuses no more."""
        began = time.thread_time()
        try:
            yield began + REGEX_SECONDS - self._spent
        except TimeoutError:
            raise QueryError(
                f'The regular expression "{excerpt(value.text)}" takes too long. '
                "Make it simpler, for example by not repeating what is itself repeated."
            ) from None
        self._spent += time.thread_time() - began


def _left(deadline: float) -> float:
    if (seconds := deadline - time.thread_time()) <= 0:
        raise TimeoutError
    return seconds


class Comparison:
    def __init__(self, value: Value, allowance: Allowance) -> None:
        self.value, self._allowance = value, allowance
        self._text = self._bare(value.text)

    def _bare(self, text: str) -> str:
        return without_accents(text) if self.value.any_accents else text

    def _folded(self, text: str) -> str:
        return self._bare(text.casefold() if self.value.any_case else text)

    @cached_property
    def exact(self) -> set[str] | None:
        """The strings that the value lists, as in "in|on", or None if it needs a regex engine."""
        text = self.value.text
        if not self.value.is_literal and not _WORD_LIST.fullmatch(text):
            return None
        listed = [text] if self.value.is_literal else _OR.split(text)
        return {_ESCAPED.sub(r"\1", string) for string in listed}

    def _listed(self, folded: Iterable[str]) -> Bools:
        wanted = set(map(self._folded, self.exact or ()))
        return np.fromiter(map(wanted.__contains__, folded), bool)

    def _compile(self, source: str, flags: int = 0) -> "regex.Pattern[str]":
        quoted = f'"{excerpt(self.value.text)}"'
        hint = "Put \\ before a character such as ( or ? to search for it, or add %l."
        if _UNSUPPORTED.search(self._text):
            raise QueryError(f"{quoted} has a kind of bracket that search does not know. {hint}")
        counts = [max(1, int(count[:9])) for count in _LEAST_COUNT.findall(self._text)]
        if math.prod(counts) * len(self._text) > MAX_WRITTEN_OUT:
            raise QueryError(f"The counts between {{ }} in {quoted} are too large.")
        if self.value.any_case:
            flags |= regex.IGNORECASE
        try:
            return regex.compile(source, flags | regex.FULLCASE, cache_pattern=False)
        except regex.error as error:
            raise QueryError(f"{quoted} is no regular expression: {error}. {hint}") from None
        except (RecursionError, OverflowError, ValueError):
            raise QueryError(f"{quoted} is too intricate a regular expression.") from None

    def among(self, strings: Sequence[str]) -> Bools:
        """Which of the strings match as a whole."""
        if self.exact is not None:
            return self._listed(map(self._folded, strings))
        found: list[bool] = []
        with self._allowance.spending(self.value) as deadline:
            match = self._compile(self._text, regex.DOTALL).fullmatch
            strings = list(map(without_accents, strings)) if self.value.any_accents else strings
            for start in range(0, len(strings), BATCH):
                seconds, batch = _left(deadline) / BATCH, strings[start : start + BATCH]
                found += [match(string, timeout=seconds) is not None for string in batch]
        return np.array(found, bool)

    def among_lines(self, text: str) -> Bools:
        """As `among` for the lines of a text, in one pass where that gives the same."""
        if self.exact is not None:
            return self._listed(self._folded(text).split("\n"))
        if _SEES_LINES.search(_CLASS.sub(".", self._text)):
            return self.among(text.split("\n"))
        with self._allowance.spending(self.value) as deadline:
            self._compile(self._text)  # Or "a)(b" would pass, once it is put in brackets.
            in_a_line = _CLASS.sub(r"(?:(?!\\n)\g<0>)", self._text)
            lines = self._compile(f"^(?:{in_a_line})$", regex.MULTILINE)
            # No stored word holds a NUL, so a line that now starts with one has matched.
            marked = lines.sub("\0", self._bare(text), timeout=_left(deadline))
        codes = np.frombuffer(f"\n{marked}\n".encode(), np.uint8)
        found: Bools = codes[np.flatnonzero(codes[:-1] == ord("\n")) + 1] == 0
        return found
