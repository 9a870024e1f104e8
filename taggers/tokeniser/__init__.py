"""Split plain text into sentences and words, as some gold data was split.

Every character that is not a space belongs to exactly one token. Byte order marks, zero-width
spaces and control characters count as space. docs/tokeniser.md describes the method.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Ints, bounds_of
from taggers.model_file import Contents, Stored
from taggers.sentence import Multiword, Sentence, Writing, spaced_inside
from taggers.tokeniser.characters import codes_of, composed
from taggers.tokeniser.layout import Layout, judge, passages
from taggers.tokeniser.splitter import Split, Splitter
from taggers.tokeniser.tokens import Tokens

# The characters that are split at a time: enough for most chunks to recur.
WINDOW = 2**18
# More characters than any decision looks ahead or back.
MARGIN = 2000
_NAME = "tokeniser"


class Segment(NamedTuple):
    """One sentence."""

    forms: list[str]  # in NFC
    offsets: list[int]  # where the token of each word starts in the text
    writing: Writing


class Tokeniser:
    """Threads may share one."""

    def __init__(self, splitter: Splitter | None = None) -> None:
        """Without an argument, it has only the rules."""
        self._splitter = splitter or Splitter.learn([])

    @classmethod
    def learn(cls, sentences: Sequence[Sentence]) -> "Tokeniser":
        """Sentences that lack their `writing` teach only which forms are words."""
        return cls(Splitter.learn(sentences))

    def contents(self) -> Contents:
        return self._splitter.contents(_NAME)

    @classmethod
    def restore(cls, stored: Stored) -> "Tokeniser":
        return cls(Splitter.restore(stored, _NAME))

    def split(self, text: str | Iterable[str]) -> Iterator[Segment]:
        """The sentences of a text, which may come in blocks of any size, in constant memory.

        A blank line ends a paragraph. A single line break is a space, except after a heading and
        in a text that has a sentence or a paragraph on each line.
        """
        # `window` starts at `base` in the text, and all before `done` in it has been yielded.
        window, base, done, layout = "", 0, 0, None
        for step in _steps([text] if isinstance(text, str) else text):
            window += step
            normal, origins = composed(window)
            layout = layout or self._layout(normal)
            starts = passages(normal, layout)
            resume = int(np.searchsorted(origins, done))
            split = self._splitter.split(
                normal,
                np.array(list(starts), np.int64),
                resume,
                laid_out=layout.lines_are_sentences,
            )
            sure, rest = _certain(split, resume, len(normal), is_last=len(step) < WINDOW)
            yield from _segments(split._replace(sentences=sure), normal, starts, origins + base)
            done = int(origins[rest])
            dropped = max(done - MARGIN, 0)
            window, base, done = window[dropped:], base + dropped, done - dropped

    def _layout(self, text: str) -> Layout:
        def count_sentences(lines: Sequence[str]) -> int:
            starts = bounds_of([len(line) + 1 for line in lines])[:-1]
            return len(self._splitter.split(" ".join(lines), starts, laid_out=True).sentences)

        return judge(text, count_sentences)


def _steps(blocks: Iterable[str]) -> Iterator[str]:
    """The text in pieces of WINDOW characters, and a last one that is shorter."""
    held = ""
    for block in blocks:
        held += block
        whole = len(held) - len(held) % WINDOW
        yield from (held[start : start + WINDOW] for start in range(0, whole, WINDOW))
        held = held[whole:]
    yield held


def _certain(
    split: Split, resume: int, length: int, *, is_last: bool
) -> tuple[list[tuple[int, int]], int]:
    """The sentences that more text cannot change, and the offset at which the others start."""
    tokens, sentences = split.tokens, split.sentences
    if is_last:
        return sentences, length
    horizon = length - MARGIN
    sure = sentences[: sum(tokens.ends[end - 1] < horizon for _, end in sentences[:-1])]
    if len(sure) == len(sentences):
        return sure, length
    rest = int(tokens.starts[sentences[len(sure)][0]])
    if rest == resume and length - resume > WINDOW:  # One endless token must not fill the memory.
        return sentences, length
    return sure, rest


def _spaces_after(tokens: Tokens, text: str) -> Bools:
    """[N] whether a space that can be seen, or the end of the text, follows each token."""
    spaces: Bools = ~np.roll(tokens.glued, -1)
    ends, following = tokens.ends[:-1], tokens.starts[1:]
    is_plain = np.isin(codes_of(text)[ends], codes_of(" \r\n"))
    for i in np.flatnonzero(spaces[:-1] & ~is_plain).tolist():
        spaces[i] = any(map(str.isspace, text[ends[i] : following[i]]))
    return spaces


def _segments(split: Split, text: str, starts: dict[int, bool], origins: Ints) -> Iterator[Segment]:
    tokens, words = split.tokens, split.words
    places, offsets = tokens.starts.tolist(), origins[tokens.starts].tolist()
    spaces = _spaces_after(tokens, text).tolist()
    expanded = list(words)
    firsts = np.searchsorted(expanded, split.sentences).tolist() if words else None
    for number, (start, end) in enumerate(split.sentences):
        forms, at, spaced = tokens.forms[start:end], offsets[start:end], spaces[start:end]
        multiwords, shift = [], -start
        for index in expanded[slice(*firsts[number])] if firsts else ():
            token, parts, i = tokens.forms[index], words[index], index + shift
            forms[i : i + 1], at[i : i + 1] = parts, [at[i]] * len(parts)
            spaced[i:i] = spaced_inside(token, parts)
            multiwords.append(Multiword(i, i + len(parts), token))
            shift += len(parts) - 1
        yield Segment(forms, at, Writing(spaced, multiwords, starts.get(places[start], False)))
