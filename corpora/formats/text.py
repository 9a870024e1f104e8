"""Plain text. A word's locator is the offset of the first character of its token."""

from collections.abc import Iterable, Iterator

from corpora.formats.base import Blocks, Feature, Format, Passage, Passages, Sheet, id_prefix
from corpora.formats.decoding import TextFile
from corpora.formats.memory import utf8
from corpora.formats.sheets import new_sheets, render
from taggers.tokeniser import Tokeniser


def passages(blocks: Blocks, tokeniser: Tokeniser) -> Iterator[Passage]:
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
    return new_sheets(passages(blocks, tokeniser), name)


class PlainText(TextFile):
    needs_tokeniser = True

    def read(self, tokeniser: Tokeniser) -> Iterator[Passage]:
        return passages(self.blocks(), tokeniser)

    def write(self, passages: Passages) -> Iterable[bytes]:
        return render(passages, id_prefix(self.name))


def _render(sentences: Iterable[Passage], name: str) -> Iterator[bytes]:
    """A sentence a line, and an empty line between paragraphs."""
    return utf8(
        "\n" * (i > 0 and (p.starts_paragraph or p.starts_document is not None)) + p.text() + "\n"
        for i, p in enumerate(sentences)
    )


FORMAT = Format(
    name="text",
    label="Plain text",
    suffixes=(".txt", ".text", ""),
    open=PlainText,
    streams=True,
    holds_annotation=False,
    renderer=_render,
    lacks=(
        Feature.TAGS,
        Feature.LEMMAS,
        Feature.WORDS,
        Feature.DOCUMENTS,
        Feature.METADATA,
        Feature.REMARKS,
    ),
    sheets=sheets,
)
