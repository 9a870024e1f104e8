"""Plain text. A word's locator is the offset of the first character of its token."""

from collections.abc import Iterable, Iterator

from corpora.formats.base import Blocks, Format, Passage, Sheet, id_prefix
from corpora.formats.decoding import TextFile
from corpora.formats.sheets import new_sheets, render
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


def sheets(blocks: Blocks, tokeniser: Tokeniser, name: str) -> Iterator[Sheet]:
    return (sheet for _, sheet in new_sheets(_passages(blocks, tokeniser), name))


class PlainText(TextFile):
    needs_tokeniser = True

    def read(self, tokeniser: Tokeniser) -> list[Passage]:
        return list(_passages(self.blocks(), tokeniser))

    def write(self, passages: Iterable[Passage]) -> bytes:
        return render(passages, id_prefix(self.name))


FORMAT = Format(
    name="text",
    label="plain text",
    suffixes=(".txt", ".text", ""),
    open=PlainText,
    holds_annotation=False,
    sheets=sheets,
)
