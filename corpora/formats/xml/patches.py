"""Changes to a file, which leave all its other bytes as they are."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property
from operator import itemgetter

from corpora.formats.xml import markup
from corpora.formats.xml.markup import Attributes
from corpora.formats.xml.tree import Tree

_CDATA = re.compile(rb"<!--.*?-->|<\?.*?\?>|<!\[CDATA\[(.*?)]]>", re.S)
_LINE_START = re.compile(r"\n *")
_LONGEST_INDENT = 200

_Patch = tuple[int, int, int, str]  # The range that is replaced, the rank, and the new text.


class Rank(IntEnum):
    """The order of what is inserted at one offset."""

    CONTENT, WORD_END, SENTENCE_END, SENTENCE_START, WORD_START, CHILDREN = range(6)


class Patches:
    """Ranges that are replaced must not overlap."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._patches: list[_Patch] = []
        self._attributes: defaultdict[int, dict[str, str | None]] = defaultdict(dict)
        self._appended: defaultdict[int, list[str]] = defaultdict(list)

    def new(self, name: str, attributes: Attributes, content: str = "") -> str:
        """An element in the file's namespace."""
        return markup.element(self.tree.prefix + name, attributes, content)

    def nested(self, name: str, attributes: Attributes, children: Sequence[str]) -> str:
        """An element with each child on a line of its own."""
        content = "\n".join(["", *children]).replace("\n", "\n  ") + "\n" * bool(children)
        return self.new(name, attributes, content)

    def opening(self, name: str, attributes: Attributes) -> str:
        return markup.start_tag(self.tree.prefix + name, attributes)

    def closing(self, name: str) -> str:
        return f"</{self.tree.prefix}{name}>"

    def indent(self, offset: int) -> str:
        """The line break and indentation before an offset, if there is nothing else on its line."""
        before = self.tree.data[max(offset - _LONGEST_INDENT, 0) : offset]
        line = before.rstrip(b" \t")
        if not line.endswith((b"\n", b"\r")):
            return ""
        return before[len(line) - 1 - line.endswith(b"\r\n") :].decode()

    def replace(self, start: int, end: int, text: str = "") -> None:
        self._patches.append((start, end, Rank.CONTENT, text))

    def insert(self, offset: int, text: str, rank: Rank = Rank.CONTENT) -> None:
        if bisect_right(self._cdata_bounds, offset) % 2:
            text = f"]]>{text}<![CDATA["
        self._patches.append((offset, offset, rank, text))

    @cached_property
    def _cdata_bounds(self) -> list[int]:
        data = self.tree.data
        found = _CDATA.finditer(data, self.tree.start[0]) if b"<![CDATA[" in data else ()
        return [at for m in found if m[1] is not None for at in (m.start(1), m.end(1) + 1)]

    def remove(self, element: int) -> None:
        """With its line, if it has one to itself."""
        start = self.tree.start[element]
        self.replace(start - len(self.indent(start)), self.tree.end[element])

    def unwrap(self, element: int) -> None:
        self.replace(self.tree.start[element], self.tree.body[element])
        self.replace(self.tree.close[element], self.tree.end[element])

    def join(self, left: int, right: int) -> None:
        """Make one element of two that follow each other."""
        self.replace(self.tree.close[left], self.tree.end[left])
        self.replace(self.tree.start[right], self.tree.body[right])

    def set(self, element: int, changes: Attributes) -> None:
        self._attributes[element].update(changes)

    def append(self, element: int, child: str) -> None:
        """Add a last child, whose lines are indented as if it stood alone."""
        self._appended[element].append(child)

    def prepend(self, element: int, child: str) -> None:
        if self.tree.after[element] == element + 1:
            self.append(element, child)
        else:
            indent = self.indent(self.tree.start[element + 1])
            self.insert(self.tree.body[element], self.lines([child], indent))

    def lines(self, children: Sequence[str], indent: str) -> str:
        """Each after this line break and indentation, or all on one line if there is none."""
        text = "\n".join(["", *children])
        return text.replace("\n", indent) if indent else _LINE_START.sub("", text)

    def _with_children(self, element: int, tag: str) -> tuple[str, _Patch | None]:
        """The start tag, and the insertion of the appended children, indented as the file is."""
        tree, children, close = self.tree, self._appended[element], self.tree.close[element]
        if close == tree.end[element]:
            own = self.indent(tree.start[element])
            content = self.lines(children, own and own + "  ") + own
            return f"{tag[:-2].rstrip()}>{content}</{tree.written_name(element)}>", None
        own, last = self.indent(close), tree.branch(element, tree.after[element] - 1)
        indent = own and (self.indent(tree.start[last]) if last != element else own + "  ")
        return tag, (
            close - len(own),
            close - len(own),
            Rank.CHILDREN,
            self.lines(children, indent),
        )

    def _resolved(self) -> list[_Patch]:
        tree, patches = self.tree, self._patches.copy()
        gone = sorted(bound for start, end, *_ in patches if start < end for bound in (start, end))
        for element in self._attributes.keys() | self._appended.keys():
            tag = old = tree.start_tag(element)
            if element in self._attributes:
                tag = markup.changed(tag, self._attributes[element])
            if element in self._appended:
                tag, children = self._with_children(element, tag)
                patches += [children] if children else []
            if tag != old and not bisect_right(gone, tree.start[element]) % 2:
                patches.append((tree.start[element], tree.body[element], Rank.CONTENT, tag))
        return sorted(patches, key=itemgetter(0, 1, 2))

    def applied(self) -> bytes:
        data, pieces, done = memoryview(self.tree.data), list[bytes | memoryview](), 0
        for start, end, _, text in self._resolved():
            assert start >= done, "patches overlap"
            pieces += [data[done:start], text.encode()]
            done = end
        return b"".join([*pieces, data[done:]])
