"""Markov taggers as members: tagging, and learning from fully and partly checked sentences."""

from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Floats, Ints, bounds_of, distinct, unique
from taggers.course import stretches
from taggers.crf.pruning import Pruned
from taggers.markov.clues import Clues
from taggers.markov.guessing import RARE, Guesser, Guessing
from taggers.markov.reduction import find_merges, groups_after, rivals
from taggers.markov.tally import Counted, Taggings, Tally, gap, trigrams
from taggers.markov.transitions import Smoothing, Transitions
from taggers.member import Course, Options, Reading
from taggers.model_file import Contents, Stored
from taggers.progress import Progress, within
from taggers.tagset import UNKNOWN, Tagset
from taggers.text import Text

# A reduced tagset keeps all but this share of what neighbouring tags say about each other.
# On held-out text, twice as much still did no harm in small treebanks, but cost English a point.
MOST_LOST = 0.1
# Where a tag is not fully known, less likely ones than this are not counted.
_LEAST_SHARE = 0.1
# Partly checked sentences are read this many at a time, which bounds the working memory.
_BATCH_SENTENCES = 4000


class Variant(NamedTuple):
    guessing: Guessing
    smoothing: Smoothing | None  # None for a tagger that ignores context
    reduced: bool = False

    def train(
        self, course: Course, old: None, random: np.random.Generator, progress: Progress
    ) -> "Markov":
        tally = self._count(course)
        progress(0.5)
        groups: Ints = np.arange(tally.tags)
        if self.reduced:
            apart = rivals(tally, course.reading.tagset.tags, course.word_list)
            merges = find_merges(tally, apart, within(progress, 0.5, 1))
            groups = groups_after([x for x in merges if x.lost <= MOST_LOST], tally.tags)
        return Markov(self, tally, groups)

    def restore(self, stored: Stored, name: str, tagset: Tagset) -> "Markov":
        tags = len(tagset.tags)
        groups = stored.integers(f"{name}.groups", tags, tags)
        return Markov(self, Tally.restore(stored, name, tags), groups)

    def _count(self, course: Course) -> Tally:
        """What is fully checked makes a first model, by which the rest is counted in shares."""
        labels, tags = course.labels, course.allowed.shape[1]
        full, clues = np.where(labels < tags, labels, UNKNOWN), Clues.of(course.reading)
        sure = Taggings(np.arange(len(labels) + 1), full, np.ones(len(labels)))
        tally = self._tally(course, clues, sure)
        if (full == UNKNOWN).any():
            first = Markov(self, tally, np.arange(tags))
            tally = self._tally(course, clues, _expected(first, course, clues, sure))
        return tally

    def _tally(self, course: Course, clues: Clues, taggings: Taggings) -> Tally:
        text, tags = course.reading.text, course.allowed.shape[1]
        places, marks, amounts = trigrams(text, taggings, tags)
        in_a_row = Counted.of(marks, amounts) if self.smoothing else _NOTHING
        # An unchecked word is context, and says nothing of what its own form can be.
        checked = np.append(course.labels != UNKNOWN, False)[places]
        places, marks, amounts = places[checked], [x[checked] for x in marks], amounts[checked]
        forms, words = unique(text.words[places])
        before = marks[1] if self.smoothing == "hunpos" else np.full(len(words), gap(tags))
        sightings = Counted.of([words, before, marks[2] >> 1], amounts)
        rows, clusters = course.reading.seen_as[places], np.zeros((len(forms), 2), np.int64)
        np.maximum.at(clusters, words, clues.clusters[rows])
        rare = (np.bincount(words, amounts)[words] <= RARE) & np.isin(rows, clues.listed[0])
        pairs = distinct((rows * tags + (marks[2] >> 1))[rare])
        listed = np.bincount(~np.isin(pairs, clues.listed[0] * tags + clues.listed[1]), minlength=2)
        return Tally(tags, text.spelling.of(forms), clusters, sightings, in_a_row, listed)


_NOTHING = Counted(np.zeros((3, 0), np.int64), np.zeros(0))


class Markov:
    def __init__(self, variant: Variant, tally: Tally, groups: Ints) -> None:
        """`groups` [T] has the same number for tags that are merged."""
        self.tally, self.groups, self.guesser = tally, groups, Guesser(tally, variant.guessing)
        self.transitions = variant.smoothing and Transitions(tally, variant.smoothing, groups)

    def choose(self, reading: Reading, blocked: Bools | None) -> Pruned:
        """Its own candidates, for a model that has no other member. `blocked` is [V, T]."""
        return self.guesser.choose(Clues.of(reading), None if blocked is None else ~blocked)[0]

    def believe(self, reading: Reading, narrowed: Ints, options: Options) -> Floats:
        clues = Clues.of(reading)
        chances = self.guesser.weigh(clues, reading.options)[reading.seen_as]
        if len(narrowed):
            checked = clues.at(reading.seen_as[narrowed])
            chances[narrowed] = self.guesser.weigh(checked, options.at(narrowed))
        return self.in_context(reading.text, options, chances)

    def best(self, text: Text, clues: Clues) -> Ints:
        """[N] the tags that `choose` and `believe` come to, for clues with a row for each form."""
        (options, _, _), chances = self.guesser.choose(clues)
        ranks = self.in_context(text, options.at(text.words), chances[text.words]).argmax(axis=1)
        tags: Ints = options.candidates[text.words, ranks]
        return tags

    def in_context(self, text: Text, options: Options, chances: Floats) -> Floats:
        """[N, C] the probabilities of options that have these `chances` [N, C] out of context."""
        if self.transitions:
            return self.transitions.believe(text, options, chances)
        chances = chances * options.in_use()
        probabilities: Floats = chances / chances.sum(axis=1, keepdims=True)
        return probabilities

    def contents(self, name: str) -> Contents:
        return {f"{name}.groups": self.groups, **self.tally.contents(name)}


def _expected(model: Markov, course: Course, clues: Clues, sure: Taggings) -> Taggings:
    """The likely tags of words with a partial tag, and of the unchecked next to a checked one."""
    text, unsure = course.reading.text, np.zeros(len(sure.tags), bool)
    unsure[stretches(text, course.labels, 1)[0]] = True
    unsure &= sure.tags == UNKNOWN
    # The last row is that of UNKNOWN.
    allowed = np.pad(course.allowed, ((0, 1), (0, 0)), constant_values=True)
    found: list[tuple[Ints, Ints, Floats]] = [
        (np.flatnonzero(~unsure), sure.tags[~unsure], sure.shares[~unsure])
    ]
    sentences, width = distinct(text.sentence_numbers()[unsure]), len(allowed)
    for first in range(0, len(sentences), _BATCH_SENTENCES):
        part, places = text.part(sentences[first : first + _BATCH_SENTENCES])
        cases, rows = unique(course.reading.seen_as[places] * width + course.labels[places] % width)
        pruned, chances = model.guesser.choose(clues.at(cases // width), allowed, cases % width)
        options = pruned.options.at(rows)
        likely = model.in_context(part, options, chances[rows])
        least = np.minimum(_LEAST_SHARE, likely.max(axis=1, keepdims=True))
        words, ranks = np.nonzero((likely >= least) & unsure[places, None])
        shares = likely[words, ranks] / np.bincount(words, likely[words, ranks])[words]
        found.append((places[words], options.candidates[words, ranks], shares))
    places, tags, shares = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(places, kind="stable")
    return Taggings(bounds_of(np.bincount(places)), tags[order], shares[order])
