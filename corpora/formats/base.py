"""What every format reads into and writes from."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from taggers.sentence import Multiword, Sentence, Writing
from taggers.tags import fields
from taggers.tokeniser import Tokeniser

TAG_COLUMNS = ("UPOS", "XPOS", "FEATS")

# A file's text, in pieces that may end anywhere.
Blocks = Iterable[str]


class FormatError(ValueError):
    """A file cannot be read. The message names the file, the line and the cause."""

    def __init__(self, cause: str, line: int | None = None, file: str = "") -> None:
        self.cause, self.line = cause, line
        place = ", ".join(filter(None, [file, f"line {line}" if line else ""]))
        super().__init__(f"{place}: {cause}" if place else cause)


@dataclass(slots=True)
class Passage:
    """One sentence of a file. The first five lists run in parallel, one item a word."""

    forms: list[str]
    tags: list[str | None]
    lemmas: list[str | None]
    spaces: list[bool]
    locators: list[int]
    multiwords: list[Multiword] = field(default_factory=list)
    # The name of the document that starts here; "" if the file gives it none.
    starts_document: str | None = None
    starts_paragraph: bool = False

    def writing(self) -> Writing:
        return Writing(self.spaces, self.multiwords, self.starts_paragraph)

    def sentence(self) -> Sentence:
        return Sentence(self.forms, self.tags, self.lemmas, self.writing())


class Sheet(NamedTuple):
    """Lines of CoNLL-U to write annotation into: one sentence, or what stands between two."""

    forms: list[str]
    lines: list[str]  # with their line ends
    words: list[int]  # which of the lines hold the forms


@dataclass(frozen=True)
class Format:
    name: str
    label: str
    suffixes: tuple[str, ...]
    # Whether the start of a text is unmistakably of this format, whatever the file is called.
    recognises: Callable[[str], bool]
    # Both take what splits a text that does not mark its own words.
    read: Callable[[Blocks, Tokeniser], list[Passage]]
    # The text as CoNLL-U, in constant memory. Also takes what new sentence ids start with.
    sheets: Callable[[Blocks, Tokeniser, str], Iterator[Sheet]]
    # Writes annotation into the original text. None if the format cannot hold any.
    patch: Callable[[Blocks, Iterable[Passage]], Iterator[str]] | None


def clean(value: str) -> str:
    """The one spelling under which a form, lemma or tag is stored and compared."""
    return unicodedata.normalize("NFC", value.strip())


def filled_columns(tags: Iterable[str | None]) -> list[str]:
    rows = [fields(tag) for tag in set(tags) if tag]
    return [name for i, name in enumerate(TAG_COLUMNS) if any(row[i] for row in rows)]
