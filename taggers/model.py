"""A trained model: tagging, saving and loading."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from taggers import model_file
from taggers.analyser import Analyser
from taggers.arrays import Bools, Hashes, batches, bounds_of, distinct, expand, intern
from taggers.calibration import Calibration
from taggers.course import Checked
from taggers.encoder import refuse_downloads
from taggers.hashing import key_steps, stored_keys
from taggers.helping.output import Output
from taggers.helping.translator import MOST_HELPERS
from taggers.model_file import Contents, ModelError, Stored, damaged, prefixed
from taggers.sentence import Sentence, length, lengths_of, per_sentence
from taggers.tagged import Tagged
from taggers.tagset import UNKNOWN
from taggers.text import Spelling, Text
from taggers.tokeniser import Tokeniser

__all__ = ["DEEPEST_HELPER", "Helper", "Model", "ModelError"]

# Enough for most forms to recur, and few enough to keep the working arrays within about 100 MB.
_BATCH_WORDS = 32_768
# For V forms, [V, T] which of a model's tags each must not get.
Blocking = Callable[[list[str]], Bools]
# A helper model may have one of its own. Without a bound, projects that help each other would grow.
DEEPEST_HELPER = 2


class Helper(NamedTuple):
    """A tagger whose tags, in any tagset, a model reads."""

    name: str
    key: str  # by which its output is found again
    source: "Model | Output | None"  # A model keeps no output.

    @property
    def is_outside(self) -> bool:
        return not isinstance(self.source, Model)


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
        self.helpers: Sequence[Helper] = ()  # the outside ones first
        # With an outside helper, what tags the sentences that it did not: a model without those.
        self.unaided: Model | None = None

    def with_helpers(self, helpers: Sequence[Helper], unaided: "Model | None" = None) -> "Model":
        """The same model, which was trained on the tags of these helpers."""
        model = copy(self)
        model.helpers = [x._replace(source=None) if x.is_outside else x for x in helpers]
        model.unaided = unaided
        return model

    def depth(self) -> int:
        """How deep helper models lie inside this one."""
        inside = [x.source for x in self.helpers if isinstance(x.source, Model)]
        return max((model.depth() + 1 for model in inside), default=0)

    def tag(self, sentences: Sequence[Sentence]) -> Tagged:
        """Analyse every word. Tags in the input are taken as right, which helps their neighbours.

        The result for such a word itself means nothing. Tags that the model lacks are ignored,
        and so are lemmas. `Sentence.helped` brings the outside helpers' tags.
        """
        return Tagged.joined([self._tag(batch) for batch in batched(sentences)])

    def best_allowed(self, sentences: Sequence[Sentence], blocking: Blocking) -> list[str]:
        """Each word's best tag, if those that are blocked for its form are out of the running.

        There are no doubts: among fewer rivals a tag would only look surer than it is.
        """
        return [tag for batch in batched(sentences) for tag in self._tag(batch, blocking).best()[0]]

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
        if not self.unaided:
            return self._analyse(self._told(sentences), blocking)
        groups: tuple[list[int], list[int]] = [], []
        for number, sentence in enumerate(sentences):
            groups[self._lacks_help(sentence)].append(number)
        helped, others = ([sentences[number] for number in group] for group in groups)
        both = self._analyse(self._told(helped), blocking), self.unaided._tag(others, blocking)
        bounds = bounds_of(lengths_of(helped + others))
        order = np.argsort(groups[0] + groups[1])
        return Tagged.joined(both).at(expand(bounds[order], bounds[order + 1])[1])

    def prepared(self, sentence: Sentence) -> tuple[Analyser, Text]:
        """What analyses this sentence, and the sentence as that gets it."""
        model = self.unaided if self.unaided and self._lacks_help(sentence) else self
        return model.analyser, Text.of(model._told([sentence]))

    def _lacks_help(self, sentence: Sentence) -> bool:
        return sentence.lacks(k for k, helper in enumerate(self.helpers) if helper.is_outside)

    def _told(self, sentences: list[Sentence]) -> list[Sentence]:
        """With the tags of the helper models after those of the outside helpers."""
        if not self.helpers:
            return sentences
        said: list[Sequence[Sequence[str]]] = []
        for number, (_, _, source) in enumerate(self.helpers):
            if isinstance(source, Model):
                tags = source.tag([Sentence.untagged(s.forms) for s in sentences]).best()[0]
                said.append(per_sentence(tags, sentences))
            else:
                said.append([sentence.helped_by(number) for sentence in sentences])
        return [s._replace(helped=rows) for s, *rows in zip(sentences, *said, strict=True)]

    def _analyse(self, sentences: list[Sentence], blocking: Blocking | None) -> Tagged:
        known = list(chain.from_iterable([sentence.tags for sentence in sentences]))
        text = Text.of(sentences)
        blocked = blocking(text.spelling.forms) if blocking else None
        analyses = self.analyser.analyse(text, known if any(known) else (), blocked)
        return self.calibration.apply(analyses, self.tags)

    def save(self, file: Path | IO[bytes]) -> None:
        model_file.write(file, self._contents())

    def _contents(self) -> Contents:
        parts = self.analyser, self.calibration, self.tokeniser, self.schooling
        contents = dict(item for part in parts for item in part.contents().items())
        if self.helpers:
            contents["helpers.names"] = [helper.name for helper in self.helpers]
            contents["helpers.keys"] = [helper.key for helper in self.helpers]
        for number, (_, _, source) in enumerate(self.helpers):
            if isinstance(source, Model):
                contents |= prefixed(f"helpers.{number}.", source._contents())
        if self.unaided:  # It shares the helper models.
            contents |= prefixed("unaided.", self.unaided.with_helpers(())._contents())
        return contents

    @classmethod
    def load(cls, file: Path | IO[bytes], *, trusted: bool = False) -> "Model":
        """Raises ModelError for contents that are no usable model, and OSError for a bad path.

        Only a `trusted` model may have an encoder of its choice downloaded.
        """
        stored = model_file.read(file)
        if not trusted:
            refuse_downloads(stored)
        return cls._restore(stored, DEEPEST_HELPER)

    @classmethod
    def _restore(cls, stored: Stored, deepest: int) -> "Model":
        model = cls._alone(stored)
        if "helpers.names" not in stored:
            return model
        names, keys = stored.strings("helpers.names"), stored.strings("helpers.keys")
        if not deepest or not len(names) == len(keys) <= MOST_HELPERS:
            raise damaged("it has too many helpers")
        parts = [stored.under(f"helpers.{number}.") for number in range(len(names))]
        sources = [cls._restore(x, deepest - 1) if "labels" in x else None for x in parts]
        helpers = list(map(Helper, names, keys, sources))
        inside = [helper for helper in helpers if not helper.is_outside]
        if len(inside) == len(helpers):
            return model.with_helpers(helpers)
        unaided = cls._alone(stored.under("unaided.")).with_helpers(inside)
        return model.with_helpers(helpers, unaided)

    @classmethod
    def _alone(cls, stored: Stored) -> "Model":
        analyser, calibration = Analyser.restore(stored), Calibration.restore(stored)
        return cls(analyser, calibration, Tokeniser.restore(stored), Schooling.restore(stored))


def batched(sentences: Sequence[Sentence]) -> Iterator[list[Sentence]]:
    return batches(sentences, length, _BATCH_WORDS)
