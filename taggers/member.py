"""What a tagger gives the rest of the model."""

from typing import NamedTuple

from taggers.arrays import Bools, Floats, Ints


class Beliefs(NamedTuple):
    """Uncalibrated probabilities of K tags for each of N words, best first, padded with zeros."""

    tags: Ints  # [N, K]
    probabilities: Floats  # [N, K]
    attested: Bools  # [N, K] whether the form was seen with the tag in training
    frequency: Floats  # [N] how often the form was seen in training
    folded_frequency: Floats  # [N] the same, in upper or lower case
    novelty: float  # the share of words that can be expected to have a tag unseen in training
    pruned: Floats  # [N] the probability, out of context, of the tags that were not considered
