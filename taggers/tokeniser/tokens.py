"""A run of tokens, and what can be seen around a place in it."""

import numpy as np

from taggers.arrays import Bools, Ints, bounds_of, intern
from taggers.hashing import Pieces, combine
from taggers.tokeniser.characters import CLASSES, Class, Plain, classes_of, codes_of, fold
from taggers.tokeniser.lexicon import (
    CAPITALISED,
    FIRST,
    LAST,
    TOKEN,
    UNCAPITALISED,
    WORD_CLASS,
    Lexicon,
)

# How many tokens before a gap and after it are looked at.
REACH = 3
_LONG_FORM = 4
_COUNT_STEPS = np.array([1, 2, 4, 10, 50])
_SHARE_STEPS = np.array([0.01, 0.03, 0.08, 0.2, 0.4, 0.7])

# Where tokens start and end.
Spans = tuple[Ints, Ints]
# A list of forms, and the place of each token's form in it.
Forms = tuple[list[str], Ints]


def forms_in(text: str, spans: Spans) -> Forms:
    forms, ids = intern(
        [text[a:b] for a, b in zip(*(each.tolist() for each in spans), strict=True)]
    )
    return [" ".join(form.split()) if " " in form else form for form in forms], ids


class Tokens:
    """N tokens of a text. A gap has the index of the token after it."""

    def __init__(
        self, plain: Plain, spans: Spans, passages: Ints, forms: Forms | None = None
    ) -> None:
        """`passages` are the offsets at which a sentence must start."""
        starts, ends = spans
        self.plain, self.starts, self.ends, self.passages = plain, starts, ends, passages
        self.distinct, self.ids = forms or forms_in(plain.text, spans)
        self.forms: list[str] = np.array(self.distinct, object)[self.ids].tolist()
        self.opens = np.zeros(len(starts) + 1, bool)  # [N + 1] whether a passage starts or ends
        self.opens[[0, *np.searchsorted(starts, passages), -1]] = True
        self.glued = starts == np.roll(ends, 1)  # [N] whether no space comes before
        self.has_capitals = not plain.text.islower()

    def __len__(self) -> int:
        return len(self.starts)

    def joined(self, joins: Bools) -> "Tokens":
        """With each token for which `joins` [N] holds made a part of the one before."""
        if not joins.any():
            return self
        first, last = np.flatnonzero(~joins), np.flatnonzero(~np.roll(joins, -1))
        starts, ends = self.starts[first], self.ends[last]
        ids, grown = self.ids[first], last > first
        new, new_ids = forms_in(self.plain.text, (starts[grown], ends[grown]))
        ids[grown] = len(self.distinct) + new_ids
        return Tokens(self.plain, (starts, ends), self.passages, (self.distinct + new, ids))

    def gap_kinds(self) -> Ints:
        """[N] the classes of the characters on both sides of each gap, and its spacing."""
        before = self.plain.classes[np.roll(self.ends, 1) - 1]
        after = self.plain.classes[self.starts]
        return (before * CLASSES + after) * 2 + self.spaced()

    def spaced(self) -> Bools:
        """[N] whether a space comes before. Wide punctuation has one built in."""
        is_wide = self.plain.classes[np.roll(self.ends, 1) - 1] == Class.WIDE
        return np.where(is_wide, True, ~self.glued)


class Around:
    """The tokens around R gaps. `word[-1]` [R] is the one before the gap, `word[0]` the next.

    Beyond the edge of a passage stands an empty token.
    """

    def __init__(self, tokens: Tokens, gaps: Ints, lexicon: Lexicon) -> None:
        passage = np.cumsum(tokens.opens)
        places = np.clip(np.r_[:REACH, -REACH:0][:, None] + gaps, -1, len(tokens))
        inside = passage[places] == passage[gaps]
        ids = np.where(inside, np.append(tokens.ids, 0)[places], -1)
        used, rows = np.unique(ids, return_inverse=True)
        forms = [tokens.distinct[each] if each >= 0 else "" for each in used.tolist()]
        folded = list(map(fold, forms))
        pieces, facts, shapes = Pieces(folded), lexicon.facts(folded), _shapes(forms)
        endings = pieces.suffixes(np.array([2]))[:, 0]
        word_class = facts[:, WORD_CLASS]

        # Each of these is [2 * REACH, R].
        self.word, self.shape, self.ending = pieces.whole[rows], shapes[rows], endings[rows]
        self.spaced = np.append(tokens.spaced(), True)[places] | ~inside
        self.initial = (shapes % CLASSES)[rows]
        # The word class, with the first character's class; for punctuation, the token itself.
        is_sign = shapes % CLASSES >= Class.WIDE
        self.role = combine(
            0, np.where(is_sign, pieces.whole, word_class.astype(np.uint64)), shapes % CLASSES
        )[rows]
        self.frequency = np.digitize(facts[:, TOKEN], _COUNT_STEPS)[rows]
        self.opens = _share(facts[:, FIRST], facts[:, TOKEN])[rows]
        self.closes = _share(facts[:, LAST], facts[:, TOKEN])[rows]
        cased = np.digitize(facts[:, [CAPITALISED, UNCAPITALISED]], _COUNT_STEPS[:-1])
        self.casing = (cased[:, 0] * len(_COUNT_STEPS) + cased[:, 1])[rows]


def _share(part: Ints, whole: Ints) -> Ints:
    """A step for the share, which for a rare form tends to that of an average one; 0 if unknown."""
    return np.where(whole > 0, 1 + np.digitize((part + 0.05) / (whole + 1), _SHARE_STEPS), 0)


def _shapes(forms: list[str]) -> Ints:
    """[V] the length and the classes of the last, the second and the first character."""
    bounds = bounds_of([len(form) + 2 for form in forms])
    classes = classes_of(codes_of("  ".join([*forms, ""]))).astype(np.int64)
    shapes: Ints = np.minimum(np.diff(bounds) - 2, _LONG_FORM)
    for places in (bounds[1:] - 3, bounds[:-1] + 1, bounds[:-1]):
        shapes = shapes * CLASSES + classes[places]
    return shapes
