"""Rows that hold no word: empty ones, comments, and structure such as `<s>`."""

import html
import re
from typing import Literal, NamedTuple

from corpora.formats.base import one_line
from corpora.formats.tables import Cells

SENTENCE, PARAGRAPH, GLUE = "s", "p", "g"
DOCUMENTS = ("text", "doc")
BLOCKS = (SENTENCE, PARAGRAPH, *DOCUMENTS)

_TAG = re.compile(r"<(/?)([^\W\d][\w.:-]*)((?:\s[^<]*?)?)(/?)>")
_ATTRIBUTE = re.compile(r"""([\w.:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")


class Mark(NamedTuple):
    kind: Literal["blank", "comment", "open", "close", "empty"]
    name: str = ""
    attributes: str = ""

    def is_glue(self) -> bool:
        return self.kind == "empty" and self.name == GLUE


BLANK, COMMENT = Mark("blank"), Mark("comment")


def unescaped(text: str) -> str:
    return _ENTITY.sub(lambda match: html.unescape(match[0]), text)


def escaped(text: str) -> str:
    return html.escape(text, quote=False)


def attributes(mark: Mark) -> dict[str, str]:
    found = _ATTRIBUTE.findall(mark.attributes)
    return {key: one_line(unescaped("".join(values))) for key, *values in found}


def mark_of(row: Cells, is_list: bool) -> Mark | None:
    """`is_list` says that a word too may be alone in its row."""
    first = row[0].strip() if row else ""
    if any(map(str.strip, row[1:])):
        return None
    if not first:
        return BLANK
    # A spreadsheet pads every row, so there `<b>` and `#tag` may be words without annotation.
    is_alone = len(row) == 1
    if first[0] == "<" and (tag := _TAG.fullmatch(first)):
        if is_alone or tag[2] in (*BLOCKS, GLUE):
            return Mark("close" if tag[1] else "empty" if tag[4] else "open", tag[2], tag[3])
    elif first.startswith(("%%", "# ", "<?", "<!", "sep=")) or (
        first[0] == "#" and is_alone and not is_list
    ):
        return COMMENT
    return None
