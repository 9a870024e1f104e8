"""A trained model: tagging, saving and loading."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from taggers import model_file
from taggers.analyser import Analyser
from taggers.arrays import Bools, Hashes, batches, distinct, intern
from taggers.calibration import Calibration
from taggers.course import Checked
from taggers.hashing import key_steps, stored_keys
from taggers.model_file import Contents, ModelError, Stored
from taggers.sentence import Sentence
from taggers.tagged import Tagged
from taggers.tagset import UNKNOWN
from taggers.text import Spelling, Text
from taggers.tokeniser import Tokeniser

__all__ = ["Model", "ModelError"]

# Enough for most forms to recur, and few enough to keep the working arrays within about 100 MB.
_BATCH_WORDS = 32_768
# For V forms, [V, T] which of a model's tags each must not get.
Blocking = Callable[[list[str]], Bools]


class Schooling(NamedTuple):
    """What a model has learned from, so that an update can tell what is new."""

    fingerprints: Hashes  # of the checked words, sorted
    trained_on: int  # checked words at the last full training

    @classmethod
    def of(cls, checked: Checked, trained_on: int | None = None) -> "Schooling":
        fingerprints = checked.fingerprints()[checked.labels != UNKNOWN]
        return cls(distinct(fingerprints).astype(np.uint64), trained_on or len(fingerprints))

    def contents(self) -> Contents:
        counts = np.array([len(self.fingerprints), self.trained_on])
        return {"schooling.key_steps": key_steps(self.fingerprints), "schooling.counts": counts}

    @classmethod
    def restore(cls, stored: Stored) -> "Schooling":
        length, trained_on = stored.integers("schooling.counts", 2**40, 2).tolist()
        return cls(stored_keys(stored, "schooling.key_steps", length), trained_on)


class Model:
    """Tagging changes nothing in a model, so threads may share one."""

    def __init__(
        self,
        analyser: Analyser,
        calibration: Calibration,
        tokeniser: Tokeniser,
        schooling: Schooling,
    ) -> None:
        self.analyser, self.calibration = analyser, calibration
        self.tokeniser, self.schooling = tokeniser, schooling
        self.tags = list(analyser.tagset.tags)
        self.has_lemmas = analyser.lemmatiser is not None
        self.calibration_words = calibration.words

    def tag(self, sentences: Sequence[Sentence]) -> Tagged:
        """Analyse every word. Tags in the input are taken as right, which helps their neighbours.

        The result for such a word itself means nothing. Tags that the model lacks are ignored,
        and so are lemmas.
        """
        return Tagged.joined([self._tag(batch) for batch in _batches(sentences)])

    def best_allowed(self, sentences: Sequence[Sentence], blocking: Blocking) -> list[str]:
        """Each word's best tag, if those that are blocked for its form are out of the running.

        There are no doubts: among fewer rivals a tag would only look surer than it is.
        """
        return [
            tag for batch in _batches(sentences) for tag in self._tag(batch, blocking).best()[0]
        ]

    def lemmas(self, forms: list[str], tags: list[str]) -> list[str]:
        """The likeliest lemma of each form if it has that one of `self.tags`, or else ""."""
        lemmatiser, word_list = self.analyser.lemmatiser, self.analyser.word_list
        if not lemmatiser or not forms:
            return [""] * len(forms)
        distinct_forms, words = intern(forms)
        spelling, rows = Spelling(distinct_forms), np.arange(len(forms))
        listed = word_list.find(spelling) if word_list else None
        found = lemmatiser.lemmatise(spelling, words, self.analyser.tagset.numbers(tags), listed)
        return list(found.spell(rows, np.zeros_like(rows)))

    def _tag(self, sentences: list[Sentence], blocking: Blocking | None = None) -> Tagged:
        known = list(chain.from_iterable([sentence.tags for sentence in sentences]))
        text = Text.of(sentences)
        blocked = blocking(text.spelling.forms) if blocking else None
        analyses = self.analyser.analyse(text, known if any(known) else (), blocked)
        return self.calibration.apply(analyses, self.tags)

    def save(self, file: Path | IO[bytes]) -> None:
        parts = self.analyser, self.calibration, self.tokeniser, self.schooling
        model_file.write(file, dict(item for part in parts for item in part.contents().items()))

    @classmethod
    def load(cls, file: Path | IO[bytes]) -> "Model":
        """Raises ModelError for contents that are no usable model, and OSError for a bad path."""
        stored = model_file.read(file)
        analyser, calibration = Analyser.restore(stored), Calibration.restore(stored)
        return cls(analyser, calibration, Tokeniser.restore(stored), Schooling.restore(stored))


def _batches(sentences: Sequence[Sentence]) -> Iterator[list[Sentence]]:
    return batches(sentences, lambda sentence: len(sentence.forms), _BATCH_WORDS)
