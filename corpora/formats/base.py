"""What every format reads into and writes from."""

import unicodedata
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field

from taggers.sentence import Sentence
from taggers.tags import fields

TAG_COLUMNS = ("UPOS", "XPOS", "FEATS")


class FormatError(ValueError):
    """A file cannot be read. The message names the file, the line and the cause."""

    def __init__(self, cause: str, line: int | None = None, file: str = "") -> None:
        self.cause, self.line = cause, line
        place = ", ".join(filter(None, [file, f"line {line}" if line else ""]))
        super().__init__(f"{place}: {cause}" if place else cause)


@dataclass(slots=True)
class Passage:
    """One sentence of a file. The lists run in parallel, one item a word."""

    forms: list[str] = field(default_factory=list)
    tags: list[str | None] = field(default_factory=list)
    lemmas: list[str | None] = field(default_factory=list)
    spaces: list[bool] = field(default_factory=list)
    locators: list[int] = field(default_factory=list)
    # The name of the document that starts here; "" if the file gives it none.
    starts_document: str | None = None
    starts_paragraph: bool = False
    # One `Key=Value` a word for the writer to add.
    remarks: list[str] | None = None

    def sentence(self) -> Sentence:
        return Sentence(self.forms, self.tags, self.lemmas)


@dataclass(frozen=True)
class Format:
    name: str
    label: str
    suffixes: tuple[str, ...]
    # Whether the text is unmistakably of this format, whatever the file is called.
    recognises: Callable[[str], bool]
    # Takes the text and the word forms known to the project.
    read: Callable[[str, Container[str]], list[Passage]]
    # Writes annotation into the original text. None if the format cannot hold any.
    patch: Callable[[str, Iterable[Passage]], Iterator[str]] | None


def clean(value: str) -> str:
    """The one spelling under which a form, lemma or tag is stored and compared."""
    return unicodedata.normalize("NFC", value.strip())


def filled_columns(tags: Iterable[str | None]) -> list[str]:
    rows = [fields(tag) for tag in set(tags) if tag]
    return [name for i, name in enumerate(TAG_COLUMNS) if any(row[i] for row in rows)]
