"""The input of training, tagging and evaluation."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeVar

_Value = TypeVar("_Value")


class Multiword(NamedTuple):
    """A token that is written as `form` and stands for the words `start:end` of its sentence."""

    start: int
    end: int
    form: str


class Writing(NamedTuple):
    """How the words of a sentence stood in the text."""

    # Whether a space follows each word. Inside a multiword token, see `spaced_inside`.
    spaces: Sequence[bool]
    multiwords: Sequence[Multiword] = ()
    starts_paragraph: bool = False

    def tokens(self, forms: Sequence[str]) -> tuple[list[str], list[bool]]:
        """The tokens as they were written, and whether a space follows each."""
        tokens, spaces = list(forms), list(self.spaces)
        for start, end, form in reversed(self.multiwords):
            tokens[start:end], spaces[start:end] = [form], [spaces[end - 1]]
        return tokens, spaces


def spaced_inside(token: str, words: Sequence[str]) -> list[bool]:
    """Spaces after all but the last word of a token, for showing them: `don't`, but `de el`."""
    return ["".join(words) != token] * (len(words) - 1)


class Sentence(NamedTuple):
    """Words with what has been checked about them. None marks a tag or lemma as unknown."""

    forms: Sequence[str]
    tags: Sequence[str | None]
    lemmas: Sequence[str | None]
    # Only the tokeniser learns from this.
    writing: Writing | None = None
    # For each helper tagger, its tag for each form, in its own tagset; "" where it gave none.
    helped: Sequence[Sequence[str]] = ()

    @classmethod
    def untagged(cls, forms: Sequence[str]) -> "Sentence":
        return cls(forms, [None] * len(forms), [None] * len(forms))

    def helped_by(self, helper: int) -> Sequence[str]:
        return self.helped[helper] if helper < len(self.helped) else [""] * len(self.forms)

    def lacks(self, helpers: Iterable[int]) -> bool:
        """Whether none of these helpers has tagged half of the words."""
        return all(2 * self.helped_by(helper).count("") > len(self.forms) for helper in helpers)

    def unchecked(self) -> "Sentence":
        """As a tagger meets it: with the helpers' tags, and nothing that people have said."""
        return self.untagged(self.forms)._replace(helped=self.helped)

    def without_lemmas(self) -> "Sentence":
        return self._replace(lemmas=[None] * len(self.forms))


def length(sentence: Sentence) -> int:
    return len(sentence.forms)


def lengths_of(sentences: Iterable[Sentence]) -> list[int]:
    return [len(sentence.forms) for sentence in sentences]


def word_count(sentences: Iterable[Sentence]) -> int:
    return sum(lengths_of(sentences))


def per_sentence(values: list[_Value], sentences: Iterable[Sentence]) -> list[list[_Value]]:
    """One value a word, cut into a list for each sentence."""
    return [values[a:b] for a, b in pairwise(accumulate(lengths_of(sentences), initial=0))]
