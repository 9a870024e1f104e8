"""Nearest neighbours among symbolic cases, by the modified value difference metric.

M cases and P queries have F values each, which are hashes of 16 bits. Two values differ by how
differently their cases are spread over the tags, here over those that the query may have.
"""

from typing import NamedTuple

import numpy as np

from taggers.arrays import Floats, Ints
from taggers.compiling import vectorised
from taggers.member import Options

VALUES = 2**16
# A feature's commonest values each have their own spread over the tags. The rest share group 0.
_GROUPS = 256
_LEAST_COUNT = 2
# A spread starts as if from this many cases with the tags' usual shares.
_PRIOR_CASES = 2.0
# Unequal values differ by this and up to 2 more, so that a very same rare word is nearest.
_UNEQUAL = 0.2
# Cases compared with one query.
# Ten times as many gain 0.3 to 0.7 points, and take 2 to 4 times as long.
_COMPARED = 1000
# Cases are sorted by their tag, and then by so many bits of each of their first values.
_SORTED_BY, _BITS = 8, 6
_TAG_SHIFT = _SORTED_BY * _BITS
_FAR = 1000.0


class _Metric(NamedTuple):
    counts: Floats  # [F, T, G] the cases of each tag and group
    priors: Floats  # [T] all cases of each tag, and one more
    weights: Floats  # [F] which add up to 1 at most


class _Points(NamedTuple):
    values: Ints  # [., F]
    groups: Ints  # [., F]


class CaseBase:
    def __init__(self, values: Ints, tags: Ints, tag_count: int) -> None:
        """`values` [M, F] of cases with these `tags` [M]."""
        self.values, self.tags = values.astype(np.uint16), tags.astype(np.int64)
        keys = self.tags << _TAG_SHIFT | _sort_keys(self.values)
        order = np.argsort(keys, kind="stable")
        self._keys, self._numbers = keys[order], np.append(order, -1)
        self._groups = np.stack([_grouping(column) for column in self.values.T])
        self._cases = self._points(self.values[order])
        counts = np.zeros((len(self._groups), tag_count, _GROUPS), np.float32)
        for table, groups in zip(counts, self._cases.groups.T, strict=True):
            table.flat[:] = np.bincount(self.tags[order] * _GROUPS + groups, minlength=table.size)
        # Without the root the context counts too little, as the options have settled much already.
        ratios = np.sqrt([_gain_ratio(table) for table in counts]).astype(np.float32)
        self._metric = _Metric(counts, counts[0].sum(axis=1) + 1, ratios / (ratios.sum() or 1))

    def _points(self, values: Ints) -> _Points:
        values = np.ascontiguousarray(values)
        return _Points(values, self._groups[np.arange(len(self._groups)), values])

    def nearest(self, values: Ints, options: Options, count: int) -> tuple[Ints, Floats]:
        """[P, count] the nearest cases that have one of the options, or -1, and their distances.

        Each option offers its share of the cases to compare: those around the query's place in
        the sorted order.
        """
        queries, ranks = np.nonzero(options.in_use())
        tags = options.candidates[queries, ranks].astype(np.int64)
        first, last = np.searchsorted(self._keys, np.stack([tags, tags + 1]) << _TAG_SHIFT)
        middle = np.searchsorted(self._keys, tags << _TAG_SHIFT | _sort_keys(values)[queries])
        width = _COMPARED // options.counts[queries]
        starts = np.maximum(np.minimum(middle - width // 2, last - width), first)
        spans = np.column_stack([tags, starts, np.minimum(starts + width, last)])
        found = np.full((len(values), count), -1)
        distances = np.full(found.shape, _FAR, np.float32)
        scratch = np.zeros((len(self._groups) + 1, _GROUPS), np.float32)
        asked, lengths = self._points(values), options.counts
        _search(self._metric, self._cases, asked, spans, lengths, found, distances, scratch)
        return self._numbers[found], distances


def _sort_keys(values: Ints) -> Ints:
    keys: Ints = np.zeros(len(values), np.int64)
    for column in values.T[:_SORTED_BY]:
        keys = keys << _BITS | column % 2**_BITS
    return keys


def _grouping(column: Ints) -> Ints:
    """[VALUES] the group of each value."""
    counts, groups = np.bincount(column, minlength=VALUES), np.zeros(VALUES, np.uint8)
    common = np.flatnonzero(counts >= _LEAST_COUNT)
    common = common[np.argsort(-counts[common], kind="stable")[: _GROUPS - 1]]
    groups[common] = np.arange(1, len(common) + 1)
    return groups


def _gain_ratio(counts: Floats) -> float:
    """What a feature's group tells of the tag, from their `counts` [T, G], over its own entropy."""

    def entropy(of: Floats) -> float:
        shares = of[of > 0].astype(np.float64) / of.sum(dtype=np.float64)
        return float(-(shares * np.log(shares)).sum())

    split = entropy(counts.sum(axis=0))
    return max(entropy(counts.sum(axis=1)) + split - entropy(counts), 0) / split if split else 0


@vectorised
def _differences(metric: _Metric, groups: Ints, spans: Ints, scratch: Floats) -> None:
    """Set `scratch` [F, G] to each group's weighted difference from the query's `groups` [F]."""
    total, scale = np.float32(0), scratch[-1]
    for c in range(len(spans)):
        total += metric.priors[spans[c, 0]]
    for f in range(len(groups)):
        row, weight = scratch[f], metric.weights[f]
        for g in range(len(row)):
            row[g], scale[g] = weight * np.float32(_UNEQUAL), _PRIOR_CASES
        for c in range(len(spans)):
            counts = metric.counts[f, spans[c, 0]]
            for g in range(len(row)):
                scale[g] += counts[g]
        for g in range(len(row)):
            scale[g] = weight / scale[g]
        for c in range(len(spans)):
            counts = metric.counts[f, spans[c, 0]]
            prior = np.float32(_PRIOR_CASES) * metric.priors[spans[c, 0]] / total
            own = (counts[groups[f]] + prior) * scale[groups[f]]
            for g in range(len(row)):
                row[g] += abs((counts[g] + prior) * scale[g] - own)


@vectorised
def _search(
    metric: _Metric,
    cases: _Points,
    asked: _Points,
    spans: Ints,
    lengths: Ints,
    found: Ints,
    distances: Floats,
    scratch: Floats,
) -> None:
    """Each query has `lengths` [P] rows of `spans`: a tag, and where its cases start and end."""
    end, (values, groups) = 0, cases
    for p in range(len(lengths)):
        own, best, far = spans[end : end + lengths[p]], found[p], distances[p]
        query, end = asked.values[p], end + lengths[p]
        _differences(metric, asked.groups[p], own, scratch)
        for c in range(len(own)):
            for case in range(np.uint64(own[c, 1]), np.uint64(own[c, 2])):
                distance, place = np.float32(0), len(best) - 1
                for f in range(len(query)):
                    distance += scratch[f, groups[case, f]] * np.float32(
                        values[case, f] != query[f]
                    )
                if distance < far[place]:
                    while place and far[place - 1] > distance:
                        best[place], far[place] = best[place - 1], far[place - 1]
                        place -= 1
                    best[place], far[place] = case, distance
