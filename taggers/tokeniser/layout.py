"""Which line breaks of a text end a sentence or a paragraph."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from taggers.tokeniser.characters import COMMAS, SPACE, STOP, pattern, starts_lower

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
_LINE = pattern(rf"[^{SPACE}](?:[^\n\r\x85\u2028\u2029\f]*[^{SPACE}])?")
_PARAGRAPH_BREAK = pattern(rf"[\u2029\f]|{NEWLINE}[^\n\r\x85\u2028]*+{NEWLINE}")
_FINISHED_LINE = pattern(rf"""(?r){STOP}[\p{{Pe}}\p{{Pf}}\p{{Pi}}"' ]*+""")
_BULLET = pattern(r"(?:[*•◦▪‣]|\d{1,2}[.)])\s")


class _Line(NamedTuple):
    """A line that is not blank, without the space around it."""

    start: int
    text: str
    starts_paragraph: bool

    @property
    def is_finished(self) -> bool:
        """Whether it ends as a sentence does."""
        return _FINISHED_LINE().match(self.text) is not None

    def has_room_for(self, following: "_Line", width: int) -> bool:
        """Whether wrapping at `width` would have kept the next word on this line."""
        word = following.text.split(maxsplit=1)[0]
        return len(self.text) + 1 + len(word) < FULL_LINE_SHARE * width


class Layout(NamedTuple):
    """What the line breaks of a text mean."""

    width: int
    wrapped: bool = True
    punctuated: bool = True
    lines_are_paragraphs: bool = False

    @property
    def lines_are_sentences(self) -> bool:
        return not self.wrapped and not self.lines_are_paragraphs

    def separates(self, line: _Line, following: _Line) -> bool:
        """Whether the line break between two lines ends a sentence, whatever the punctuation."""
        runs_on = starts_lower(following.text) or line.text[-1] in COMMAS
        if not self.wrapped:
            return line.is_finished or not (runs_on and self.punctuated)
        if _BULLET().match(following.text) and (_BULLET().match(line.text) or line.text[-1] == ":"):
            return True
        return not runs_on and line.has_room_for(following, self.width)


def _lines(text: str) -> Iterator[_Line]:
    end = 0
    for match in _LINE().finditer(text):
        after_blank = end == 0 or _PARAGRAPH_BREAK().search(text, end, match.start()) is not None
        end = match.end()
        yield _Line(match.start(), match.group(), after_blank)


def judge(text: str, count_sentences: Callable[[Sequence[str]], int]) -> Layout:
    """Judge from the first lines whether they are wrapped, or each a sentence or a paragraph."""
    lines = list(islice(_lines(text), LAYOUT_SAMPLE_LINES))
    lengths = sorted(len(line.text) for line in lines) or [0]
    width = lengths[int(WIDTH_QUANTILE * len(lengths))]
    breaks = [pair for pair in pairwise(lines) if not pair[1].starts_paragraph]
    if not breaks or (len(breaks) < MIN_LAYOUT_BREAKS and width <= MAX_WRAP_WIDTH):
        return Layout(width)
    finished = sum(line.is_finished for line, _ in breaks)
    short = sum(line.has_room_for(following, width) for line, following in breaks)
    if 2 * max(finished, short) <= len(breaks) and width <= MAX_WRAP_WIDTH:
        return Layout(width)
    sentences = count_sentences([line.text for line in lines])
    return Layout(
        width,
        wrapped=False,
        punctuated=sum(line.is_finished for line in lines) >= PUNCTUATED_LINE_SHARE * len(lines),
        lines_are_paragraphs=sentences >= SENTENCES_IN_A_PARAGRAPH * len(lines),
    )


def passages(text: str, layout: Layout) -> dict[int, bool]:
    """The start of each run of lines that no sentence leaves, and if it starts a paragraph."""
    starts, last = {}, None
    for line in _lines(text):
        if last is None or line.starts_paragraph or layout.separates(last, line):
            starts[line.start] = line.starts_paragraph or layout.lines_are_paragraphs
        last = line
    return starts
