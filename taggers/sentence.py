"""The input of training, tagging and evaluation."""

from collections.abc import Sequence
from typing import NamedTuple


class Sentence(NamedTuple):
    """Words with what has been checked about them. None marks a tag or lemma as unknown."""

    forms: Sequence[str]
    tags: Sequence[str | None]
    lemmas: Sequence[str | None]

    @classmethod
    def untagged(cls, forms: Sequence[str]) -> "Sentence":
        return cls(forms, [None] * len(forms), [None] * len(forms))
