"""The Markov taggers that an admin can choose."""

import math

from taggers.markov.guessing import Guessing
from taggers.markov.tagger import Variant
from taggers.member import Kind

_TNT = Guessing()
# So little smoothing only breaks ties: the most specific source that knows the form decides.
_UNSMOOTHED = Guessing(case=False, smoothing=1e-4, own_smoothing=1e-4)
_CRATER = _UNSMOOTHED._replace(rare=1, suffixes=(3,), rare_suffixes=math.inf, own_numbers=False)
HMM = Variant(_TNT, "tnt")


def _kind(name: str, title: str, description: str, variant: Variant, share: float) -> Kind:
    return Kind(name, title, description, variant.train, variant.restore, share)


MARKOV_KINDS = [
    _kind(
        "hmm",
        "HMM",
        "A trigram hidden Markov model like TnT, which guesses unknown words by their endings.",
        HMM,
        share=0.2,
    ),
    _kind(
        "hmm-hunpos",
        "HMM (HunPos)",
        "The HMM, with words that also depend on the tag before them.",
        Variant(_TNT, "hunpos"),
        share=0.2,
    ),
    _kind(
        "hmm-crater",
        "HMM (CRATER)",
        "The CRATER report's baseline: it adds 0.5 to all trigrams, and guesses by three letters.",
        Variant(_CRATER, "crater"),
        share=0.05,
    ),
    _kind(
        "hmm-reduced",
        "HMM (reduced tagset)",
        "The HMM over groups of tags that no word confuses. It still gives the original tags.",
        HMM._replace(reduced=True),
        share=0.2,
    ),
    _kind(
        "unigram",
        "Unigram",
        "A baseline: each word's commonest tag, and for unknown words that of the rare ones.",
        Variant(_UNSMOOTHED._replace(numbers=False, suffixes=()), None),
        share=0.02,
    ),
    _kind(
        "unigram-guessing",
        "Unigram (guessing)",
        "A baseline: each word's commonest tag, and for unknown words that of their ending.",
        Variant(_TNT, None),
        share=0.05,
    ),
]
