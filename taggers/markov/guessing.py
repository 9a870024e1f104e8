"""The chance of each tag for a form out of context, from the form itself or from its ending."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Floats, Hashes, Ints, ranks_in_runs
from taggers.compiling import compiled
from taggers.crf.pruning import MOST_CANDIDATES, Pruned, no_options
from taggers.forms import FIRST_HINT_WEIGHTS
from taggers.hashing import combine
from taggers.lexicon import Entries
from taggers.markov.clues import Clues
from taggers.markov.tally import Tally
from taggers.member import Options
from taggers.text import Spelling

# Unknown words behave like those that were seen no more often than this (Brants 2000).
RARE = 10
_NUMBER = re.compile(r"[-+.,]?\d[\d.,]*")
# No tag is impossible, since a person may have checked it or a rule may block all others.
_FLOOR = 1e-9
# A source's part in a chance is not worth reading below this. The tags' frequencies make up for it.
_NEGLIGIBLE = 2e-4
# A tag is a candidate from this share of the best tag's chance.
_LEAST_CHANCE = 5e-3
# A cluster counts as if it also had this many ordinary rare words.
_CLUSTER_SMOOTHING = 10.0
# The power of each of the two clusters' evidence, which overlaps with the other's and the ending's.
_CLUSTER_POWER = 0.3
# What a form's listed tags start from, in case that its ending never had them. They share it, or
# the many tags of a listed word class would drown out the ending.
_LISTED_CHANCE = 0.02
# What a tag that a helper tagger's goes with starts from, and how far that is trusted.
_HELPED_CHANCE, _HELPER_POWER = 1e-3, 1.5
# The chances of this many forms stay in the processor's cache.
_BLOCK = 256


class Guessing(NamedTuple):
    """Sources of a form's tags. Each is smoothed with the more general ones before it.

    The defaults were chosen on held-out parts of two treebanks; results are flat around them.
    """

    rare: float = RARE  # the most general source is the words that were seen at most this often
    numbers: bool = True  # whether numbers are a class
    case: bool = True  # whether words with a capital are one, and a form helps in another case
    suffixes: tuple[int, ...] = tuple(range(1, 11))
    rare_suffixes: float = RARE  # endings are learned from words that were seen at most this often
    # For each of its distinct tags, a source leaves this many counts to those before it.
    smoothing: float = 2.0
    own_smoothing: float = 0.3  # the same for the form itself
    own_numbers: bool = True  # whether a number that was seen is a source too


class Guesser:
    def __init__(self, tally: Tally, guessing: Guessing) -> None:
        (words, _, tags), counts = tally.sightings
        self._guessing, self._tags = guessing, tally.tags
        self._trust = float((tally.listed[0] + 9) / (tally.listed.sum() + 10))
        frequency = np.bincount(words, counts)[words]
        keys, usable = self._sources(tally.spelling)
        least = frequency.min() if len(frequency) else 0
        most = np.full(keys.shape[1], max(guessing.rare_suffixes, least), float)
        most[0], most[-2:] = max(guessing.rare, least), np.inf
        rows, sources = np.nonzero(usable[words] & (frequency[:, None] <= most))
        # To an ending, a word that was seen ten times says little more than one that was seen once.
        damped = counts / np.sqrt(np.maximum(frequency, 1))
        amounts = np.where(sources < len(most) - 2, damped[rows], counts[rows])
        self._entries = entries = Entries(keys[words[rows], sources], tags[rows], amounts)
        self._shares = (entries.counts / entries.total[entries.words]).astype(np.float32)
        smoothing = np.zeros(len(entries.total))
        by_source = [0, *[guessing.smoothing] * (len(most) - 3), *[guessing.own_smoothing] * 2]
        smoothing[entries.index.find(keys[words[rows], sources])] = np.take(by_source, sources)
        left = (entries.ends - entries.starts) * smoothing
        self._says = entries.total / np.maximum(entries.total + left, _FLOOR)
        overall = np.bincount(tags, damped, tally.tags) / max(damped.sum(), 1)
        self._floors = (_FLOOR + _NEGLIGIBLE * overall).astype(np.float32)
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
    ) -> tuple[Pruned, Floats]:
        """Each row's likely tags and their chances [V, C].

        If they can be, they are among those `allowed` [L, T] by its label [V], or its own number.
        """
        options, attested = no_options(len(clues.forms)), np.zeros(len(clues.forms), np.int64)
        kept = np.zeros(options.candidates.shape, np.float32)
        for block, chances, own in self._chances(clues):
            rows, places = self._entries.of(own)
            seen = rows * self._tags + self._entries.labels[places]
            if allowed is not None:
                fits = allowed[block if labels is None else labels[block]]
                seen = seen[fits.take(seen)]
                chances[~fits] *= _FLOOR**2
            wanted = chances >= _LEAST_CHANCE * chances.max(axis=1, keepdims=True)
            wanted.put(seen, True)
            cells = np.flatnonzero(wanted)
            rows, found = cells // self._tags, chances.take(cells)
            # By row, then the tags that the form was seen with, then the likeliest.
            keys = rows << 32 | 2**32 - 1 - found.view(np.int32).astype(np.int64)
            keys[np.searchsorted(cells, seen)] -= 2**31
            order, ranks = np.argsort(keys, kind="stable"), ranks_in_runs(rows)
            room = ranks < MOST_CANDIDATES
            order, rows, ranks = order[room], rows[room], ranks[room]
            options.candidates[block][rows, ranks] = cells[order] - rows * self._tags
            kept[block][rows, ranks], options.counts[block] = found[order], np.bincount(rows)
            attested[block] = np.bincount(seen // self._tags, minlength=len(chances))
        lost = np.maximum(1 - kept.sum(axis=1), 0)
        return Pruned(options, np.minimum(attested, MOST_CANDIDATES), lost), kept

    def weigh(self, clues: Clues, options: Options) -> Floats:
        """[V, C] the chances of the options."""
        found = np.empty(options.candidates.shape, np.float32)
        for block, chances, _ in self._chances(clues):
            starts = np.arange(len(chances))[:, None] * self._tags
            found[block] = chances.take(starts + options.candidates[block])
        return found

    def _chances(self, clues: Clues) -> Iterator[tuple[slice, Floats, Ints]]:
        """Blocks of B rows, with the chances [B, T] of all tags and the forms' own entries [B]."""
        entries, (keys, usable) = self._entries, self._sources(clues.spelling)
        found = np.where(usable, entries.index.find(keys), -1)[clues.forms]
        table = entries.starts, entries.ends, entries.labels, self._shares, self._says
        general, own = (np.ascontiguousarray(found[:, x]) for x in (slice(-2), slice(-2, None)))
        # What the form's own sightings leave to the guess.
        rest = (1 - self._says[own[:, 0]]) * (1 - self._says[own[:, 1]])
        informed = clues.clusters.sum(axis=1) > 0
        informed[clues.listed[0]] = True
        of_guess, whole = np.where(informed, 1, rest), np.ones(_BLOCK)
        for first in range(0, len(found), _BLOCK):
            block = slice(first, first + _BLOCK)
            chances = np.tile(self._floors, (len(found[block]), 1))
            _mix(*table, general[block], of_guess[block], chances)
            if len(rows := np.flatnonzero(informed[block])):
                better = self._inform(chances[rows], clues.at(first + rows))
                chances[rows] = better * rest[first + rows, None].astype(np.float32) + self._floors
            _mix(*table, own[block], whole, chances)
            if clues.helped.size:
                _heed_helpers(chances, clues.at(np.arange(first, first + len(chances))))
            yield block, chances, own[block, 1]

    def _inform(self, chances: Floats, clues: Clues) -> Floats:
        """Bring clusters and the word list to bear on guesses [V, T]."""
        for lift, clusters in zip(self._lifts, clues.clusters.T, strict=True):
            chances *= lift.take(clusters, axis=0, mode="clip")
        chances /= chances.sum(axis=1, keepdims=True)
        rows, tags = clues.listed
        listed = chances[rows, tags] + _LISTED_CHANCE / np.bincount(rows)[rows]
        chances[rows] *= 1 - self._trust
        chances[rows, tags] += self._trust * listed / np.bincount(rows, listed)[rows]
        return chances


def _heed_helpers(chances: Floats, clues: Clues) -> None:
    """Favour the tags of [V, T] that go with the helper taggers' tags."""
    rows, tags, kinds = clues.helped
    chances[rows, tags] += _HELPED_CHANCE
    np.multiply.at(chances, (rows, tags), np.exp(_HELPER_POWER * FIRST_HINT_WEIGHTS[kinds]))
    chances[rows] /= chances.sum(axis=1, keepdims=True)[rows]


@compiled
def _mix(
    starts: Ints,
    ends: Ints,
    tags: Ints,
    shares: Floats,
    says: Floats,
    found: Ints,
    amounts: Floats,
    sums: Floats,
) -> None:
    """Share out `amounts` [V] over `sums` [V, T], by the entries `found` [V, K].

    The last has its say first, and leaves the rest to those before it.
    """
    for i in range(len(found)):
        left = amounts[i]
        for k in range(found.shape[1] - 1, -1, -1):
            entry = found[i, k]
            weight = left * says[entry]
            left -= weight
            for place in range(starts[entry], ends[entry]):
                if weight * shares[place] < _NEGLIGIBLE:
                    break
                sums[i, tags[place]] += weight * shares[place]
