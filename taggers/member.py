"""What the members of the combination are given, and what they give back."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from taggers.arrays import Bools, Floats, Ints
from taggers.forms import Forms
from taggers.model_file import Contents, Stored
from taggers.progress import Progress
from taggers.tagset import Tagset
from taggers.text import Text
from taggers.word_list import WordList


class Options(NamedTuple):
    """The tags that each of some forms or words may have, at most C."""

    candidates: Ints  # [., C]
    counts: Ints  # [.] how many of the candidates are in use

    def at(self, places: Ints) -> "Options":
        return Options(self.candidates[places], self.counts[places])

    def in_use(self) -> Bools:
        """[., C] the cells that hold an option. The others may hold anything."""
        return np.arange(self.candidates.shape[1]) < self.counts[:, None]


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
    word_list: WordList | None = None


class Member(Protocol):
    def believe(self, reading: Reading, narrowed: Ints, options: Options) -> Floats:
        """[N, C] the probabilities of the words' `options`.

        These are their form's own, except at the places where a checked tag has `narrowed` them.
        """

    def contents(self, name: str) -> Contents:
        """What to store, under names that start with `name` and a full stop."""


class Kind(NamedTuple):
    """A kind of member. `train` gets a course, a member to update or None, and a generator."""

    name: str
    title: str
    description: str
    train: Callable[[Course, Any, np.random.Generator, Progress], Member]
    restore: Callable[[Stored, str, Tagset], Member]
    share: float  # its weight in the plain mean
    # Whether it can go on from an earlier member. If not, its course always has the whole text.
    updates: bool = False
