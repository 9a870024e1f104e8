"""Which line breaks of a text end a sentence or a paragraph."""

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import regex

from taggers.tokeniser.splitter import COMMAS, SPACE, STOP, Splitter, nfc, starts_lower

# Enough lines to tell how a file is laid out, and few enough to cost nothing.
LAYOUT_SAMPLE_LINES = 200
# With fewer line breaks than this, any pattern in them may be chance.
MIN_LAYOUT_BREAKS = 4
# The wrapping width is read off below the longest lines, which may be URLs or tables.
WIDTH_QUANTILE = 0.9
# Wrapping by eye or in a proportional font leaves lines up to a quarter short of the width.
FULL_LINE_SHARE = 0.75
# Nobody wraps text wider than this.
MAX_WRAP_WIDTH = 200
# Lines that hold this many sentences on average are paragraphs.
SENTENCES_IN_A_PARAGRAPH = 1.5
# Prose ends at least this share of its lines with a stop; transcripts and word lists hardly any.
PUNCTUATED_LINE_SHARE = 0.25

NEWLINE = r"(?>\r\n|[\n\r\x85\u2028])"
_LINE = regex.compile(
    rf"[^{SPACE}](?:[^\n\r\x85\u2028\u2029\f]*[^{SPACE}])?",
    regex.V1,
)
_PARAGRAPH_BREAK = regex.compile(rf"[\u2029\f]|{NEWLINE}[^\n\r\x85\u2028]*+{NEWLINE}")
_FINISHED_LINE = regex.compile(rf"""(?r){STOP}[\p{{Pe}}\p{{Pf}}\p{{Pi}}"' ]*+""", regex.V1)
_BULLET = regex.compile(r"(?:[*•◦▪‣]|\d{1,2}[.)])\s")


class _Line(NamedTuple):
    """A line that is not blank, without the space around it."""

    start: int
    end: int
    text: str
    starts_paragraph: bool

    @property
    def is_finished(self) -> bool:
        """Whether it ends as a sentence does."""
        return _FINISHED_LINE.match(self.text) is not None

    def has_room_for(self, following: "_Line", width: int) -> bool:
        """Whether wrapping at `width` would have kept the next word on this line."""
        word = following.text.split(maxsplit=1)[0]
        return len(self.text) + 1 + len(word) < FULL_LINE_SHARE * width


class _Layout(NamedTuple):
    """What the line breaks of a text mean."""

    width: int
    wrapped: bool = True
    punctuated: bool = True
    lines_are_paragraphs: bool = False

    def separates(self, line: _Line, following: _Line) -> bool:
        """Whether the line break between two lines ends a sentence, whatever the punctuation."""
        runs_on = starts_lower(following.text) or line.text[-1] in COMMAS
        if not self.wrapped:
            return line.is_finished or not (runs_on and self.punctuated)
        if _BULLET.match(following.text) and (_BULLET.match(line.text) or line.text[-1] == ":"):
            return True
        return not runs_on and line.has_room_for(following, self.width)


class _Passage(NamedTuple):
    """A run of lines that no sentence crosses the edge of."""

    start: int
    end: int
    starts_paragraph: bool


def _lines(text: str) -> Iterator[_Line]:
    end = 0
    for match in _LINE.finditer(text):
        after_blank = end == 0 or _PARAGRAPH_BREAK.search(text, end, match.start()) is not None
        end = match.end()
        yield _Line(match.start(), end, nfc(match.group()), after_blank)


def _layout(lines: list[_Line], splitter: Splitter) -> _Layout:
    """Judge from a sample whether the lines are wrapped, or each a sentence or a paragraph."""
    lengths = sorted(len(line.text) for line in lines)
    width = lengths[int(WIDTH_QUANTILE * len(lengths))]
    breaks = [pair for pair in pairwise(lines) if not pair[1].starts_paragraph]
    if not breaks or (len(breaks) < MIN_LAYOUT_BREAKS and width <= MAX_WRAP_WIDTH):
        return _Layout(width)
    finished = sum(line.is_finished for line, _ in breaks)
    short = sum(line.has_room_for(following, width) for line, following in breaks)
    if 2 * max(finished, short) <= len(breaks) and width <= MAX_WRAP_WIDTH:
        return _Layout(width)
    sentences = sum(1 for line in lines for _ in splitter.sentences(line.start, line.end))
    return _Layout(
        width,
        wrapped=False,
        punctuated=sum(line.is_finished for line in lines) >= PUNCTUATED_LINE_SHARE * len(lines),
        lines_are_paragraphs=sentences >= SENTENCES_IN_A_PARAGRAPH * len(lines),
    )


def passages(text: str, splitter: Splitter) -> Iterator[_Passage]:
    sample = list(islice(_lines(text), LAYOUT_SAMPLE_LINES))
    if not sample:
        return
    layout = _layout(sample, splitter)
    start, starts_paragraph = sample[0].start, True
    last = sample[0]
    for line in islice(_lines(text), 1, None):
        if line.starts_paragraph or layout.separates(last, line):
            yield _Passage(start, last.end, starts_paragraph)
            start = line.start
            starts_paragraph = line.starts_paragraph or layout.lines_are_paragraphs
        last = line
    yield _Passage(start, last.end, starts_paragraph)
