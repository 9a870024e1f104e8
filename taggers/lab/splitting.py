"""Dividing a corpus into what is learned from and what is tested on."""

from typing import NamedTuple

from taggers.crossing import deal
from taggers.holding_out import is_fully_tagged
from taggers.lab.corpus import Corpus, Document, sentences_of
from taggers.sentence import Sentence


class Split(NamedTuple):
    learn_from: list[Sentence]
    test_on: list[Document]  # of fully tagged sentences


def fixed_split(corpus: Corpus) -> Split:
    if corpus.test:
        return Split(sentences_of(corpus.checked), list(corpus.test))
    folds, split = iter(deal(sentences_of(corpus.checked))), Split([], [])
    for document in corpus.checked:
        held_out: list[Sentence] = []
        for sentence in document.sentences:
            tested = next(folds) == 0 and is_fully_tagged(sentence)
            (held_out if tested else split.learn_from).append(sentence)
        if held_out:
            split.test_on.append(document._replace(sentences=held_out))
    return split
