"""What the members of the combination are given, and what they give back."""

from typing import NamedTuple, Protocol

from taggers.arrays import Bools, Floats, Ints
from taggers.forms import Forms
from taggers.model_file import Contents
from taggers.tagset import Tagset
from taggers.text import Text


class Options(NamedTuple):
    """The tags that each of some forms or words may have, at most C."""

    candidates: Ints  # [., C]
    counts: Ints  # [.] how many of the candidates are in use

    def at(self, places: Ints) -> "Options":
        return Options(self.candidates[places], self.counts[places])


class Reading(NamedTuple):
    """A text of N words, with V descriptions of its forms."""

    text: Text
    tagset: Tagset
    forms: Forms
    seen_as: Ints  # [N] each word's row in `forms`
    options: Options  # [V]
    vectors: Floats | None  # [N, E] from the encoder


class Course(NamedTuple):
    """What a member learns from."""

    reading: Reading
    labels: Ints  # [N] negative where unknown
    allowed: Bools  # [L, T] the tags that each label stands for
    # In an update, the words that were learned from earlier for each one here; otherwise 0.
    earlier: float


class Member(Protocol):
    def believe(self, reading: Reading, narrowed: Ints, options: Options) -> Floats:
        """[N, C] the probabilities of the words' `options`.

        These are their form's own, except at the places where a checked tag has `narrowed` them.
        """

    def contents(self, name: str) -> Contents:
        """What to store, under names that start with `name` and a full stop."""
