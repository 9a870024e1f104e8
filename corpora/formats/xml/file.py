"""What a TEI file and a FoLiA file do alike."""

import codecs
import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cached_property

from corpora.formats.base import Choice, Cut, Data, FormatError, Passage, Passages, Settings
from corpora.formats.decoding import TextFile
from corpora.formats.xml.alignment import Alignment
from corpora.formats.xml.layout import NONE, Layout, Marked
from corpora.formats.xml.tree import Tree
from taggers.tokeniser import Tokeniser

_DECLARED = re.compile(rb"""<\?xml[^>]*?encoding\s*=\s*["']([\w.:-]+)""")
_MOST_NAMED = 12


def _declared_encoding(data: bytes) -> str:
    match = _DECLARED.match(data)
    try:
        name = match[1].decode() if match else "utf-8"
        "a".encode(name)
    except (LookupError, ValueError):
        raise FormatError(f"there is no encoding {name!r}", 1) from None
    return codecs.lookup(name).name


def listed(names: Iterable[str]) -> str:
    """The commonest names first. They may come counted, in a dictionary."""
    counts = Counter(names)
    more = f" and {len(counts) - _MOST_NAMED} more" * (len(counts) > _MOST_NAMED)
    return ", ".join(name for name, _ in counts.most_common(_MOST_NAMED)) + more


class XmlFile(TextFile):
    roots: Collection[str]
    label: str

    def __init__(self, name: str, data: Data, settings: Settings) -> None:
        super().__init__(name, data, settings)
        self.settings = settings
        # Editors save in Unicode and leave the declaration. A code page is only ever a guess.
        declared = _declared_encoding(self.data)
        self._is_declared = not (declared.startswith("utf") or self.encoding.startswith("utf"))
        if self._is_declared and declared != "ascii":
            self.encoding = declared
        elif self.encoding == "ascii":
            self.encoding = "ascii" if self._is_declared else "utf-8"

    @cached_property
    def tree(self) -> Tree:
        tree = Tree(self.data if self.encoding.startswith("utf-8") else self.text.encode())
        if tree.name(0) not in self.roots:
            cause = f"this is not {self.label}: its root element is <{tree.written_name(0)}>"
            raise tree.error(0, f"{cause}. Of XML, Tagsift reads TEI and FoLiA")
        return tree

    @property
    @abstractmethod
    def layout(self) -> Layout: ...

    @property
    @abstractmethod
    def marked(self) -> Marked: ...

    @property
    def needs_tokeniser(self) -> bool:  # type: ignore[override]
        return bool(self.layout.runs)

    def choices(self) -> list[Choice]:
        (encoding,) = super().choices()
        # XML that declares nothing else is UTF-8, even if it has only ASCII so far.
        options = [option for option in encoding.options if option[0] != "ascii"]
        if self._is_declared:
            options = [(self.encoding, "As the file declares")]
        return [encoding._replace(options=options)]

    @abstractmethod
    def describe(self, document: int) -> tuple[str, dict[str, str]]:
        """A document's name and metadata."""

    def read(self, tokeniser: Tokeniser) -> list[Passage]:
        passages, document = [], None
        for stretch, passage in self.layout.passages(self.marked, tokeniser):
            if stretch.document != document:
                document = stretch.document
                passage.starts_document, passage.metadata = self.describe(document)
            passages.append(passage)
        return passages

    @abstractmethod
    def patched(self, passages: list[Passage]) -> bytes:
        """The file in UTF-8."""

    def aligned(self, passages: list[Passage]) -> Alignment:
        return Alignment(self.layout, self.marked, passages)

    def write(self, passages: Passages) -> Iterable[bytes]:
        data = self.patched(list(passages))
        if self.encoding.startswith("utf-8"):
            return [data]
        text = data.decode().encode(self.encoding, "xmlcharrefreplace").decode(self.encoding)
        return self.encode([text])

    @abstractmethod
    def word_objection(self, unit: int) -> str | None:
        """Why a marked word cannot be split or joined."""

    @abstractmethod
    def gap_objection(self, unit: int) -> str | None:
        """Why a marked word cannot be joined to the one before it in its stretch."""

    @abstractmethod
    def cut_objection(self, cut: Cut) -> str | None:
        """Why no sentence can start or stop starting here, inside a stretch."""

    @abstractmethod
    def merge_objection(self, left: int, right: int) -> str | None:
        """Why two sentence elements with the same parent cannot be one."""

    def pointed_at(self, element: int, what: str) -> str | None:
        if (pointer := self.tree.pointer_to(element)) is None:
            return None
        line = self.tree.error(pointer, "").line
        return f"The <{self.tree.name(pointer)}> on line {line} of the file points to {what}."

    def differing(
        self, left: int, right: int, inherited: Iterable[str], dispensable: Iterable[str]
    ) -> str | None:
        """An attribute that the right element would lose or gain by joining the left one."""
        had, other = self.tree.attributes(left), self.tree.attributes(right)
        names = sorted({*other, *inherited}.difference(dispensable))
        return next((name for name in names if had.get(name) != other.get(name)), None)

    def objection(self, cut: Cut) -> str | None:
        layout = self.layout
        left, right = layout.unit_at(cut.left), layout.unit_at(cut.right)
        is_inside = layout.stretch_at(left) == layout.stretch_at(right)
        if cut.kind == "split_sentence":
            return self.cut_objection(cut) if is_inside else None
        if cut.kind == "join_sentences":
            return self._join_objection(cut, right, is_inside)
        if left == right:
            return None if right in layout.runs else self.word_objection(right)
        if not is_inside:
            return "The file has these words in different sentences or paragraphs."
        if left in layout.runs or right in layout.runs or right - 1 in layout.runs:
            return "The file marks only one of these as a word."
        reasons = self.word_objection(right - 1) or self.word_objection(right)
        return reasons or self.gap_objection(right)

    def _join_objection(self, cut: Cut, unit: int, is_inside: bool) -> str | None:
        layout, tree = self.layout, self.tree
        index = layout.stretch_at(unit)
        right = layout.stretches[index].sentence
        if is_inside:  # In a sentence element, this only takes back a split.
            return self.cut_objection(cut) if right == NONE else None
        left = layout.stretches[index - 1].sentence
        if NONE in (left, right) or tree.parent[left] != tree.parent[right] or left == right:
            return "The file has these sentences in different paragraphs or elements."
        return self.merge_objection(left, right)
