"""What experiments work on."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from taggers.recipe import DEFAULT, Recipe
from taggers.sentence import Sentence
from taggers.word_list import WordList


class Document(NamedTuple):
    name: str
    genre: str  # "" if it has none
    sentences: Sequence[Sentence]


class Corpus(NamedTuple):
    checked: Sequence[Document]
    # Checked text that is set apart for a fixed split. Without it, a part of `checked` serves.
    test: Sequence[Document] = ()
    untagged: Sequence[Document] = ()
    word_list: WordList | None = None
    # The names of the taggers whose tags the sentences carry in `helped`.
    helpers: Sequence[str] = ()
    recipe: Recipe = DEFAULT  # the one in use


def sentences_of(documents: Iterable[Document]) -> list[Sentence]:
    return [sentence for document in documents for sentence in document.sentences]
