"""A table of words as a file."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import islice

from corpora.formats import sentences
from corpora.formats.base import Choice, Cut, Data, Feature, File, Passage, Settings
from corpora.formats.columns import frog
from corpora.formats.columns.layout import FROG, layout_of, word_rows
from corpora.formats.columns.parts import Parts
from corpora.formats.columns.reading import Words
from corpora.formats.columns.structure import Structure
from corpora.formats.columns.writing import Writer
from corpora.formats.tables import SAMPLE_ROWS, Table
from taggers.tokeniser import Tokeniser


class Columns(File):
    def __init__(
        self, name: str, data: Data, settings: Settings, table: Table, preset: str | None
    ) -> None:
        super().__init__(name, data, settings)
        self._table, self._settings = table, settings
        self._sample = list(islice(table.rows(), SAMPLE_ROWS))
        self._layout = layout_of(self._sample, settings, preset)
        self._parts = Parts(table, self._layout)

    @cached_property
    def _sentences(self) -> Choice:
        def start() -> sentences.Start:
            if "form" not in self._layout.roles:
                return sentences.Start([], [], set())
            words = Words(self._table, self._layout, self._sample, lenient=True)
            is_certain = words.has_ids() or words.has_sentence_elements()
            return sentences.Start(
                words.forms, words.tags, words.marked(blanks=not words.has_ids()), is_certain
            )

        return sentences.choice(self._settings, start)

    @cached_property
    def _words(self) -> Words:
        return Words(self._table, self._layout, self._table.rows())

    @cached_property
    def _structure(self) -> Structure:
        return Structure(self._words)

    def choices(self) -> list[Choice]:
        return [*self._table.choices(), *self._layout.choices, self._sentences]

    def read(self, tokeniser: Tokeniser) -> Iterator[Passage]:
        for part in self._parts.each(self._sentences.value):
            passages = part.words.passages(part.bounds)
            yield from map(frog.expanded, passages) if self._layout.preset == FROG else passages

    def filled(self, wanted: Collection[str]) -> set[str]:
        return self._parts.filled(wanted)

    def write(self, passages: Iterable[Passage]) -> bytes:
        words, rows = self._words, list(self._table.rows())
        if self._layout.preset == FROG:
            passages = (frog.collapsed(p, words.forms, words.tags, words.lemmas) for p in passages)
        parts = self._parts.each(self._sentences.value)
        bounds = sorted({p.words.place.word + bound for p in parts for bound in p.bounds})
        writer = Writer(words, rows, bounds, list(passages))
        return self._table.write(rows, writer.rows())

    def objection(self, cut: Cut) -> str | None:
        if self._layout.preset == FROG:
            return frog.objection(cut, lambda: (self._words.forms, self._words.tags))
        if "paragraph" in self._layout.roles or self._table.may_hold("<"):
            return self._structure.objection(cut)
        return None

    def extras(self) -> list[str]:
        layout, rows = self._layout, word_rows(self._sample[self._layout.header_row or 0 :])
        rows = [row for row in rows if row != layout.header]
        last = layout.places.get("analyses", len(layout.roles))
        unread = [
            layout.name_of(i)
            for i, role in enumerate(layout.roles[:last])
            if role in ("other", "head", "relation", "state", "doubt")
            and any("".join(row[i : i + 1]).strip(" _-") for row in rows)
        ]
        marks = set(self._words.marks.values())
        elements = sorted({mark.name for mark in marks} - {"", "s", "p", "g", "text", "doc"})
        found = {
            f"the other columns: {', '.join(unread)}": unread,
            "the other tagger's scores": {"score", "analyses"} & set(layout.roles),
            f"the structure marked as {', '.join(elements)}": elements,
            "attributes of sentences and paragraphs": any(
                mark.attributes.strip() for mark in marks if mark.name in ("s", "p")
            ),
            "comments, and what stands above the header": self._words.has_comments,
        }
        return [what for what, present in found.items() if present] + self._table.extras()

    def lacks(self) -> list[Feature]:
        lacking, words = self._table.lacks(), self._words
        if "space" not in self._layout.roles and not self._structure.has_glue:
            lacking.append(Feature.SPACING)
        if self._sentences.value != sentences.MARKS:
            lacking.append(Feature.JOINED_SENTENCES)
        if "analyses" in self._layout.roles:
            lacking += [Feature.TAG_FIELDS, Feature.REMARKS]
            lacking += [Feature.LEMMAS] * (not words.with_lemmas and not words.column("lemma"))
        return lacking
