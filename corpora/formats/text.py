"""Plain text. A word's locator is the offset of the first character of its token."""

from collections.abc import Iterator

from corpora.formats.base import Blocks, Format, Passage, Sheet
from corpora.formats.sheets import new_sheets
from taggers.tokeniser import Tokeniser


def _passages(blocks: Blocks, tokeniser: Tokeniser) -> Iterator[Passage]:
    for forms, offsets, writing in tokeniser.split(blocks):
        yield Passage(
            forms=forms,
            tags=[None] * len(forms),
            lemmas=[None] * len(forms),
            spaces=list(writing.spaces),
            locators=offsets,
            multiwords=list(writing.multiwords),
            starts_paragraph=writing.starts_paragraph,
        )


def read(blocks: Blocks, tokeniser: Tokeniser) -> list[Passage]:
    return list(_passages(blocks, tokeniser))


def sheets(blocks: Blocks, tokeniser: Tokeniser, name: str) -> Iterator[Sheet]:
    return (sheet for _, sheet in new_sheets(_passages(blocks, tokeniser), name))


FORMAT = Format(
    name="text",
    label="plain text",
    suffixes=(".txt", ".text", ""),
    recognises=lambda text: False,
    read=read,
    sheets=sheets,
    patch=None,
)
