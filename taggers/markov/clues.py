"""What a Markov tagger is told about forms, besides their spelling."""

from typing import NamedTuple

import numpy as np

from taggers.arrays import Ints, expand
from taggers.forms import HELPER_KINDS, LISTED_KINDS
from taggers.member import Reading
from taggers.tagset import Tagset
from taggers.text import Spelling
from taggers.usage import Usage
from taggers.word_list import WordList


class Clues(NamedTuple):
    """Of V rows, each of which is a form."""

    spelling: Spelling
    forms: Ints  # [V] in `spelling`
    clusters: Ints  # [V, 2] or 0
    listed: Ints  # [2, R] a row and a tag that the word list gives it, by row
    helped: Ints  # [3, H] a row, a tag that goes with a helper's, and the kind of hint, by row

    @classmethod
    def of(cls, reading: Reading) -> "Clues":
        described = reading.forms
        forms = np.zeros(len(described.clusters), np.int64)
        forms[reading.seen_as] = reading.text.words
        rows = np.repeat(np.arange(len(forms)), described.hint_counts)
        hints = np.vstack([rows, described.hints.T])
        listed, helped = (hints[:, np.isin(hints[2], x)] for x in (LISTED_KINDS, HELPER_KINDS))
        return cls(reading.text.spelling, forms, described.clusters, listed[:2], helped)

    @classmethod
    def direct(
        cls, spelling: Spelling, usage: Usage, word_list: WordList | None, tagset: Tagset
    ) -> "Clues":
        """The same without helpers, and without describing the forms for other members first."""
        forms, nothing = np.arange(len(spelling.forms)), np.zeros((3, 0), np.int64)
        clusters = usage.of(spelling)[:, :2] if usage.words else np.zeros((len(forms), 2), np.int64)
        listed = word_list.allowed_tags(word_list.find(spelling), tagset) if word_list else nothing
        return cls(spelling, forms, clusters, np.array(listed[:2]), nothing)

    def at(self, rows: Ints) -> "Clues":
        def of_rows(hints: Ints) -> Ints:
            owners, places = expand(*np.searchsorted(hints[0], [rows, rows + 1]))
            return np.vstack([owners, hints[1:, places]])

        listed, helped = of_rows(self.listed), of_rows(self.helped)
        return Clues(self.spelling, self.forms[rows], self.clusters[rows], listed, helped)
