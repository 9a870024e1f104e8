"""The members that a model can have."""

from taggers.brill.tagger import Brill
from taggers.classifiers import maxent
from taggers.classifiers.adaboost import AdaBoost
from taggers.classifiers.memory import Memory
from taggers.crf.tagger import Crf
from taggers.markov.kinds import MARKOV_KINDS
from taggers.member import Kind
from taggers.net.learning import train_net
from taggers.net.tagger import Net

_KINDS = [
    Kind(
        "crf",
        "CRF",
        "A conditional random field over the parts of tags.",
        Crf.train,
        Crf.restore,
        share=0.55,
        updates=True,
    ),
    Kind(
        "net",
        "Network",
        "A small recurrent network that reads the whole sentence.",
        train_net,
        Net.restore,
        share=0.45,
        updates=True,
    ),
    Kind(
        "brill",
        "Brill",
        "Each word's commonest tag, mended by a list of learned rules.",
        Brill.train,
        Brill.restore,
        share=0.15,
    ),
    Kind(
        "memory",
        "Memory-based",
        "A vote of the nine most similar checked words, which correctors can look at.",
        Memory.train,
        Memory.restore,
        share=0.2,
    ),
    Kind(
        "adaboost",
        "AdaBoost",
        "Many weak rules that choose the word class, and then the tag within it.",
        AdaBoost.train,
        AdaBoost.restore,
        share=0.3,
    ),
    Kind(
        "maxent",
        "Maximum entropy",
        "Weighs what is known of a word and its neighbours, for each word by itself.",
        maxent.Simple.train,
        maxent.Simple.restore,
        share=0.2,
    ),
    Kind(
        "maxent-feedback",
        "Maximum entropy with feedback",
        "Also weighs the tags that it gave the two words before.",
        maxent.Feedback.train,
        maxent.Feedback.restore,
        share=0.2,
    ),
    Kind(
        "maxent-unigram",
        "Maximum entropy, word alone",
        "A baseline: spelling, lexicon and clusters, without any context.",
        maxent.Unigram.train,
        maxent.Unigram.restore,
        share=0.1,
    ),
    *MARKOV_KINDS,
]
KINDS = {kind.name: kind for kind in _KINDS}
