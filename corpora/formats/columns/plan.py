"""What writing into a table must know of all of it, before the first row is written."""

from collections.abc import Iterable

from corpora.formats.base import TAG_COLUMNS, Passage
from corpora.formats.columns.layout import Layout
from corpora.formats.columns.markup import BLANK
from corpora.formats.columns.needs import Needs
from corpora.formats.columns.parts import Part
from corpora.formats.columns.reading import Words
from corpora.formats.columns.structure import Element, Structure, elements
from corpora.formats.memory import Taken
from taggers.tags import fields


class Plan:
    def __init__(self, layout: Layout, parts: Iterable[Part], passages: Iterable[Passage]) -> None:
        self.needs, self.places, self.width = (
            Needs(passages),
            dict(layout.places),
            len(layout.header),
        )
        self.ids = Taken()  # of sentences
        self._has_glue = self._has_blanks = self._has_ids = self._has_xpos = False
        self._long: list[Element] = []  # Those that no one part holds.
        first_tag, opened = None, list[Element]()
        for part in parts:
            self._look_at(part)
            found = elements(part.words, part.size, opened)
            self._long += (element for element in found if element.start < part.words.place.row)
            first_tag = first_tag or next(filter(None, part.words.tags), None)
        values = zip(TAG_COLUMNS, fields(first_tag or "\tX\t"), strict=True)
        self.tail_column = next(column for column, value in values if value)
        self.added = self._add_columns()

    def _look_at(self, part: Part) -> None:
        words = part.words
        self.width = max(self.width, *map(len, map(part.rows.__getitem__, words.rows)))
        for name in set(words.column("sentence")):
            self.ids.add(name)
        self._has_ids = self._has_ids or words.has_ids()
        self._has_xpos = self._has_xpos or any(words.column("xpos"))
        self._has_glue = self._has_glue or words.has_glue()
        self._has_blanks = self._has_blanks or any(
            mark is BLANK and -words.place.word < word < len(words.forms)
            for word, mark in words.placed_marks()
        )

    def _add_columns(self) -> list[str]:
        """For annotation that has no column. After a list of analyses there is no place for one."""
        if "analyses" in self.places:
            return []
        missing = [role for role in self.needs.roles if role not in self.places]
        is_free = "xpos" in self.places and "xpos" not in self.needs.roles and not self._has_xpos
        if is_free and "upos" in missing:  # An empty column of tags takes either kind.
            self.places["upos"] = self.places.pop("xpos")
            missing.remove("upos")
        self.places |= {role: self.width + i for i, role in enumerate(missing)}
        return missing

    def structure(self, words: Words) -> Structure:
        return Structure(words, self._long, self._has_glue, self._has_blanks or not self._has_ids)
