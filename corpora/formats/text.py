"""Plain text. A word's locator is the offset of its first character."""

from collections.abc import Container

from corpora.formats.base import Format, Passage, clean
from taggers.tokeniser import segment


def read(text: str, known: Container[str] = ()) -> list[Passage]:
    return [
        Passage(
            forms=[clean(text[start:end]) for start, end in spans],
            tags=[None] * len(spans),
            lemmas=[None] * len(spans),
            spaces=[not text[end : end + 1].strip() for _, end in spans],
            locators=[start for start, _ in spans],
            starts_paragraph=starts_paragraph,
        )
        for spans, starts_paragraph in segment(text, known)
    ]


FORMAT = Format(
    name="text",
    label="plain text",
    suffixes=(".txt", ".text", ""),
    recognises=lambda text: False,
    read=read,
    patch=None,
)
