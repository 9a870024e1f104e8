"""Proposing the campaigns that remove the most errors for the tokens that they inspect."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from annotator.campaigns import forecast
from annotator.campaigns.evidence import Evidence
from annotator.campaigns.progress import uncovered
from annotator.campaigns.selection import Selection, Text
from taggers.arrays import Bools, Floats, Ints

USUAL_SHARE = 1 / 3
MOST_CAMPAIGNS = 30
# A campaign needs a guideline and practice. That costs as much as this share of the whole effort.
SETTING_UP = 0.01
# It must remove an error, and this share of all: the last of the effort is not worth filling up.
LEAST_SHARE = 0.001
LOW_PRECISION = 0.8
# A tag's campaign is named after another tag if the evidence confuses them so often.
NAMING_ERRORS = 2
# Of more unchecked tokens, a plan is estimated from an even sample of this size.
MOST_TOKENS = 200_000


class Proposal(NamedTuple):
    """Its figures leave out what open campaigns and earlier proposals inspect."""

    name: str
    selection: Selection
    tokens: int
    errors: float
    # Up to and including this one, of all unchecked tokens and their expected errors.
    share_of_tokens: float
    share_of_errors: float


class _Cells:
    """The unchecked tokens, counted by word and tag. Each slot stands for `step` of them."""

    def __init__(self, text: Text, slots: Ints, chances: Floats, step: int) -> None:
        width = len(text.tagset.today)
        keys, members = np.unique(text.words(slots) * width + text.tags(slots), return_inverse=True)
        self.words, self.tags = np.divmod(keys, width)
        self.tokens, self.errors = step * np.bincount(members), step * np.bincount(members, chances)
        self._least = max(1, LEAST_SHARE * self.errors.sum())

    def low_precision(self) -> Bools:
        tokens, errors = (np.bincount(self.tags, each) for each in (self.tokens, self.errors))
        low: Bools = errors > (1 - LOW_PRECISION) * tokens
        return low[self.tags]

    def best(self, groups: Ints, room: float, overhead: float) -> tuple[float, int]:
        """The highest yield of a group that fits in, and that group. Group 0 is none."""
        tokens, errors = np.bincount(groups, self.tokens), np.bincount(groups, self.errors)
        fits = (tokens <= room) & (errors >= self._least)
        yields = np.divide(errors, tokens + overhead, out=np.zeros(len(fits)), where=fits)
        yields[0] = 0
        return float(yields.max()), int(yields.argmax())

    def take(self, which: Bools) -> tuple[int, float]:
        taken = int(self.tokens[which].sum()), float(self.errors[which].sum())
        self.tokens[which], self.errors[which] = 0, 0
        return taken


def _rival(key: int, said: Ints, right: Ints) -> int:
    """What the machine's `key` should most often have been, or 0."""
    counts = np.bincount(right[(said == key) & (right != key)], minlength=1)
    return int(counts.argmax()) if counts.max() >= NAMING_ERRORS else 0


def _against(one: str, other: str) -> str:
    return f"{one} against {other}" if other else f"All {one}"


def name_for(text: Text, evidence: Evidence, selection: Selection) -> str:
    (word, tags, query), short = selection, text.tagset.short
    if query:
        return query
    if word:
        return f"All “{word}”" + (f" tagged {' or '.join(map(short, tags))}" if tags else "")
    if len(tags) == 1:
        rival = _rival(tags[0], evidence.said, evidence.right)
        return _against(short(tags[0]), short(rival) if rival else "")
    if len(tags) == 2:
        return _against(*map(short, tags))
    names, classes = text.tagset.classes
    if set(tags) != set(text.tagset.of_class(own := int(classes[tags[0]]))):
        return f"{short(tags[0])} and {len(tags) - 1} other tags"
    rival = _rival(own, classes[evidence.said], classes[evidence.right])
    return _against(names[own], names[rival])


def _choices(text: Text, cells: _Cells, budget: float) -> Iterator[tuple[str, Selection, Bools]]:
    """Each time the best of what is left, which the caller takes out of the cells."""
    tagset, whole, low = text.tagset, cells.tokens.sum(), cells.low_precision()
    kinds = {"word": cells.words, "tag": cells.tags, "low": low.astype(np.int64)}
    kinds |= {"class": tagset.classes[1][cells.tags]} if tagset.is_rich else {}
    for _ in range(MOST_CAMPAIGNS):
        room = budget - (whole - cells.tokens.sum())
        best = {kind: cells.best(keys, room, SETTING_UP * budget) for kind, keys in kinds.items()}
        kind = max(best, key=lambda kind: best[kind][0])
        worth, key = best[kind]
        if not worth:
            return
        which, name = kinds[kind] == key, ""
        if kind == "word":
            selection = Selection(word=text.spelling(key))
        elif kind == "class":
            selection = Selection(tags=tagset.of_class(key))
        else:
            selection = Selection(tags=tuple(np.unique(cells.tags[which]).tolist()))
            name = f"Every tag under {LOW_PRECISION:.0%} precision" if kind == "low" else ""
        yield name, selection, which


def propose(text: Text, evidence: Evidence, share: float = USUAL_SHARE) -> list[Proposal]:
    """A plan for this share of the unchecked tokens, beside the campaigns that are open."""
    tagged = np.flatnonzero(text.unchecked & text.tagged)
    step = len(tagged) // MOST_TOKENS + 1
    tagged = tagged[::step]
    chances, free = forecast.expected(text, evidence, tagged), uncovered(text)[tagged]
    if not free.any():
        return []
    cells, plan = _Cells(text, tagged[free], chances[free], step), []
    tokens, errors = step * np.count_nonzero(~free), step * float(chances[~free].sum())
    all_tokens, all_errors = step * len(tagged), step * float(chances.sum())
    for name, selection, which in _choices(text, cells, share * all_tokens - tokens):
        own = cells.take(which)
        tokens, errors = tokens + own[0], errors + own[1]
        shares = tokens / all_tokens, errors / all_errors
        plan.append(Proposal(name or name_for(text, evidence, selection), selection, *own, *shares))
    return plan
