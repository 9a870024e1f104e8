"""What untagged text shows of each form: the company it keeps, its case and its other endings."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from taggers.arrays import Floats, Ints, run_bounds
from taggers.hashing import Index, combine, key_steps, short_keys, stored_keys
from taggers.lexicon import SHORTEST_STEM, stems
from taggers.matrices import product
from taggers.model_file import Contents, Stored
from taggers.sentence import Sentence
from taggers.text import Spelling, Text

# Callers pass no more than this: further text costs time and memory, and adds little.
MOST_WORDS = 1_000_000
_CLUSTER_COUNTS = (24, 128)
_ENDINGS_COMPARED = 3
HABITS = len(_CLUSTER_COUNTS) + 1 + _ENDINGS_COMPARED
# A neighbour is one of this many common words, or else one of this many kinds of rarer word.
_COMMON_WORDS, _RARE_KINDS = 96, 32
_CLUSTERED_FORMS, _CLUSTERING_ROUNDS = 8000, 6
_MOST_FORMS = 60_000
_HABIT_VALUES = 2**15


class Usage(NamedTuple):
    lookup: Index  # of W forms in lower case
    habits: Ints  # [W + 1, HABITS or 0] small numbers that name a habit; 0 for unknown
    words: int  # of untagged text

    @classmethod
    def learn(
        cls, checked: Sequence[Sentence], untagged: Sequence[Sequence[str]], seed: int
    ) -> "Usage":
        """From the untagged and the checked text together; nothing without untagged text."""
        untagged_words = sum(map(len, untagged))
        if not untagged_words:
            return cls(Index(np.zeros(0, np.uint64)), np.zeros((1, 0), np.int64), 0)
        sentences = dict.fromkeys(map(tuple, [*untagged, *(s.forms for s in checked)]))
        text = Text.of(list(map(Sentence.untagged, sentences)))
        spelling = text.spelling
        keys, firsts, folded = np.unique(
            short_keys(spelling.folded), return_index=True, return_inverse=True
        )
        words = folded[text.words]
        counts = np.bincount(words)
        habits = np.column_stack(
            [
                *_clusters(text, words, counts, np.random.default_rng(seed)),
                _case(text, words),
                *_other_endings(spelling.of(firsts), counts),
            ]
        )
        return cls(Index(keys), np.vstack([habits, np.zeros(HABITS, np.int64)]), untagged_words)

    def of(self, spelling: Spelling) -> Ints:
        """[V, HABITS or 0]"""
        return self.habits[self.lookup.find(short_keys(spelling.folded))]

    def contents(self) -> Contents:
        return {
            "usage.words": np.array([self.words]),
            "usage.key_steps": key_steps(self.lookup.keys),
            "usage.habits": self.habits.ravel(),
        }

    @classmethod
    def restore(cls, stored: Stored) -> "Usage":
        words = int(stored.integers("usage.words", 2**40, 1)[0])
        keys, width = stored_keys(stored, "usage.key_steps"), HABITS if words else 0
        habits = stored.integers("usage.habits", _HABIT_VALUES + 1, (len(keys) + 1) * width)
        return cls(Index(keys), habits.reshape(len(keys) + 1, width), words)


def _company(text: Text, words: Ints, counts: Ints, forms: Ints) -> Floats:
    """[F, D] for these forms, unit vectors of what stands to their left and right."""
    spelling, width = text.spelling, 1 + _COMMON_WORDS + _RARE_KINDS
    ranks = np.full(len(counts), -1)
    ranks[forms] = np.arange(len(forms))
    ranks = ranks[words]
    endings = spelling.pieces.suffixes(np.array([2]))[:, 0] * ~spelling.capitalised
    _, endings, sizes = np.unique(endings, return_inverse=True, return_counts=True)
    rare = np.minimum(np.argsort(np.argsort(-sizes, kind="stable")), _RARE_KINDS - 1)[endings]
    is_common = (ranks >= 0) & (ranks < _COMMON_WORDS)
    kinds = 1 + np.where(is_common, ranks, _COMMON_WORDS + rare[text.words])
    sentences, vectors = text.sentence_numbers(), np.zeros((len(forms), 2, width), np.float32)
    for side, shift in enumerate((1, -1)):
        beside = np.roll(kinds, shift) * (np.roll(sentences, shift) == sentences)
        np.add.at(vectors[:, side], (ranks[ranks >= 0], beside[ranks >= 0]), np.float32(1))
    return _unit_length(np.sqrt(vectors.reshape(len(forms), 2 * width)))


def _unit_length(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.sqrt(np.square(vectors).sum(axis=1, keepdims=True) + 1e-9)
    return unit


def _clusters(text: Text, words: Ints, counts: Ints, random: np.random.Generator) -> list[Ints]:
    """Spherical k-means. A form seen once gets no cluster: the members see that context anyway."""
    forms = np.argsort(-counts, kind="stable")[: min((counts > 1).sum(), _MOST_FORMS)]
    columns: list[Ints] = list(np.zeros((len(_CLUSTER_COUNTS), len(counts)), np.int64))
    if not len(forms):
        return columns
    vectors = _company(text, words, counts, forms)
    sample = vectors[:_CLUSTERED_FORMS]
    for column, size in zip(columns, _CLUSTER_COUNTS, strict=True):
        centres = sample[random.permutation(min(len(sample), 8 * size))[:size]]
        for _ in range(_CLUSTERING_ROUNDS):
            nearest = product(sample, centres.T).argmax(axis=1)
            centres = _unit_length(np.stack([sample[nearest == k].sum(0) for k in range(size)]))
        column[forms] = 1 + product(vectors, centres.T).argmax(axis=1)
    return columns


def _case(text: Text, words: Ints) -> Ints:
    """Whether a word is written small, and whether it has a capital after a small word."""
    capital, sentences = text.spelling.capitalised[text.words], text.sentence_numbers()
    is_word = np.array([form[:1].islower() for form in text.spelling.forms])[text.words]
    inside = np.roll(is_word, 1) & (np.roll(sentences, 1) == sentences)
    small, large = np.bincount(words, ~capital), np.bincount(words, capital & inside)
    return 1 + 3 * np.digitize(small, (1, 3)) + np.digitize(large, (1, 3))


def _other_endings(spelling: Spelling, counts: Ints) -> list[Ints]:
    """With 0, 1 or 2 letters cut off: those, and the nearest other ending that the stem takes."""
    order = np.argsort(-counts, kind="stable")
    cut, endings, lengths = stems(spelling)
    cuts, rows = np.nonzero(lengths[order, :4].T >= SHORTEST_STEM + 1)
    rows = order[rows]
    by_stem = np.argsort(cut[rows, cuts], kind="stable")
    rows, cuts = rows[by_stem], cuts[by_stem]
    bounds = run_bounds(cut[rows, cuts])
    firsts, sizes = np.repeat(bounds[:-1], np.diff(bounds)), np.diff(bounds).repeat(np.diff(bounds))
    others = firsts + ((firsts == np.arange(len(rows))) & (sizes > 1))
    pairs = combine(0, endings[rows, cuts], endings[rows[others], cuts[others]])
    table = np.zeros((len(counts), 4), np.int64)
    table[rows, cuts] = np.where(sizes > 1, 1 + (pairs % _HABIT_VALUES).astype(np.int64), 0)
    return list(table.T[:_ENDINGS_COMPARED])
