"""What writing into a table must know of all of it, before the first row is written."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from corpora.formats.base import Passage
from corpora.formats.columns.layout import Layout
from corpora.formats.columns.markup import BLANK
from corpora.formats.columns.needs import Needs
from corpora.formats.columns.parts import Part
from corpora.formats.columns.reading import Words
from corpora.formats.columns.structure import Element, Structure, elements
from corpora.formats.memory import Again, Taken

_PAGE_ROWS = 5000


def _pages(first_row: int, last_row: int) -> range:
    return range(first_row // _PAGE_ROWS, last_row // _PAGE_ROWS + 1)


class _Whole:
    """What takes a pass through the table."""

    def __init__(self, layout: Layout, parts: Iterable[Part]) -> None:
        self.width, self.ids = len(layout.header), Taken()  # of sentences
        self.has_glue = self.has_blanks = self.has_ids = self.has_xpos = False
        # The elements that no one part holds, by the pages of rows that they touch.
        self._long = defaultdict[int, list[Element]](list)
        opened = list[Element]()
        for part in parts:
            self._look_at(part)
            for element in elements(part.words, part.size, opened):
                if element.start < part.words.place.row:
                    for page in _pages(element.start, element.end):
                        self._long[page].append(element)

    def long_near(self, words: Words) -> list[Element]:
        pages = _pages(words.place.row, words.place.row + words.size)
        return [element for page in pages for element in self._long.get(page, ())]

    def _look_at(self, part: Part) -> None:
        words = part.words
        self.width = max(self.width, *map(len, map(part.rows.__getitem__, words.rows)))
        for name in set(words.column("sentence")):
            self.ids.add(name)
        self.has_ids = self.has_ids or words.has_ids()
        self.has_xpos = self.has_xpos or any(words.column("xpos"))
        self.has_glue = self.has_glue or words.has_glue()
        self.has_blanks = self.has_blanks or any(
            mark is BLANK and -words.place.word < word < len(words.forms)
            for word, mark in words.placed_marks()
        )


class Plan:
    """It goes through the table only if a column is added, or words were split or joined."""

    def __init__(self, layout: Layout, parts: Again[Part], passages: Iterable[Passage]) -> None:
        self._layout, self._parts = layout, parts
        self.needs, self.places = Needs(passages), dict(layout.places)
        self.added = self._add_columns()

    @cached_property
    def whole(self) -> _Whole:
        return _Whole(self._layout, self._parts)

    def _add_columns(self) -> list[str]:
        """For annotation that has no column. After a list of analyses there is no place for one."""
        if "analyses" in self.places:
            return []
        missing = [role for role in self.needs.roles if role not in self.places]
        is_free = "xpos" in self.places and "xpos" not in self.needs.roles
        if is_free and "upos" in missing and not self.whole.has_xpos:  # It takes either kind.
            self.places["upos"] = self.places.pop("xpos")
            missing.remove("upos")
        self.places |= {role: self.whole.width + i for i, role in enumerate(missing)}
        return missing

    def structure(self, words: Words) -> Structure:
        whole = self.whole
        blanks = whole.has_blanks or not whole.has_ids
        return Structure(words, whole.long_near(words), whole.has_glue, blanks)
