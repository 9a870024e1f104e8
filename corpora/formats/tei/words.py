"""New `<w>` and `<pc>` elements."""

from corpora.formats.tei.attributes import Writer
from corpora.formats.xml import markup
from corpora.formats.xml.alignment import Token
from corpora.formats.xml.layout import Word

UNKNOWN = Word("", None, None)


def name_for(token: Token) -> str:
    return "w" if token.parts or any(map(str.isalnum, token.form)) else "pc"


def inner_words(token: Token, writer: Writer, prefix: str = "") -> str:
    """What goes at the end of a multiword token."""
    return "".join(
        markup.element(f"{prefix}w", {"norm": part.form, **writer.changes(UNKNOWN, part)})
        for part in token.parts
    )
