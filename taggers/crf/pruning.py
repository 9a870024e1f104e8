"""Choosing the few tags that a form may have, from its spelling and the lexicon alone."""

import numpy as np

from taggers.arrays import Bools, Floats, Ints
from taggers.crf import kernels
from taggers.crf.features import KINDS_A_SOURCE, Forms
from taggers.crf.kernels import Words
from taggers.crf.weights import Table

# Only unknown words fill this many places.
MOST_CANDIDATES = 20
# A tag is a candidate from this share of the best tag's probability.
_LEAST_CHANCE = 1e-3
# That share rises to this with the root of a form's frequency: common words rarely take new tags.
_LEAST_CHANCE_IF_COMMON = 0.02


def unpruned(table: Table, forms: Forms) -> Words:
    """The forms as rows of the table, with room for their candidates."""
    count = len(forms.features)
    return Words(
        table.rows(forms.features),
        forms.hint_spans(),
        forms.hints,
        np.zeros((count, MOST_CANDIDATES), np.uint32),
        np.zeros(count, np.int64),
    )


def prune(pruner: Table, forms: Forms) -> tuple[Words, Floats, Bools]:
    """The V forms with their candidates, which start with the tags that each was seen with.

    Also gives the probability that was pruned away [V], and which candidates were seen [V, C].
    """
    words, units = unpruned(pruner, forms), pruner.units
    chances = np.zeros(words.candidates.shape, np.float32)
    least = np.minimum(_LEAST_CHANCE * np.sqrt(1 + forms.frequency), _LEAST_CHANCE_IF_COMMON)
    kernels.prune(pruner.weights, words, KINDS_A_SOURCE, least, chances, units.scratch())
    owners = np.repeat(np.arange(len(chances)), forms.hint_counts)
    seen = np.bincount(owners[forms.hints[:, 1] < KINDS_A_SOURCE], minlength=len(chances))
    attested = np.arange(MOST_CANDIDATES) < seen[:, None]
    return words, np.maximum(1 - (chances - attested).sum(axis=1), 0), attested


def select(words: Words, places: Ints) -> Words:
    return Words(
        words.rows[places],
        words.hint_spans[places],
        words.hints,
        words.candidates[places],
        words.counts[places],
    )


def admit(words: Words, labels: Ints, allowed: Bools) -> Bools:
    """See to it that each word with a label has a candidate that `allowed` [L, T] lets it have.

    `labels` [N] is negative where there is none. Gives the candidates [N, C] that a label allows.
    """
    in_use = np.arange(MOST_CANDIDATES) < words.counts[:, None]
    fits: Bools = allowed[labels[:, None], words.candidates] & in_use & (labels >= 0)[:, None]
    missed = np.flatnonzero((labels >= 0) & ~fits.any(axis=1))
    places = np.minimum(words.counts[missed], MOST_CANDIDATES - 1)
    words.candidates[missed, places] = allowed.argmax(axis=1)[labels[missed]]
    words.counts[missed] = places + 1
    fits[missed, places] = True
    return fits
