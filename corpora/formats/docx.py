"""Word documents, read as the plain text of their paragraphs."""

import io
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from corpora.formats import archive, sheets, text
from corpora.formats.base import File, Format, FormatError, Passage, Passages, id_prefix, later
from taggers.tokeniser import Tokeniser

# Pictures count too. The text alone of a long novel unpacks to about 5 MB.
MAX_UNPACKED_MB = 200

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_CHARACTERS = {f"{_W}tab": " ", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
# A text box is stored twice, and moved text stays where it was until the change is accepted.
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_UNREAD = (_FALLBACK, f"{_W}moveFrom", f"{_W}del", f"{_W}pPr", f"{_W}rt")
_NOT_BODY = {
    "footnotes": ("word/footnotes", "word/endnotes"),
    "comments": ("word/comments",),
    "page headers and footers": ("word/header", "word/footer"),
}


def _paragraphs(element: Any, pieces: list[str]) -> Iterator[str]:
    """Those in the element, each before those of its text boxes. Other text goes to `pieces`."""
    for child in element:
        if child.tag == f"{_W}p":
            own: list[str] = []
            inner = list(_paragraphs(child, own))
            yield from ["".join(own), *inner]
        elif child.tag == f"{_W}t":
            pieces.append(child.text or "")
        elif child.tag in _CHARACTERS:
            pieces.append(_CHARACTERS[child.tag])
        elif child.tag not in _UNREAD:
            yield from _paragraphs(child, pieces)


class WordDocument(File):
    needs_tokeniser = True

    @cached_property
    def _members(self) -> list[str]:
        with archive.opened(self.data, MAX_UNPACKED_MB) as opened:
            return opened.namelist()

    def _text(self) -> str:
        """`Paragraph.text` would leave out tracked insertions, fields and content controls."""
        if FORMAT.member not in self._members:
            raise FormatError("this is not a Word document")
        try:
            body = later("docx", "Document")(io.BytesIO(self.data)).element.body
        except Exception:  # python-docx passes on whatever a damaged part makes its parsers raise.
            raise FormatError(archive.DAMAGED) from None
        return "\n\n".join(filter(str.strip, _paragraphs(body, [])))

    def read(self, tokeniser: Tokeniser) -> list[Passage]:
        return list(text.passages([self._text()], tokeniser))

    def write(self, passages: Passages) -> Iterable[bytes]:
        return sheets.render(passages, id_prefix(self.name))

    def extras(self) -> list[str]:
        parts = [
            f"the document's {what}, which are not read"
            for what, starts in _NOT_BODY.items()
            if any(member.startswith(starts) for member in self._members)
        ]
        return ["the document's formatting and pictures", *parts]


FORMAT = Format(
    name="docx",
    label="Word document",
    suffixes=(".docx",),
    open=WordDocument,
    member="word/document.xml",
    holds_annotation=False,
)
