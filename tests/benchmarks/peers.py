"""UDPipe, CRFsuite and spaCy, trained on the same files as Tagsift.

Their models and training times (CPU time) are kept in the user's cache folder, under the digest
of the training file. `python -m tests.benchmarks.peers` fills that cache ahead of a benchmark.
"""

import hashlib
import random
import sys
import time
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import platformdirs
import pycrfsuite
import regex
import spacy
from spacy.cli.init_config import init_config
from spacy.tokens import Doc
from spacy.training import Example
from ufal import udpipe

from corpora.formats import read_gold
from taggers.evaluation import compare_lemmas
from tests.benchmarks.measuring import DATA, TREEBANKS, treebank, wrong_tags

CACHE = platformdirs.user_cache_path("tagsift") / "peers"
Text = Sequence[Sequence[str]]


class Output(NamedTuple):
    """One entry a word. A peer that gives no lemmas or no confidence leaves them empty."""

    tags: list[str]
    lemmas: list[str]
    confidence: list[float]


def cached(train: Callable[[Path, Path], None], gold: Path) -> tuple[Path, float]:
    """The model that `train` makes of `gold`, and the seconds that it took."""
    folder = CACHE / hashlib.sha256(gold.read_bytes()).hexdigest()[:16]
    model, timing = folder / train.__name__, folder / f"{train.__name__}.seconds"
    if not timing.exists():
        print(f"{train.__name__} on {gold}, once", file=sys.stderr, flush=True)
        folder.mkdir(parents=True, exist_ok=True)
        start = time.process_time()
        train(gold, model)
        timing.write_text(str(time.process_time() - start))
    return model, float(timing.read_text())


def _train_udpipe(gold: Path, model: Path, tokeniser: str, tagger: str) -> None:
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(gold.read_text())
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.push_back(sentence)
    method, none = "morphodita_parsito", udpipe.Trainer.NONE
    model.write_bytes(
        udpipe.Trainer.train(method, sentences, udpipe.Sentences(), tokeniser, tagger, none)
    )


def train_udpipe(gold: Path, model: Path) -> None:
    _train_udpipe(gold, model, udpipe.Trainer.NONE, udpipe.Trainer.DEFAULT)


def train_udpipe_tokeniser(gold: Path, model: Path) -> None:
    _train_udpipe(gold, model, udpipe.Trainer.DEFAULT, udpipe.Trainer.NONE)


def load_udpipe(path: Path) -> Callable[[Text], Output]:
    model = udpipe.Model.load(str(path))

    def tag(text: Text) -> Output:
        output = Output([], [], [])
        for forms in text:
            sentence = udpipe.Sentence()
            for form in forms:
                sentence.addWord(form)
            model.tag(sentence, model.DEFAULT)
            for word in list(sentence.words)[1:]:
                output.tags.append(f"{word.upostag}\t{word.xpostag or '_'}\t{word.feats or '_'}")
                output.lemmas.append(word.lemma)
        return output

    return tag


def udpipe_segments(path: Path, text: str) -> str:
    """The text split by UDPipe's tokeniser, as CoNLL-U."""
    model, none = udpipe.Model.load(str(path)), udpipe.Pipeline.NONE
    return udpipe.Pipeline(model, "tokenize", none, none, "conllu").process(text)


def _crfsuite_features(forms: Sequence[str]) -> list[list[str]]:
    lowered = ["", "", *(form.lower() for form in forms), "", ""]
    shapes = ["", "", *map(_shape, forms), "", ""]
    return [
        [
            *(f"w{at}={lowered[i + at]}" for at in range(5)),
            *(f"h{at}={shapes[i + at]}" for at in (1, 2, 3)),
            *(f"n{at}={lowered[i + at][-3:]}" for at in (1, 3)),
            *(f"s{size}={lowered[i + 2][-size:]}" for size in range(1, 6)),
            *(f"p{size}={lowered[i + 2][:size]}" for size in range(1, 4)),
        ]
        for i in range(len(forms))
    ]


_SHAPES = [(regex.compile(rf"\p{{{kind}}}+"), kind) for kind in ("Ll", "Lu", "N")]


def _shape(form: str) -> str:
    for (pattern, _), sign in zip(_SHAPES, "aA9", strict=True):
        form = pattern.sub(sign, form)
    return form


def train_crfsuite(gold: Path, model: Path) -> None:
    trainer = pycrfsuite.Trainer("lbfgs", {"c1": 0.05, "c2": 0.01, "max_iterations": 60}, False)
    for sentence in read_gold(gold):
        trainer.append(_crfsuite_features(sentence.forms), sentence.tags)
    trainer.train(str(model))


def load_crfsuite(path: Path) -> Callable[[Text], Output]:
    tagger = pycrfsuite.Tagger()
    tagger.open(str(path))

    def tag(text: Text) -> Output:
        output = Output([], [], [])
        for forms in text:
            tags = tagger.tag(_crfsuite_features(forms))
            output.tags.extend(tags)
            output.confidence.extend(tagger.marginal(tag, i) for i, tag in enumerate(tags))
        return output

    return tag


def train_spacy(gold: Path, model: Path) -> None:
    spacy.util.fix_random_seed(0)
    config = init_config(lang="xx", pipeline=["tagger"], optimize="efficiency", silent=True)
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    examples = [
        Example(Doc(nlp.vocab, list(s.forms)), Doc(nlp.vocab, list(s.forms), tags=list(s.tags)))
        for s in read_gold(gold)
    ]
    optimiser = nlp.initialize(lambda: examples)
    for _ in range(20):
        random.shuffle(examples)
        for batch in spacy.util.minibatch(examples, 32):
            nlp.update(batch, drop=0.1, sgd=optimiser)
    nlp.to_disk(model)


def load_spacy(path: Path) -> Callable[[Text], Output]:
    nlp = spacy.load(path)
    encoder, tagger = nlp.get_pipe("tok2vec"), nlp.get_pipe("tagger")
    tagger.model.get_ref("softmax").attrs["softmax_normalize"] = True
    labels = tagger.labels

    def tag(text: Text) -> Output:
        output = Output([], [], [])
        docs = encoder.pipe((Doc(nlp.vocab, list(forms)) for forms in text), batch_size=256)
        for batch in spacy.util.minibatch(docs, 256):
            for scores in tagger.model.predict(batch):
                output.tags.extend(labels[i] for i in scores.argmax(axis=1))
                output.confidence.extend(scores.max(axis=1).tolist())
        return output

    return tag


TAGGERS = {
    "UDPipe": (train_udpipe, load_udpipe),
    "CRFsuite": (train_crfsuite, load_crfsuite),
    "spaCy": (train_spacy, load_spacy),
}


def entered(name: str) -> list[str]:
    """CRFsuite is the slowest tagger, and no other target on English needs it."""
    return [peer for peer in TAGGERS if (peer, name) != ("CRFsuite", "en")]


def tagger(peer: str, name: str) -> Callable[[Text], Output]:
    train, load = TAGGERS[peer]
    return load(cached(train, DATA / name / "train.conllu")[0])


@cache
def output(peer: str, name: str) -> Output:
    return tagger(peer, name)([sentence.forms for sentence in treebank(name, "test")])


def accuracy(peer: str, name: str) -> tuple[float, float | None]:
    """Of tags and of lemmas, scored as Tagsift's are."""
    (tags, lemmas, _), test = output(peer, name), treebank(name, "test")
    scored, wrong = compare_lemmas(lemmas or [None] * len(tags), test)
    return 1 - wrong_tags(tags, test).mean(), 1 - wrong[scored].mean() if lemmas else None


if __name__ == "__main__":
    for name in TREEBANKS:
        for trainer in (*(TAGGERS[peer][0] for peer in entered(name)), train_udpipe_tokeniser):
            cached(trainer, DATA / name / "train.conllu")
