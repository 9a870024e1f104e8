"""What experiments work on."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from taggers.arrays import Ints
from taggers.helping.helpers import covered, with_tags
from taggers.holding_out import checked_words
from taggers.model import Helper
from taggers.progress import Progress
from taggers.recipe import DEFAULT, Recipe
from taggers.sentence import Sentence, word_count
from taggers.word_list import WordList

NO_GENRE = "No genre"
# Tokenising differently leaves a few words without a helper's tag, which is not worth telling.
_WELL_COVERED = 0.9


class Document(NamedTuple):
    name: str
    genre: str  # "" if it has none
    sentences: Sequence[Sentence]
    # Whether review picked its checked words for being hard. Then it is only learned from.
    picked: bool = False


class Census(NamedTuple):
    """A text of any size, as numbers."""

    documents: Sequence[Document]  # without their sentences
    forms: Sequence[str]
    tags: Sequence[str]  # "" stands for none
    # Gives the text in pieces: for each word its place in each of the three lists.
    blocks: Callable[[], Iterable[tuple[Ints, Ints, Ints]]]


class SpotCheck(NamedTuple):
    """A word that was drawn at random and checked, and that no model learns from."""

    sentence: Sentence
    place: int
    tag: str
    weight: float  # the inverse of its chance to be drawn


class Stored(NamedTuple):
    """What a model that was trained earlier makes of some sentences, whose tags it does not see."""

    tags: list[str]  # [N] in today's tagset
    seen: list[bool]  # for each sentence, whether the model has learned from it


class Corpus(NamedTuple):
    checked: Sequence[Document]
    # Checked text that is set apart for a fixed split. Without it, a part of `checked` serves.
    test: Sequence[Document] = ()
    untagged: Sequence[Document] = ()
    word_list: WordList | None = None
    # The names of the taggers whose tags the sentences carry in `helped`.
    helpers: Sequence[str] = ()
    recipe: Recipe = DEFAULT  # the one in use
    light: str = ""  # what defines the light tagset, for `levels.Levels`
    # Models that were trained earlier, by name.
    models: Mapping[str, Callable[[Sequence[Sentence]], Stored]] = MappingProxyType({})
    spot_checks: Sequence[SpotCheck] = ()
    # Of the checked words, or if it is given True of all words, without reading sentences.
    census: Callable[[bool], Census] | None = None


def changed(
    documents: Iterable[Document], change: Callable[[Sentence], Sentence]
) -> list[Document]:
    return [d._replace(sentences=list(map(change, d.sentences))) for d in documents]


def sentences_of(documents: Iterable[Document]) -> list[Sentence]:
    return [sentence for document in documents for sentence in document.sentences]


def words_in(documents: Iterable[Document]) -> int:
    return word_count(sentences_of(documents))


def gaps_in_help(corpus: Corpus, gold: Sequence[Sentence]) -> str:
    """To follow a summary: which helpers have not tagged these test sentences."""
    words = word_count(gold)
    shares = {name: covered(gold, number) / words for number, name in enumerate(corpus.helpers)}
    return "".join(
        f" {name} has a tag for only {share:.0%} of the tested words."
        for name, share in shares.items()
        if share < _WELL_COVERED
    )


def genres_of(documents: Iterable[Document]) -> list[str]:
    return sorted({document.genre for document in documents} - {""})


def helped(corpus: Corpus, helpers: Sequence[Helper], progress: Progress) -> Corpus:
    """With the helpers' tags on every sentence."""
    parts = corpus.checked, corpus.test, corpus.untagged
    told = iter(with_tags(helpers, [s for part in parts for s in sentences_of(part)], progress))
    checked, test, untagged = (
        [x._replace(sentences=[next(told) for _ in x.sentences]) for x in part] for part in parts
    )
    names = [helper.name for helper in helpers]
    return corpus._replace(checked=checked, test=test, untagged=untagged, helpers=names)


def size_of(corpus: Corpus) -> str:
    checked = sum(map(checked_words, sentences_of(corpus.checked)))
    untagged = words_in(corpus.untagged)
    return f"{checked:,} checked words" + f", {untagged:,} of other text" * (untagged > 0)
