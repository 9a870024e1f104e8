"""The elements of a file, as numbers in document order. The root is 0."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count

import numpy as np

from corpora.formats.base import FormatError, clean
from corpora.formats.xml import checking, scanning
from corpora.formats.xml.markup import ATTRIBUTE
from taggers.arrays import Ints

_NAME = re.compile(rb"<([^\s/>]+)")
_ID = re.compile(rb"""id\s*=\s*["']([^"']*)""")
_MARKUP = re.compile(
    r"<!\[CDATA\[(.*?)]]>|<!--.*?-->|<\?.*?\?>|<(?:[^>\"']|\"[^\"]*\"|'[^']*')*>", re.S
)

Elements = Sequence[int] | Ints


def squeeze(text: str) -> str:
    return " ".join(text.split())


class Tree:
    """`start:body` is an element's start tag, and `close:end` its end tag, in bytes of UTF-8."""

    def __init__(self, data: bytes) -> None:
        root, self.entities = checking.check(data)
        self.data, self._bytes = data, np.frombuffer(data, np.uint8)
        self.table, examples = scanning.elements(data, root)
        # Views give Python's integers, and do so quicker than arrays.
        self.start, self.body, self.close, self.end, self.parent, self.after, self.kind = (
            row.data for row in self.table
        )
        self.prefix = "".join(self.written_name(0).rpartition(":")[:2])
        self.names = self._local_names([self.written_name(e) for e in examples.tolist()])

    def _local_names(self, written: list[str]) -> list[str]:
        """Names in the root's namespace lose their prefix, and no others look like them."""
        bound = {
            name[6:] + ":" * (name != "xmlns"): uri
            for name, uri in self.attributes(0).items()
            if name.partition(":")[0] == "xmlns"
        }
        own = {self.prefix} | {p for p, uri in bound.items() if uri == bound.get(self.prefix)}
        split = (name.rpartition(":") for name in written)
        return [local if p + colon in own else f"{p}:{local}" for p, colon, local in split]

    def __len__(self) -> int:
        return len(self.start)

    def name(self, element: int) -> str:
        kind: int = self.kind[element]
        return self.names[kind]

    def written_name(self, element: int) -> str:
        match = _NAME.match(self.data, self.start[element])
        assert match
        return match[1].decode()

    def source(self, start: int, end: int) -> str:
        return self.data[start:end].decode()

    def start_tag(self, element: int) -> str:
        return self.source(self.start[element], self.body[element])

    def error(self, element: int, cause: str) -> FormatError:
        return FormatError(cause, checking.line_at(self.data, self.start[element]))

    def named(self, *names: str, within: int = 0) -> Ints:
        """The descendants with one of these names."""
        is_wanted = np.array([name in names for name in self.names])
        kinds = self.table[scanning.NAME, within + 1 : self.after[within]]
        return np.flatnonzero(is_wanted.take(kinds)) + within + 1

    def first(self, *path: str, within: int = 0) -> int | None:
        """The first descendant with the first name, then its first with the next, and so on."""
        for name in path:
            found = self.named(name, within=within)
            if not len(found):
                return None
            within = int(found[0])
        return within

    def children(self, element: int, *names: str) -> Iterator[int]:
        child, stop = element + 1, self.after[element]
        while child < stop:
            if not names or self.name(child) in names:
                yield child
            child = self.after[child]

    def ancestors(self, element: int) -> Iterator[int]:
        while (element := self.parent[element]) >= 0:
            yield element

    def holds(self, outer: int, inner: int) -> bool:
        return outer <= inner < self.after[outer]

    def branch(self, outer: int, inner: int) -> int:
        """The child of `outer` that holds `inner`; `outer` if they are the same."""
        while inner != outer and self.parent[inner] != outer:
            inner = self.parent[inner]
        return inner

    def attributes(self, element: int) -> dict[str, str]:
        found = ATTRIBUTE.findall(self.start_tag(element))
        return {name: self.entities.unescape(double or single) for name, double, single in found}

    def get(self, element: int, name: str) -> str:
        return self.attributes(element).get(name, "").strip()

    def _split(self, joined: str) -> list[str]:
        values = self.entities.unescape(joined).split("\0")[:-1]
        # Equal values are cleaned once, and share their memory.
        cleaned = {value: clean(squeeze(value)) for value in set(values)}
        return list(map(cleaned.__getitem__, values))

    def values(self, elements: Elements, name: str) -> list[str]:
        """An attribute of many elements, cleaned. It is empty where it is missing."""
        found = np.zeros((2, len(elements)), np.int32)
        tags = self.table[scanning.START][np.asarray(elements, np.int64)]
        scanning.attribute(self._bytes, tags, np.frombuffer(name.encode(), np.uint8), found)
        if not found.any():
            return [""] * len(elements)
        return self._split(scanning.gather(self._bytes, found[0], found[1]))

    def plain_texts(self, elements: Elements) -> list[str]:
        """The cleaned text of many elements. It is empty for those that hold markup."""
        rows = np.asarray(elements, np.int64)
        bounds = self.table[scanning.BODY][rows], self.table[scanning.CLOSE][rows]
        joined = scanning.gather(self._bytes, *bounds)
        if "<" in joined:
            joined = "\0".join("" if "<" in text else text for text in joined.split("\0"))
        return self._split(joined)

    def is_plain(self, element: int) -> bool:
        return self.data.find(b"<", self.body[element], self.close[element]) < 0

    def text(self, element: int) -> str:
        """All the text inside, cleaned."""
        return self.text_between(self.body[element], self.close[element])

    def text_between(self, start: int, end: int) -> str:
        pieces = _MARKUP.split(self.source(start, end))
        pieces[::2] = map(self.entities.unescape, pieces[::2])
        return clean(squeeze("".join(filter(None, pieces))))

    def id_of(self, element: int) -> tuple[str, str]:
        """The attribute that names an element, and its value. Old TEI has `id`."""
        attributes = self.attributes(element)
        key = "id" if "id" in attributes and "xml:id" not in attributes else "xml:id"
        return key, attributes.get(key, "").strip()

    def pointer_to(self, element: int) -> int | None:
        """An element with an attribute that mentions this one's id."""
        name = self.id_of(element)[1]
        mention = re.compile(re.escape(name.encode()) + rb"""(?=["'\s),])""")
        for match in mention.finditer(self.data, self.start[0]) if name else ():
            at = match.start()
            if self.data[at - 1] not in b"\"'#(, \t\r\n":
                continue
            other = int(np.searchsorted(self.table[scanning.START], np.int32(at))) - 1
            if at < self.body[other] and other != element:
                return other
        return None


class Ids:
    """Makes ids that the file does not have."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._counters: dict[str, Iterator[int]] = {}

    @cached_property
    def _taken(self) -> set[str]:
        return {name.decode() for name in _ID.findall(self._tree.data)}

    def new(self, stem: str, first: int = 1) -> str:
        names = (f"{stem}{n}" for n in self._counters.setdefault(stem, count(first)))
        name = next(name for name in names if name not in self._taken)
        self._taken.add(name)
        return name
