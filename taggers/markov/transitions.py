"""From counts of tags in a row to the probability of a tag after the two before it."""

from typing import Literal

import numpy as np

from taggers.arrays import Floats, Ints, bounds_of, expand, unique
from taggers.hashing import Index
from taggers.markov.lattice import BEAM, Lattice, Moves, Sparse, posteriors
from taggers.markov.tally import Tally, edge, gap
from taggers.member import Options
from taggers.text import Text

# "hunpos" is as "tnt", with emissions that also depend on the tag before.
Smoothing = Literal["tnt", "hunpos", "crater"]
# What the CRATER report adds to the count of every trigram.
_ADDED = 0.5


class Transitions:
    """Between states. A state is a group of tags, and under TnT's smoothing also a case."""

    def __init__(self, tally: Tally, smoothing: Smoothing, groups: Ints) -> None:
        """`groups` [T] has the same number, below T, for tags that are merged."""
        marks, counts = tally.trigrams
        self._states, self._edge = _states(tally, groups, smoothing != "crater"), edge(tally.tags)
        a, b, c = self._states[marks]
        size, (has_a, has_b) = int(self._states.max()) + 1, marks[:2] != gap(tally.tags)
        # The edge follows itself only as the context of a first word.
        start = self._states[self._edge] * (size + 1)
        pairs, places = unique(np.concatenate([b * size + c, (a * size + b)[has_a], [start]]))
        bc, ab = places[: len(c)], np.full(len(c), len(pairs))
        ab[has_a], whole = places[len(c) : -1], has_a & has_b
        triples, abc = unique(ab[whole] * size + c[whole])
        n_c, n_bc = _sums(c, counts, size), _sums(bc, counts * has_b, len(pairs))
        n_abc = _sums(abc, counts[whole], len(triples))
        n_b = _sums(pairs // size, n_bc, size)[pairs // size]
        n_ab = _sums(triples // size, n_abc, len(pairs) + 1)
        # A state that was never seen counts as half seen.
        self._frequency, backoff = np.maximum(n_c, np.where(n_c > 0, 0, 0.5)), np.ones(len(n_ab))
        if smoothing == "crater":
            singles, of_pairs = np.full(size, 1 / size), 0 * n_bc
            backoff = _ADDED * size / (n_ab + _ADDED * size)
            of_triples = n_abc / (n_ab + _ADDED * size)[triples // size]
        else:
            pair = np.zeros(len(triples), np.int64)
            pair[abc] = bc[whole]
            contexts = n_ab[triples // size]
            weights = _interpolate(
                n_abc, (n_c[triples % size], n_c.sum()), (n_bc[pair], n_b[pair]), (n_abc, contexts)
            )
            singles = weights[0] * self._frequency / self._frequency.sum()
            # Nothing speaks against a tag that only the word list has, before it or after it.
            singles[n_c == 0] /= weights[0] ** 2
            of_pairs = weights[1] * n_bc / np.where(n_b > 0, n_b, 1)
            of_triples = weights[2] * n_abc / contexts
        self._forms, self._rows, own = self._after_tags(tally, pairs, n_bc, smoothing == "hunpos")
        self.moves = Moves(
            singles,
            _sparse(pairs, of_pairs, size, size),
            backoff,
            _sparse(triples, of_triples, len(pairs), size),
            own,
        )

    def _after_tags(
        self, tally: Tally, pairs: Ints, n_bc: Floats, wanted: bool
    ) -> tuple[Index, Ints, Sparse]:
        """The known forms, their rows, and P(form | previous state, state) on emissions' scale."""
        (words, before, tags), counts = tally.sightings
        forms, size = len(tally.spelling.forms) * wanted, len(self._frequency)
        frequency, used = np.bincount(words, counts), (before != gap(tally.tags)) & wanted
        words, before, tags, counts = words[used], before[used], tags[used], counts[used]
        states = self._states[2 * tags + tally.spelling.capitalised[words]]
        pair = np.searchsorted(pairs, self._states[before] * size + states).clip(max=len(pairs) - 1)
        keys, places = unique(words * len(pairs) + pair)
        n_wbc, (word, pair) = _sums(places, counts, len(keys)), np.divmod(keys, len(pairs))
        seen, state = np.maximum(n_bc[pair], n_wbc), pairs[pair] % size
        with_state = unique(word * size + state)[1]
        n_wc = _sums(with_state, n_wbc, 0)[with_state]
        weights = _interpolate(n_wbc, (n_wc, self._frequency[state]), (n_wbc, seen))
        values = weights[1] / weights[0] * n_wbc / seen / frequency[word]
        order = np.argsort(tally.spelling.exact[:forms])
        lookup, rows = Index(tally.spelling.exact[order]), np.append(order, forms)
        return lookup, rows, _sparse(keys, values, forms, len(pairs))

    def believe(self, text: Text, options: Options, chances: Floats, beam: float = BEAM) -> Floats:
        """[N, C] the probabilities of options that have these `chances` [N, C] out of context."""
        words, ranks = expand(0 * options.counts, options.counts)
        places, capital = words * chances.shape[1] + ranks, text.spelling.capitalised[text.words]
        marks = 2 * options.candidates.take(places) + capital[words]
        states = self._states[np.append(marks, self._edge)]
        forms = self._rows[np.append(self._forms.find(text.spelling.exact)[text.words], -1)]
        # By Bayes' rule, but for the frequency of the form, which is the same for all its tags.
        emissions = np.append(chances.take(places), 1) / self._frequency[states]
        lattice = Lattice(bounds_of(np.append(options.counts, 1)), states, emissions, forms)
        found = np.zeros(chances.shape, np.float32)
        found.ravel()[places] = posteriors(self.moves, lattice, text.bounds, beam)
        return found


def _states(tally: Tally, groups: Ints, cased: bool) -> Ints:
    """The state of each mark. A tag that was seen in one case only has one state for both."""
    marks = np.arange(edge(tally.tags))
    wanted = np.append(2 * groups[marks >> 1] + (marks & cased), [len(marks), len(marks)])
    seen = np.isin(np.arange(len(wanted)), wanted[tally.trigrams.triples[2]])
    seen[len(marks)] = True
    return unique(np.select([seen[wanted], seen[wanted ^ 1]], [wanted, wanted ^ 1], wanted & ~1))[1]


def _sums(places: Ints, amounts: Floats, size: int) -> Floats:
    return np.bincount(places, amounts, size).astype(np.float64)


def _interpolate(counts: Floats, *estimates: tuple[Floats, Floats | float]) -> Floats:
    """Deleted interpolation: weights for estimates, each of a count [E] and its context's.

    Every event votes for the one that predicts it best from the other events, or the simplest.
    """
    own = np.minimum(counts, 1)  # an expected count may be less
    fits = [(seen - own) / np.maximum(context - own, 1e-9) for seen, context in estimates]
    votes = 1 + _sums(np.argmax(fits, axis=0), counts, len(estimates))
    weights: Floats = votes / votes.sum()
    return weights


def _sparse(keys: Ints, values: Floats, rows: int, width: int) -> Sparse:
    """`keys` [E] are `row * width + column`, and rise."""
    bounds = bounds_of(np.bincount(keys // width, minlength=rows + 1))
    return Sparse(bounds, keys % width, np.append(values, 0.0))
