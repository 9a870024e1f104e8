"""Where stored cases came from, told so that only someone who has the text can look it up."""

from typing import NamedTuple

import numpy as np

from taggers.arrays import Ints, run_bounds, unique
from taggers.holding_out import sentence_key
from taggers.member import Course
from taggers.model_file import Contents, Stored, damaged
from taggers.sentence import Sentence

_LONGEST_SENTENCE = 2**31


class Source(NamedTuple):
    sentence: str  # its `sentence_key`
    place: int  # of the case in it
    # The sentence's rarest checked word and its place, by which an index of forms finds it.
    landmark: str
    landmark_place: int


class Sources(NamedTuple):
    """Of M cases in S sentences."""

    sentences: Ints  # [M]
    places: Ints  # [M]
    keys: list[str]  # [S]
    landmarks: list[str]  # [S]
    landmark_places: Ints  # [S]

    @classmethod
    def of(cls, course: Course, places: Ints) -> "Sources":
        text = course.reading.text
        numbers = text.sentence_numbers()[places]
        used, sentences = unique(numbers)
        inside, words = places - text.bounds[numbers], text.words[places]
        order = np.lexsort((np.bincount(words)[words], sentences))
        rarest = order[run_bounds(sentences[order])[:-1]]
        keys = [sentence_key(Sentence.untagged(forms)) for forms in text.part(used)[0].sentences()]
        landmarks = [text.spelling.forms[word] for word in words[rarest].tolist()]
        return cls(sentences, inside, keys, landmarks, inside[rarest])

    def at(self, case: int) -> Source:
        sentence = self.sentences[case]
        landmark = self.landmarks[sentence], int(self.landmark_places[sentence])
        return Source(self.keys[sentence], int(self.places[case]), *landmark)

    def contents(self, name: str) -> Contents:
        return {f"{name}.{field}": value for field, value in self._asdict().items()}

    @classmethod
    def restore(cls, stored: Stored, name: str, cases: int) -> "Sources":
        keys, landmarks = stored.strings(f"{name}.keys"), stored.strings(f"{name}.landmarks")
        if len(keys) != len(landmarks):
            raise damaged(f"{name}.landmarks has the wrong length")
        return cls(
            stored.integers(f"{name}.sentences", len(keys), cases),
            stored.integers(f"{name}.places", _LONGEST_SENTENCE, cases),
            keys,
            landmarks,
            stored.integers(f"{name}.landmark_places", _LONGEST_SENTENCE, len(keys)),
        )
