"""The uncalibrated model: a tagger and a lemmatiser, and what they make of a text together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Floats, Ints, ranks_in_runs, run_bounds
from taggers.crf.learning import train_crf
from taggers.crf.tagger import Crf
from taggers.lemmatiser import Lemmas, Lemmatiser, train_lemmatiser
from taggers.member import Beliefs
from taggers.model_file import Contents, Stored, damaged
from taggers.progress import Progress, within
from taggers.sentence import Sentence
from taggers.tagset import Tagset, is_known
from taggers.text import Text

# A corrector picks with one digit.
MOST_CANDIDATES = 9
# Less likely tags are dropped, unless the word was seen with them or they come second.
_LEAST_PROBABILITY = 3e-3
# The lemmatiser's share of the training time.
_LEMMA_SHARE = 0.15


class Analyses(NamedTuple):
    """R possible tags of N words, by word and best first, with uncalibrated probabilities."""

    text: Text
    beliefs: Beliefs
    bounds: Ints  # [N + 1] each word's rows
    words: Ints  # [R]
    tags: Ints  # [R]
    probabilities: Floats  # [R]
    attested: Bools  # [R]
    lemmas: Lemmas | None  # for each row


class Analyser(NamedTuple):
    tagset: Tagset
    crf: Crf
    lemmatiser: Lemmatiser | None

    def analyse(self, sentences: Sequence[Sentence]) -> Analyses:
        text = Text.of(sentences)
        beliefs = self.crf.believe(text, [tag for sentence in sentences for tag in sentence.tags])
        kept = (beliefs.probabilities >= _LEAST_PROBABILITY) | beliefs.attested
        kept[:, :2] |= beliefs.probabilities[:, :2] > 0
        words, ranks = np.nonzero(kept)
        attested = beliefs.attested[words, ranks]
        kept = shortlist(words, attested)
        words, ranks, attested = words[kept], ranks[kept], attested[kept]
        tags, probabilities = beliefs.tags[words, ranks], beliefs.probabilities[words, ranks]
        lemmas = None
        if self.lemmatiser:
            lemmas = self.lemmatiser.lemmatise(text.spelling, text.words[words], tags)
        bounds = run_bounds(words)
        return Analyses(text, beliefs, bounds, words, tags, probabilities, attested, lemmas)

    def contents(self) -> Contents:
        lemmas = self.lemmatiser.contents() if self.lemmatiser else {}
        return {"labels": self.tagset.labels, **self.crf.contents(), **lemmas}

    @classmethod
    def restore(cls, stored: Stored) -> "Analyser":
        labels = stored.strings("labels")
        tagset = Tagset(labels)
        if not labels or tagset.labels != labels:
            raise damaged("its tags are missing or out of order")
        return cls(tagset, Crf.restore(stored, tagset), Lemmatiser.restore(stored, tagset))


def shortlist(words: Ints, attested: Bools) -> Bools:
    """Which of R candidates, by word and best first, make their word's list.

    The best two do, then those that were seen in training, then others while there is room.
    """
    precedence = np.where(ranks_in_runs(words) < 2, 0, 2 - attested)
    kept = np.zeros(len(words), bool)
    kept[np.argsort(words * 3 + precedence, kind="stable")] = ranks_in_runs(words) < MOST_CANDIDATES
    return kept


def train_analyser(sentences: Sequence[Sentence], seed: int, progress: Progress) -> Analyser:
    """Learn from sentences with at least one known tag among them."""
    text = Text.of(sentences)
    tags = [tag if is_known(tag) else None for sentence in sentences for tag in sentence.tags]
    tagset = Tagset(tag for tag in tags if tag)
    labels = tagset.numbers(tags)
    lemmas = [lemma for sentence in sentences for lemma in sentence.lemmas]
    lemmatiser = train_lemmatiser(text, labels, lemmas, tagset, within(progress, 0, _LEMMA_SHARE))
    crf = train_crf(text, labels, tagset, seed, within(progress, _LEMMA_SHARE, 1))
    return Analyser(tagset, crf, lemmatiser)
