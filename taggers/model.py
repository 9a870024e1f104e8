"""A trained model: tagging, saving and loading."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from taggers import model_file
from taggers.analyser import Analyser
from taggers.calibration import Calibration
from taggers.model_file import ModelError
from taggers.sentence import Sentence
from taggers.tagged import Tagged
from taggers.tokeniser import Tokeniser

__all__ = ["Model", "ModelError"]

# Enough for most forms to recur, and few enough to keep the working arrays within about 100 MB.
_BATCH_WORDS = 32_768


class Model:
    """Tagging changes nothing in a model and caches nothing, so threads may share one."""

    def __init__(self, analyser: Analyser, calibration: Calibration, tokeniser: Tokeniser) -> None:
        self.tokeniser = tokeniser
        self._analyser, self._calibration = analyser, calibration
        self.tags = list(analyser.tagset.tags)
        self.has_lemmas = analyser.lemmatiser is not None
        self.calibration_words = calibration.words

    def tag(self, sentences: Sequence[Sentence]) -> Tagged:
        """Analyse every word. Tags in the input are taken as right, which helps their neighbours.

        The result for such a word itself means nothing. Tags that the model lacks are ignored,
        and so are lemmas.
        """
        tags = self._analyser.tagset.tags
        analyses = map(self._analyser.analyse, _batches(sentences))
        return Tagged.joined([self._calibration.apply(batch, tags) for batch in analyses])

    def save(self, file: Path | IO[bytes]) -> None:
        parts = self._analyser.contents() | self._calibration.contents()
        model_file.write(file, parts | self.tokeniser.contents())

    @classmethod
    def load(cls, file: Path | IO[bytes]) -> "Model":
        """Raises ModelError for contents that are no usable model, and OSError for a bad path."""
        stored = model_file.read(file)
        return cls(Analyser.restore(stored), Calibration.restore(stored), Tokeniser.restore(stored))


def _batches(sentences: Sequence[Sentence]) -> Iterator[list[Sentence]]:
    """At least one batch, even of nothing."""
    batch: list[Sentence] = []
    words = 0
    for sentence in sentences:
        if words >= _BATCH_WORDS:
            yield batch
            batch, words = [], 0
        batch.append(sentence)
        words += len(sentence.forms)
    yield batch
