"""The chance that an unchecked tag is wrong, by its doubt and by the evidence.

Doubt knows of the errors that the tagger suspects. On top of those, a tag, and a word with a tag,
may have a rate of errors that it is sure of. Such rates are shrunk towards what all groups show
together (empirical Bayes), so that a plan does not chase the groups that had bad luck in a sample.
"""

import numpy as np

from annotator.campaigns.evidence import Evidence
from annotator.campaigns.selection import Text
from corpora.tally import CERTAIN
from taggers.arrays import Bools, Floats, Ints

_RATES = np.array([0, 0.003, 0.01, 0.03, 0.06, 0.12, 0.25, 0.5, 0.75, 0.95])
# Believed of the rates beforehand, counted in groups: nearly all have none.
_PRIOR = np.array([40, 4, 2, 1, 0.5, 0.25, 0.1, 0.05, 0.05, 0.05])
_ROUNDS = 100
# Doubts are rescaled as if so many more errors had been predicted, and made.
_TRUST = 30
_LEAST, _MOST = 1e-4, 0.99


def _sure_rates(groups: Ints, chances: Floats, wrong: Bools, asked: Ints) -> Floats:
    """The rate to expect of each `asked` group, given tokens [n] and their chances without it."""
    keys, members = np.unique(groups, return_inverse=True)
    right = np.outer(1 - chances.clip(_LEAST, _MOST), 1 - _RATES)
    logs = np.zeros((len(keys), len(_RATES)))
    np.add.at(logs, members, np.log(np.where(wrong[:, None], 1 - right, right)))
    likelihood, prior = np.exp(logs - logs.max(axis=1, keepdims=True)), _PRIOR / _PRIOR.sum()
    for _ in range(_ROUNDS):
        counts = prior * ((1 / (likelihood @ prior)) @ likelihood) + _PRIOR
        prior = counts / counts.sum()
    means = (likelihood @ (prior * _RATES)) / (likelihood @ prior)
    places = np.searchsorted(keys, asked).clip(max=len(keys) - 1)
    rates: Floats = np.where(keys[places] == asked, means[places], prior @ _RATES)
    return rates


def chances(evidence: Evidence, words: Ints, tags: Ints, doubts: Floats) -> Floats:
    """For tokens [n] that are not part of the evidence."""
    known, wrong = len(evidence.said), evidence.wrong
    if not known:
        return doubts
    ratio = (evidence.errors + _TRUST) / (evidence.doubts.sum() + _TRUST)
    # Cross-validation has doubts of its own, whose scale says nothing of the stored ones.
    stored = ratio if evidence.source == "sample" else 1
    both = np.append(evidence.doubts * min(ratio, 1), doubts * min(stored, 1))
    all_tags, all_words = np.append(evidence.said, tags), np.append(evidence.words, words)
    for groups in (all_tags, all_words * (all_tags.max() + 1) + all_tags):
        both += (1 - both) * _sure_rates(groups[:known], both[:known], wrong, groups)
    # The rates only ever add. Together they must not expect more than the evidence showed.
    found: Floats = both[known:] * (evidence.errors + _TRUST) / (both[:known].sum() + _TRUST)
    return found.clip(max=1)


def expected(text: Text, evidence: Evidence, slots: Ints) -> Floats:
    """A token without a tag has no wrong one."""
    tags = text.tags(slots)
    found = chances(evidence, text.words(slots), tags, text.at("tag_doubt", slots) / CERTAIN)
    return np.where(tags > 0, found, 0)
