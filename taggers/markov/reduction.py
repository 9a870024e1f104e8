"""Merging tags so that each word's own tag can still be told from its group (Brants 1995)."""

from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Floats, Ints, distinct, expand
from taggers.markov.tally import Tally, gap
from taggers.progress import Progress, ignore
from taggers.word_list import WordList


class Merge(NamedTuple):
    """Each group goes by the number of its first tag."""

    kept: int
    added: int
    # The share of what neighbouring tags say about each other that this and earlier merges lose.
    lost: float


def groups_after(merges: list[Merge], tags: int) -> Ints:
    """[T] the group of each tag."""
    groups = np.arange(tags)
    for kept, added, _ in reversed(merges):
        groups[added] = groups[kept]
    return groups


def rivals(tally: Tally, tags: list[str], word_list: WordList | None) -> Bools:
    """[T, T] whether one form has both tags, in the checked text and the word list together."""
    forms, _, seen = tally.sightings.triples
    if word_list:
        numbers = {tag: number for number, tag in enumerate(tags)}
        listed = np.array([numbers.get(tag, -1) for tag in word_list.tags])[word_list.tag_ids]
        found, owners = word_list.find(tally.spelling), word_list.form_numbers()
        forms = np.concatenate([forms, found.forms, len(tally.spelling.forms) + owners])
        seen = np.concatenate([seen, listed[found.entries], listed])
    forms, seen = np.divmod(distinct((forms * len(tags) + seen)[seen >= 0]), len(tags))
    first, second = expand(*np.searchsorted(forms, [forms, forms + 1]))
    both = np.eye(len(tags), dtype=bool)
    both[seen[first], seen[second]] = True
    return both


def find_merges(tally: Tally, apart: Bools, progress: Progress = ignore) -> list[Merge]:
    """Merge until all groups have tags that must stay `apart` [T, T].

    Each merge is the one that costs a bigram model of the checked text the least likelihood.
    """
    marks, amounts = tally.trigrams
    used, counts = marks[1] != gap(tally.tags), np.zeros((tally.tags + 1, tally.tags + 1))
    np.add.at(counts, tuple(marks[1:, used] >> 1), amounts[used])
    information = _h(counts).sum() + _h(counts.sum()) - _h(counts.sum(0)).sum()
    information = max(information - _h(counts.sum(1)).sum(), 1e-9)
    # The edge of a sentence is a neighbour like any other, and is merged with nothing.
    barred = np.pad(apart, (0, 1), constant_values=True)
    gains = np.empty(counts.shape)
    for group in range(len(counts)):
        gains[group] = np.where(barred[group], -np.inf, _gains(counts, group))
        progress(0.3 * group / len(counts))
    merges, lost = list[Merge](), 0.0
    while gains.flat[best := int(gains.argmax())] > -np.inf:
        kept, added = sorted(divmod(best, len(counts)))
        lost -= gains[kept, added] / information
        merges.append(Merge(kept, added, max(float(lost), 0.0)))
        _merge(counts, gains, kept, added)
        progress(0.3 + 0.7 * len(merges) / len(counts))
    return merges


def _h(counts: Floats) -> Floats:
    return counts * np.log(np.maximum(counts, 1e-300))


def _joined(first: Floats, second: Floats) -> Floats:
    """What the sum of n log n gains if two counts become one. It is 0 if either is."""
    return _h(first + second) - _h(first) - _h(second)


def _gains(counts: Floats, group: int) -> Floats:
    """[K] the change in log-likelihood, never above 0, if this group and each other one merge."""
    gains = np.zeros(len(counts))
    for table in (counts, counts.T):
        totals, met = table.sum(axis=1), np.flatnonzero(table[group])
        gains += _joined(table[:, met], table[group, met]).sum(axis=1)
        gains -= _joined(totals, totals[group])
    # The four cells where the two follow each other or themselves become one, not two and two.
    own, out = counts[group, group], counts[group]
    back, others = counts[:, group], counts.diagonal()
    gains += _joined(own + back, out + others) - _joined(own, out) - _joined(back, others)
    return gains


def _merge(counts: Floats, gains: Floats, kept: int, added: int) -> None:
    """Bring `counts` and `gains` [K, K] up to date. Merges that are barred gain minus infinity."""
    for table in (counts, counts.T):
        met = np.flatnonzero(table[kept] + table[added])
        first, second = table[kept, met], table[added, met]
        for sign, row in ((1, first + second), (-1, first), (-1, second)):
            rows, row = met[row > 0], row[row > 0]
            gains[np.ix_(rows, rows)] += sign * _joined(row[:, None], row)
    for table in (counts, counts.T):
        table[kept] += table[added]
        table[added] = 0
    barred = np.isinf(gains[kept] + gains[added])
    gains[kept] = gains[:, kept] = np.where(barred, -np.inf, _gains(counts, kept))
    gains[added] = gains[:, added] = -np.inf
