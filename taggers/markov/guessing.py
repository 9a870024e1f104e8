"""The chance of each tag for a form out of context, from the form itself or from its ending."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Floats, Hashes, Ints, expand
from taggers.compiling import compiled
from taggers.crf.pruning import Pruned, no_options
from taggers.crf.pruning import keep_best as keep_best
from taggers.forms import LISTED_KINDS as LISTED_KINDS
from taggers.hashing import combine
from taggers.lexicon import Entries
from taggers.markov.tally import Tally
from taggers.member import Options, Reading
from taggers.text import Spelling

# Unknown words behave like those that were seen no more often than this (Brants 2000).
RARE = 10
_NUMBER = re.compile(r"[-+.,]?\d[\d.,]*")
# No tag is impossible, since a person may have checked it or a rule may block all others.
_FLOOR = 1e-9
# A source with less of a say than this is not worth reading.
_NEGLIGIBLE = 2e-4
# A tag is a candidate from this share of the best tag's chance.
_LEAST_CHANCE = 2e-3
# A cluster counts as if it also had this many ordinary rare words.
_CLUSTER_SMOOTHING = 10.0
# The power of each of the two clusters' evidence, which overlaps with the other's and the ending's.
_CLUSTER_POWER = 0.4
# What a listed tag starts from, in case that the form's ending never had it.
_LISTED_CHANCE = 0.02
# The chances of this many forms stay in the processor's cache.
_BLOCK = 256


class Guessing(NamedTuple):
    """Sources of a form's tags. Each is smoothed with the more general ones before it."""

    rare: float = RARE  # the most general source is the words that were seen at most this often
    numbers: bool = True  # whether numbers are a class
    case: bool = True  # whether words with a capital are one, and a form helps in another case
    suffixes: tuple[int, ...] = tuple(range(1, 11))
    rare_suffixes: float = RARE  # endings are learned from words that were seen at most this often
    # For each of its distinct tags, a source leaves this many counts to those before it.
    smoothing: float = 3.0
    own_smoothing: float = 0.7  # the same for the form itself
    own_numbers: bool = True  # whether a number that was seen is a source too


class Clues(NamedTuple):
    """What is known of V rows, each of which is a form."""

    spelling: Spelling
    forms: Ints  # [V] in `spelling`
    clusters: Ints  # [V, 2]
    listed: Ints  # [2, R] a row and a tag that the word list gives it, by row

    @classmethod
    def of(cls, reading: Reading) -> "Clues":
        described = reading.forms
        forms = np.zeros(len(described.clusters), np.int64)
        forms[reading.seen_as] = reading.text.words
        tags, kinds = described.hints.T.astype(np.int64)
        rows = np.repeat(np.arange(len(forms)), described.hint_counts)
        listed = np.stack([rows, tags])[:, np.isin(kinds, LISTED_KINDS)]
        return cls(reading.text.spelling, forms, described.clusters, listed)

    def at(self, rows: Ints) -> "Clues":
        owners, places = expand(*np.searchsorted(self.listed[0], [rows, rows + 1]))
        listed = np.stack([owners, self.listed[1, places]])
        return Clues(self.spelling, self.forms[rows], self.clusters[rows], listed)


class Guesser:
    def __init__(self, tally: Tally, guessing: Guessing) -> None:
        (words, _, tags), counts = tally.sightings
        self._guessing, self._tags = guessing, tally.tags
        self._trust = float((tally.listed[0] + 9) / (tally.listed.sum() + 10))
        frequency = np.bincount(words, counts)[words]
        keys, usable = self._sources(tally.spelling)
        least = frequency.min(initial=np.inf)
        most = np.full(keys.shape[1], max(guessing.rare_suffixes, least), float)
        most[0], most[-2:] = max(guessing.rare, least), np.inf
        rows, sources = np.nonzero(usable[words] & (frequency[:, None] <= most))
        # To an ending, a word that was seen ten times says little more than one that was seen once.
        damped = counts / np.sqrt(np.maximum(frequency, 1))
        amounts = np.where(sources < len(most) - 2, damped[rows], counts[rows])
        self._entries = entries = Entries(keys[words[rows], sources], tags[rows], amounts)
        self._shares = (entries.counts / entries.total[entries.words]).astype(np.float32)
        rare = frequency <= max(RARE, least)
        self._lifts = [
            self._lift(x[words[rare]], tags[rare], damped[rare]) for x in tally.clusters.T
        ]

    def _sources(self, spelling: Spelling) -> tuple[Hashes, Bools]:
        """[V, K] keys, from the rare words to the form itself, and which of them apply."""
        guessing, count = self._guessing, len(spelling.forms)
        numbers = np.fromiter(map(bool, map(_NUMBER.fullmatch, spelling.forms)), bool, count)
        numbers &= guessing.numbers
        kinds = np.where(numbers, 2, spelling.capitalised & guessing.case)[:, None]
        lengths = np.array(guessing.suffixes, np.int64)
        keys = np.empty((count, len(lengths) + 4), np.uint64)
        keys[:, :2] = combine(1, kinds * [0, 1] + [0, 1])
        keys[:, 2:-2] = combine(2, kinds + 3 * lengths, spelling.pieces.suffixes(lengths))
        keys[:, -2], keys[:, -1] = combine(3, spelling.folded), spelling.exact
        usable = np.ones(keys.shape, bool)
        usable[:, 1], usable[:, -2] = numbers | guessing.case, guessing.case
        usable[:, 2:-2] = lengths <= spelling.pieces.lengths[:, None]
        usable[:, 2:] &= guessing.own_numbers | ~numbers[:, None]
        return keys, usable

    def _lift(self, clusters: Ints, tags: Ints, counts: Floats) -> Floats:
        """[K + 2, T] how much likelier each cluster makes each tag. The outer rows say nothing."""
        table = np.zeros((clusters.max(initial=0) + 2, self._tags))
        np.add.at(table, (clusters, tags), counts * (clusters > 0))
        usual = (table.sum(axis=0) + 0.5) / (table.sum() + 0.5 * self._tags)
        sizes = table.sum(axis=1, keepdims=True)
        lift: Floats = (table / usual + _CLUSTER_SMOOTHING) / (sizes + _CLUSTER_SMOOTHING)
        return (lift**_CLUSTER_POWER).astype(np.float32)

    def choose(
        self, clues: Clues, allowed: Bools | None = None, labels: Ints | None = None
    ) -> Pruned:
        """Each row's likely tags, among those that are `allowed` [L, T] by its label [V]."""
        count = len(clues.forms)
        options, attested = no_options(count), np.zeros(count, np.int64)
        kept, least = np.zeros(options.candidates.shape, np.float32), np.full(_BLOCK, _LEAST_CHANCE)
        for block, chances, own in self._chances(clues):
            seen, (rows, places) = np.zeros(chances.shape, bool), self._entries.of(own)
            seen[rows, self._entries.labels[places]] = True
            if allowed is not None:
                fits = allowed[block if labels is None else labels[block]]
                seen &= fits
                chances[~fits] *= _FLOOR**2
            scores = np.log(chances, out=chances)
            scores -= scores.max(axis=1, keepdims=True)
            keep_best(scores, seen, least, *options.at(block), kept[block])
            attested[block] = np.minimum(np.count_nonzero(seen, axis=1), kept.shape[1])
        return Pruned(options, attested, np.maximum(1 + attested - kept.sum(axis=1), 0))

    def weigh(self, clues: Clues, options: Options) -> Floats:
        """[V, C] the chances of the options."""
        found = np.empty(options.candidates.shape, np.float32)
        for block, chances, _ in self._chances(clues):
            starts = np.arange(len(chances))[:, None] * self._tags
            found[block] = chances.take(starts + options.candidates[block])
        return found

    def _chances(self, clues: Clues) -> Iterator[tuple[slice, Floats, Ints]]:
        """Blocks of B rows, with the chances [B, T] of all tags and the forms' own entries [B]."""
        entries, guessing = self._entries, self._guessing
        keys, usable = self._sources(clues.spelling)
        found = np.where(usable, entries.index.find(keys), -1)[clues.forms]
        smoothing = [0, *[guessing.smoothing] * (found.shape[1] - 3), *[guessing.own_smoothing] * 2]
        totals, left = entries.total[found], (entries.ends - entries.starts)[found] * smoothing
        says = totals / np.maximum(totals + left, _FLOOR)
        table = entries.starts, entries.ends, entries.labels, self._shares
        general, own = (np.ascontiguousarray(found[:, x]) for x in (slice(-2), slice(-2, None)))
        of_general, of_own = _weights(says[:, :-2]), _weights(says[:, -2:])
        rest = (1 - of_own.sum(axis=1, keepdims=True)).clip(0).astype(np.float32)
        informed = clues.clusters.any(axis=1)
        informed[clues.listed[0]] = True
        of_general *= np.where(informed[:, None], 1, rest)
        for first in range(0, len(found), _BLOCK):
            block = slice(first, first + _BLOCK)
            chances = np.full((len(found[block]), self._tags), _FLOOR, np.float32)
            _mix(*table, general[block], of_general[block], chances)
            if len(rows := np.flatnonzero(informed[block])):
                better = self._inform(chances[rows], clues.at(first + rows))
                chances[rows] = better * rest[first + rows] + _FLOOR
            _mix(*table, own[block], of_own[block], chances)
            yield block, chances, own[block, 1]

    def _inform(self, chances: Floats, clues: Clues) -> Floats:
        """Bring clusters and the word list to bear on guesses [V, T]."""
        for lift, clusters in zip(self._lifts, clues.clusters.T, strict=True):
            chances *= lift.take(clusters, axis=0, mode="clip")
        chances /= chances.sum(axis=1, keepdims=True)
        rows, tags = clues.listed
        listed = chances[rows, tags] + _LISTED_CHANCE
        chances[rows] *= 1 - self._trust
        chances[rows, tags] += self._trust * listed / np.bincount(rows, listed)[rows]
        return chances


def _weights(says: Floats) -> Floats:
    """[V, K] what is left of each source's say once the later ones have had theirs."""
    weights = says.copy()
    weights[:, :-1] *= np.cumprod(1 - says[:, :0:-1], axis=1)[:, ::-1]
    return weights


@compiled
def _mix(
    starts: Ints, ends: Ints, tags: Ints, shares: Floats, found: Ints, weights: Floats, sums: Floats
) -> None:
    """Add the entries `found` [V, K] to `sums` [V, T], with these `weights` [V, K]."""
    for i in range(len(found)):
        for k in range(found.shape[1]):
            if weights[i, k] > _NEGLIGIBLE:
                for place in range(starts[found[i, k]], ends[found[i, k]]):
                    sums[i, tags[place]] += weights[i, k] * shares[place]
