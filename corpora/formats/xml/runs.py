"""Text that is not marked as words, with the place of each of its characters in the file."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from corpora.formats.base import FormatError
from corpora.formats.xml.markup import escape
from corpora.formats.xml.patches import Patches
from corpora.formats.xml.tree import Tree

_CHARACTER_DATA = re.compile(rb"([^&<]+)|<!\[CDATA\[(.*?)]]>|&([^;]+);|<!--.*?-->|<\?.*?\?>", re.S)
# Line ends in XML are layout, and a tokeniser would take them for the ends of paragraphs.
_LINE_ENDS = re.compile("[\t-\r\x85\u2028\u2029]")
_XML_SPACE = " \t\r\n"


class Piece(NamedTuple):
    """Text that stands for a range of bytes directly inside the element `owner`."""

    text: str
    start: int
    end: int
    owner: int
    is_literal: bool = True  # If not, it is an entity's text, or a space that a tag implies.


class InsideEntity(Exception):
    """A word starts or ends inside the text of an entity."""


@dataclass
class Run:
    pieces: list[Piece] = field(default_factory=list)
    _is_glued: bool = False

    def add(self, tree: Tree, start: int, end: int, owner: int) -> None:
        """Add a range of the file that holds no tags."""
        for match in _CHARACTER_DATA.finditer(tree.data, start, end):
            if match.lastindex == 3:
                text = tree.entities.text(match[3].decode())
                self._append(Piece(text, *match.span(), owner, is_literal=False))
            elif group := match.lastindex:
                self._append(Piece(match[group].decode(), *match.span(group), owner))

    def _append(self, piece: Piece) -> None:
        if self._is_glued and piece.is_literal:
            text = piece.text.lstrip(_XML_SPACE)
            piece = piece._replace(text=text, start=piece.start + len(piece.text) - len(text))
        if piece.text:
            self.pieces.append(piece)
            self._is_glued = False

    def add_space(self, offset: int, owner: int) -> None:
        self._append(Piece(" ", offset, offset, owner, is_literal=False))

    def glue(self) -> None:
        """The word goes on here, whatever whitespace is around."""
        while self.pieces and not self.pieces[-1].text.strip(_XML_SPACE):
            self.pieces.pop()
        if self.pieces and (last := self.pieces[-1]).is_literal:
            text = last.text.rstrip(_XML_SPACE)
            self.pieces[-1] = last._replace(text=text, end=last.end - len(last.text) + len(text))
        self._is_glued = True

    @cached_property
    def text(self) -> str:
        """Ask for this only when the run is whole."""
        return _LINE_ENDS.sub(" ", "".join([piece.text for piece in self.pieces]))

    @cached_property
    def _bounds(self) -> list[int]:
        return [0, *accumulate(len(piece.text) for piece in self.pieces)]

    @cached_property
    def _widths(self) -> Sequence[int]:
        """The length in UTF-8 of the text up to each character."""
        text = "".join([piece.text for piece in self.pieces])
        if text.isascii():
            return range(len(text) + 1)
        return [0, *accumulate(map(len, map(str.encode, text)))]

    def owner_at(self, offset: int) -> int:
        return self.pieces[bisect_right(self._bounds, offset) - 1].owner

    def between(self, first: int, stop: int, *, whole: bool = True) -> list[Piece]:
        """The pieces that hold these characters, cut to size. `whole` forbids cutting an entity."""
        bounds, widths, found = self._bounds, self._widths, []
        index = bisect_right(bounds, first) - 1
        while bounds[index] < stop:
            piece, base = self.pieces[index], bounds[index]
            a, b = max(first, base), min(stop, bounds[index + 1])
            if piece.is_literal:
                shift = piece.start - widths[base]
                piece = Piece(self.text[a:b], shift + widths[a], shift + widths[b], piece.owner)
            elif whole and b - a < len(piece.text):
                raise InsideEntity
            found.append(piece)
            index += 1
        return found

    def spans(self, tokens: Sequence[str], hints: Sequence[int] = ()) -> list[tuple[int, int]]:
        """Where these tokens stand. `hints` are offsets before which they cannot start.

        Tokens differ from the text in whitespace and in how accents are composed, and a tokeniser
        leaves out invisible characters between them.
        """
        text, at, spans = self.text, 0, []
        for index, token in enumerate(tokens):
            at = max(at, hints[index]) if hints else at
            if text.startswith(token, at):
                spans.append((at, at := at + len(token)))
            else:
                spans.append(_find(text, token, at))
                at = spans[-1][1]
        return spans


def phrases_written_out(tree: Tree, runs: Iterable[Run]) -> bytes:
    """The file with their text in place of these runs' entities of more than one character."""
    patches = Patches(tree)
    for piece in (piece for run in runs for piece in run.pieces):
        if not piece.is_literal and len(piece.text) > 1:
            patches.replace(piece.start, piece.end, escape(piece.text))
    return patches.applied()


def _decomposed(text: str) -> str:
    return unicodedata.normalize("NFD", text)


def _find(text: str, token: str, at: int) -> tuple[int, int]:
    wanted = _decomposed("".join(token.split()))
    start, taken = None, ""
    while len(taken) < len(wanted) and at < len(text):
        character = _decomposed(text[at])
        is_invisible = character.isspace() or unicodedata.category(text[at]) in ("Cf", "Cc")
        if not is_invisible or wanted.startswith(character, len(taken)):
            start, taken = at if start is None else start, taken + character
        at += 1
    if start is None or _decomposed(taken) != wanted:
        raise FormatError(f"the word {token!r} does not match the text of the file")
    return start, at
