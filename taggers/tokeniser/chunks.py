"""Cutting chunks, the stretches between spaces, into tokens. Each distinct chunk is cut once."""

from itertools import pairwise

import numpy as np

from taggers.arrays import Bools, Ints, bounds_of, expand, intern, run_bounds
from taggers.hashing import Pieces
from taggers.tokeniser.characters import CLASSES, Class, Plain, classes_of, codes_of, fold
from taggers.tokeniser.corrector import SETTLED, Features, Questions
from taggers.tokeniser.lexicon import Lexicon
from taggers.tokeniser.tokens import Tokens, forms_in
from taggers.tokeniser.word_rules import token_starts

# How many characters on each side of a gap are looked at.
_REACH = 3
# Nearly all words of the scripts without spaces are this short.
_LONGEST_WORD = 5
_LONG_RUN = 5


class Chunks:
    """The distinct chunks of a text, as one string of L characters with spaces around each.

    A gap has the index of the character after it.
    """

    def __init__(self, plain: Plain, lexicon: Lexicon) -> None:
        distinct, ids = intern(plain.text.split())
        text = " " + "".join(f"{chunk} " for chunk in distinct)
        self._plain, self._lexicon, self._text = plain, lexicon, text
        self._bounds = bounds_of([len(chunk) + 1 for chunk in distinct]) + 1
        # Each character of the plain text that is no space, and its gap among the L.
        self._offsets = np.flatnonzero(plain.classes != Class.SPACE)
        self._gaps = expand(self._bounds[ids], self._bounds[ids + 1] - 1)[1]

        classes = classes_of(codes_of(text))
        self._is_mark = classes == Class.MARK
        # A mark has the class of the character that it stands on.
        self._classes = classes[np.maximum.accumulate(np.arange(len(text)) * ~self._is_mark)]
        starts, addresses = token_starts(text, lexicon.vocabulary)
        self._ruled, self._in_address = np.zeros((2, len(text)), bool)
        self._ruled[starts] = True
        for start, end in addresses:
            self._in_address[start + 1 : end] = True
        self._blank = classes == Class.SPACE

    def _settled(self) -> Bools:
        """[L] the gaps beside a space, in an address, before a mark and before a final full stop.

        Whether such a stop belongs to an abbreviation depends on the words that follow.
        """
        ends_token = np.roll(self._ruled | self._blank, -1)
        lone_stop = (self._classes == Class.DOT) & self._ruled & ends_token
        beside_space = self._blank | np.roll(self._blank, 1)
        settled: Bools = beside_space | self._is_mark | self._in_address | lone_stop
        return settled

    def questions(self) -> Questions:
        """[L] whether a token starts at each gap."""
        kinds = np.roll(self._classes, 1) * CLASSES + self._classes
        return Questions(np.where(self._settled(), SETTLED, kinds), self._ruled, self._features)

    def usual(self, starts_token: Bools) -> Bools:
        """[L] the commoner answer at each gap, from the answers for the plain text's characters."""
        votes = np.bincount(self._gaps, starts_token[self._offsets] - 0.5, len(self._ruled))
        return np.where(self._settled() | (votes == 0), self._ruled, votes > 0)

    def tokens(self, cuts: Bools, passages: Ints) -> Tokens:
        """The tokens of the plain text that these answers [L] make."""
        pieces = (
            np.flatnonzero(cuts),
            np.flatnonzero(~self._blank & np.roll(cuts | self._blank, -1)) + 1,
        )
        forms, ids = forms_in(self._text, pieces)
        first = cuts[self._gaps]
        spans = self._offsets[first], self._offsets[np.roll(first, -1)] + 1
        piece = np.cumsum(cuts)[self._gaps[first]] - 1
        return Tokens(self._plain, spans, passages, (forms, ids[piece]))

    def _features(self, gaps: Ints) -> Features:
        chunk = np.searchsorted(self._bounds, gaps, "right") - 1
        view = _View(
            fold(self._text), self._lexicon, self._bounds[chunk], self._bounds[chunk + 1] - 1
        )
        case = (self._classes[gaps - 1] * CLASSES + self._classes[gaps]) * 2 + self._ruled[gaps]
        return [
            *self._character_features(view, gaps, case),
            *self._run_features(view, gaps, case),
            *self._word_features(view, gaps, case),
            *self._bracket_features(view, gaps, case),
        ]

    def _character_features(self, view: "_View", gaps: Ints, case: Ints) -> Features:
        grams = [(a, b) for a in range(-_REACH, 2) for b in range(max(a + 1, -1), _REACH + 1)]
        classes = [self._classes[view.clip(gaps + at, 1, 0)] for at in range(-_REACH, _REACH)]
        return [
            *((view.hash(gaps + a, gaps + b), self._ruled[gaps]) for a, b in grams if b - a <= 3),
            (case, *classes),
            (case, *classes[1:-1]),
            (case, view.hash(gaps - 1, gaps)),
            (case, view.hash(gaps, gaps + 1)),
        ]

    def _run_features(self, view: "_View", gaps: Ints, case: Ints) -> Features:
        """Runs are stretches of one class, such as the three of `e-mail`."""
        bounds = run_bounds(np.where(self._classes == Class.UPPER, Class.LOWER, self._classes))
        before, after = np.searchsorted(bounds, gaps) - 1, np.searchsorted(bounds, gaps, "right")
        far_start, start, end, far_end = (
            view.clip(bounds[np.clip(run, 0, len(bounds) - 1)])
            for run in (before - 1, before, after, after + 1)
        )
        edges = [far_start, start, gaps, end, far_end]
        runs = [view.hash(a, b) for a, b in pairwise(edges)]
        known = [view.knows(a, b) for a, b in pairwise(edges)]
        shapes = [
            np.minimum(b - a, _LONG_RUN) * CLASSES + self._classes[a] * (b > a)
            for a, b in pairwise(edges)
        ]
        is_word = view.knows(far_start, end), view.knows(start, end), view.knows(start, far_end)
        # The gaps on both sides of a sign share these, and so tend to get the same answer.
        before_sign = self._classes[gaps] >= Class.WIDE
        left, sign, right = np.where(before_sign, runs[1:], runs[:-1])
        around = np.where(before_sign, shapes[1:], shapes[:-1])
        left_known, _, right_known = np.where(before_sign, known[1:], known[:-1])
        whole_known = np.where(before_sign, is_word[2], is_word[0])
        return [
            *((case, run) for run in runs),
            (left, sign),
            (sign, right),
            (left, sign, right),
            (sign, *around),
            (sign, left_known, right_known, whole_known),
            (runs[1], shapes[2], shapes[3]),
            (shapes[0], shapes[1], runs[2]),
            (case, *shapes),
            (case, *known, *is_word),
            (case, *is_word),
            (case, far_start == view.starts, far_end == view.ends, end == view.ends),
        ]

    def _bracket_features(self, view: "_View", gaps: Ints, case: Ints) -> Features:
        """A bracket at the edge of `(inter)national` or `f(x)` goes with its partner inside."""
        codes = codes_of(self._text)
        is_letter = (self._classes > Class.MARK) & (self._classes < Class.WIDE)
        opens, closes = np.isin(codes, codes_of("([")), np.isin(codes, codes_of(")]"))
        opened = np.cumsum(opens & np.roll(is_letter, 1))
        closed = np.cumsum(closes & np.roll(is_letter | (self._classes == Class.HYPHEN), -1))
        at = np.where(opens[gaps] | closes[gaps], gaps, gaps - 1)
        inside = np.where(
            opens[at], closed[view.ends] > closed[at], opened[at] > opened[view.starts]
        )
        has_partner = inside & (opens | closes)[at]
        # Other gaps share nothing here. One weight for them all would learn too much from a few.
        key = np.where(has_partner, 0, view.hash(view.starts, gaps))
        return [(key,), (key, opens[at]), (key, case)]

    def _word_features(self, view: "_View", gaps: Ints, case: Ints) -> Features:
        """The longest known words that end at the gap, start at it and span it."""
        sizes = range(1, _LONGEST_WORD + 1)
        ending = np.max([size * view.knows(gaps - size, gaps) for size in sizes], axis=0)
        starting = np.max([size * view.knows(gaps, gaps + size) for size in sizes], axis=0)
        reaches = [(a, b) for a in sizes for b in sizes if a + b <= _LONGEST_WORD]
        spanning = np.max([(a + b) * view.knows(gaps - a, gaps + b) for a, b in reaches], axis=0)
        bounds = np.flatnonzero(self._ruled | self._blank)
        start = bounds[np.searchsorted(bounds, gaps) - 1]
        end = bounds[np.searchsorted(bounds, gaps, "right")]
        token, left, right = view.knows(start, end), view.knows(start, gaps), view.knows(gaps, end)
        return [
            (case, ending),
            (case, starting),
            (case, spanning),
            (case, ending, starting, spanning),
            (case, token, left, right),
            (case, view.hash(start, start + _REACH), np.minimum((end - start) // 10, 3)),
            (view.hash(start, gaps), view.hash(gaps, end)),
            (view.hash(view.starts, view.ends), gaps - view.starts),
        ]


class _View:
    """Pieces of the folded text, each seen from inside one chunk `starts:ends` [R]."""

    def __init__(self, text: str, lexicon: Lexicon, starts: Ints, ends: Ints) -> None:
        self._pieces, self._lexicon = Pieces([text]), lexicon
        self.starts, self.ends = starts, ends

    def clip(self, places: Ints, before: int = 0, after: int = 0) -> Ints:
        return np.minimum(np.maximum(places, self.starts - before), self.ends + after)

    def hash(self, starts: Ints, ends: Ints) -> Ints:
        """With the spaces around the chunk, where the piece reaches them."""
        return self._pieces.cut(np.zeros(1, int), self.clip(starts, 1, 1), self.clip(ends, 1, 1))

    def knows(self, starts: Ints, ends: Ints) -> Bools:
        return self._lexicon.knows(self.hash(starts, ends))
