"""The members that a model can have."""

from taggers.brill.tagger import Brill
from taggers.crf.tagger import Crf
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
]
KINDS = {kind.name: kind for kind in _KINDS}
