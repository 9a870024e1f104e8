"""Hierarchical AdaBoost: first the word class, and then the tag within it.

A case is a pair of a word and a label that it may have, and is right or wrong (AdaBoost.MH). A weak
hypothesis splits the pairs by label and by the value of one feature, and gives each cell the
confidence that lowers the exponential loss most.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Floats, Hashes, Ints, expand
from taggers.classifiers.cases import Cases, softmax, surroundings
from taggers.crf.kernels import LARGEST_SCORE
from taggers.forms import HELPER_KINDS, HINT_KINDS, KINDS_A_SOURCE
from taggers.hashing import Index, combine, key_steps, short_keys, stored_keys
from taggers.member import Course, Options, Reading
from taggers.model_file import Contents, Stored
from taggers.progress import Progress, within
from taggers.tagset import Tagset

# Chosen on held-out parts of two treebanks. Many small steps do better than few large ones.
_ROUNDS, _SHRINKAGE = 300, 0.1
# Each round takes the best of a few features. The best of all would be slow, and mostly one with
# so many values that it fits by rote.
_TRIED = 3
# Added to the weights of a cell's right and of its wrong pairs. A pair weighs 1 on average.
_SMOOTHING = 3.0
# Boosting is too sure of itself: held-out words are likeliest with scores multiplied by this.
_SHARPNESS = 0.7
# Ambiguous words. Training holds about 4 kB for each.
_MOST_CASES = 100_000
# Confidences are whole steps. Even the smallest are kept: many like features share one lesson.
_STEP, _MOST_STEPS = 1 / 64, 2**20
_HINT_SOURCES = np.arange(HINT_KINDS) // KINDS_A_SOURCE
_HINT_SOURCES[HELPER_KINDS] = _HINT_SOURCES.max() + 1
_LEVELS = ("coarse", "fine")


class Pairs(NamedTuple):
    """R pairs of a word and a label, which is the class or the whole tag of one of its options."""

    words: Ints  # [R] among P
    ranks: Ints  # [R] the first option with that label
    labels: Hashes  # [R]
    hints: Ints  # [R, S] from each source, the strongest kind of hint for the label, or 0


class Hypothesis:
    """The weak hypotheses, summed: a confidence for each cell."""

    def __init__(self, keys: Hashes, steps: Ints) -> None:
        self.index, self.steps = Index(keys), np.append(steps, 0)

    def scores(self, features: Hashes, pairs: Pairs) -> Floats:
        """[R]"""
        found = (self.steps[self.index.find(cells)] for cells in _cells(features, pairs))
        return _SHARPNESS * _STEP * sum(found, np.zeros(len(pairs.words)))


class AdaBoost(NamedTuple):
    coarse: Hypothesis
    fine: Hypothesis

    def believe(self, reading: Reading, narrowed: Ints, options: Options) -> Floats:
        chances, places = options.in_use().astype(np.float32), np.flatnonzero(options.counts > 1)
        options, features = options.at(places), _features(reading, places)
        among, leaders = options.in_use(), _leaders(reading.tagset, options)
        scores = np.zeros((2, *among.shape))
        for level, pairs in enumerate(_pairs(reading, places, options, leaders, among)):
            scores[level, pairs.words, pairs.ranks] = self[level].scores(features, pairs)
        of_class = np.take_along_axis(softmax(scores[0], _leading(options, leaders)), leaders, 1)
        odds = np.exp(np.clip(scores[1], -LARGEST_SCORE, LARGEST_SCORE)) * among
        chances[places] = of_class * odds / (_by_class(odds, leaders) + ~among)
        return chances

    def contents(self, name: str) -> Contents:
        contents: Contents = {}
        for level, hypothesis in zip(_LEVELS, self, strict=True):
            contents[f"{name}.{level}.key_steps"] = key_steps(hypothesis.index.keys)
            contents[f"{name}.{level}.steps"] = hypothesis.steps[:-1]
        return contents

    @classmethod
    def restore(cls, stored: Stored, name: str, tagset: Tagset) -> "AdaBoost":
        def hypothesis(level: str) -> Hypothesis:
            keys = stored_keys(stored, f"{name}.{level}.key_steps")
            steps = stored.integers(f"{name}.{level}.steps", _MOST_STEPS, len(keys), -_MOST_STEPS)
            return Hypothesis(keys, steps)

        return cls(*map(hypothesis, _LEVELS))

    @classmethod
    def train(
        cls, course: Course, old: None, random: np.random.Generator, progress: Progress
    ) -> "AdaBoost":
        places, options, fits = Cases.of(course).telling(_MOST_CASES, random)
        reading, leaders = course.reading, _leaders(course.reading.tagset, options)
        features, class_fits = _features(reading, places), _by_class(fits, leaders) > 0
        levels = _pairs(reading, places, options, leaders, options.in_use() & class_fits)
        hypotheses, rights = [], (class_fits & _leading(options, leaders), fits)
        for level, (pairs, right) in enumerate(zip(levels, rights, strict=True)):
            # Of several labels that a partial tag allows, none is known to be right or wrong.
            is_right = right[pairs.words, pairs.ranks]
            sure = ~is_right | (right.sum(axis=1) == 1)[pairs.words]
            cells = _cells(features, Pairs(*(column[sure] for column in pairs)))
            learning = within(progress, level / 2, (level + 1) / 2)
            hypotheses.append(_boost(cells, is_right[sure], random, learning))
        return cls(*hypotheses)


def _features(reading: Reading, places: Ints) -> Hashes:
    """[F, P]"""
    own = reading.forms.features[reading.seen_as[places]]
    return np.vstack([own.T, surroundings(reading, places).T]).copy()


def _leaders(tagset: Tagset, options: Options) -> Ints:
    """[P, C] for each option, the first one of its class."""
    classes = tagset.classes.astype(np.uint16)[options.candidates]
    leaders: Ints = (classes[:, :, None] == classes[:, None, :]).argmax(axis=2)
    return leaders


def _by_class(amounts: Floats | Bools, leaders: Ints) -> Floats:
    """[P, C] for each option, the sum of the `amounts` of its class."""
    sums, words = np.zeros(amounts.shape), np.arange(len(amounts))[:, None]
    np.add.at(sums, (words, leaders), amounts.astype(np.float64))
    return np.take_along_axis(sums, leaders, axis=1)


def _leading(options: Options, leaders: Ints) -> Bools:
    """[P, C] the options that stand for their class."""
    leading: Bools = options.in_use() & (leaders == np.arange(leaders.shape[1]))
    return leading


def _pairs(
    reading: Reading, places: Ints, options: Options, leaders: Ints, refined: Bools
) -> Iterator[Pairs]:
    """Of the two levels, wherever there is a choice. The second keeps to `refined` [P, C]."""
    tagset, among, leading = reading.tagset, options.in_use(), _leading(options, leaders)
    words, found = expand(*reading.forms.hint_spans()[reading.seen_as[places]].T)
    tags, kinds = reading.forms.hints[found].T
    hinted, ranks = np.nonzero((options.candidates[words] == tags[:, None]) & among[words])
    words, kinds = words[hinted], kinds[hinted]
    for chosen, keys, hinted_ranks in (
        (leading & (leading.sum(axis=1) > 1)[:, None], tagset.class_keys, leaders[words, ranks]),
        (refined & (_by_class(among, leaders) > 1), tagset.keys, ranks),
    ):
        hints = np.zeros((*among.shape, _HINT_SOURCES.max() + 1), np.uint8)
        np.maximum.at(
            hints, (words, hinted_ranks, _HINT_SOURCES[kinds]), (kinds + 1).astype(np.uint8)
        )
        yield Pairs._make([*np.nonzero(chosen), keys[options.candidates[chosen]], hints[chosen]])


def _cells(features: Hashes, pairs: Pairs) -> Iterator[Hashes]:
    """For each feature, the cell [R] that each pair is in. Cells of hints serve all labels."""
    for source, hints in enumerate(pairs.hints.T):
        yield short_keys(combine(source, hints))
    for column in features:
        yield short_keys(combine(0, column[pairs.words] ^ pairs.labels))


def _boost(
    columns: Iterator[Hashes], right: Bools, random: np.random.Generator, progress: Progress
) -> Hypothesis:
    keys, slots = [], []  # A cell has a slot for its wrong pairs, and one for its right ones.
    for column in columns:
        seen, cells = np.unique(column, return_inverse=True)
        keys.append(seen)
        slots.append((2 * cells + right).astype(np.int32))
    confidences, weights = [np.zeros(len(seen)) for seen in keys], np.ones(len(right))

    def weak(feature: int) -> tuple[float, int, Floats]:
        """The loss that would remain, and by what it multiplies the weights in each slot."""
        masses = np.bincount(slots[feature], weights, 2 * len(keys[feature])).reshape(-1, 2)
        odds = ((masses[:, 1] + _SMOOTHING) / (masses[:, 0] + _SMOOTHING)) ** (_SHRINKAGE / 2)
        factors = np.column_stack([odds, 1 / odds])
        return float((masses * factors).sum()), feature, factors

    for number in range(_ROUNDS if len(right) else 0):
        loss, feature, factors = min(map(weak, random.permutation(len(keys))[:_TRIED].tolist()))
        confidences[feature] += np.log(factors[:, 0])
        weights *= (factors.ravel() * (len(right) / loss))[slots[feature]]
        progress((number + 1) / _ROUNDS)
    seen, cells = np.unique(np.concatenate(keys), return_inverse=True)
    steps = np.round(np.bincount(cells, np.concatenate(confidences)) / _STEP).astype(np.int64)
    return Hypothesis(seen[steps != 0], steps[steps != 0])
