"""A table of words as a file."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import islice

from corpora.formats import sentences
from corpora.formats.base import Choice, Cut, Data, Feature, File, Passage, Passages, Settings
from corpora.formats.columns import frog
from corpora.formats.columns.layout import FROG, layout_of, word_rows
from corpora.formats.columns.parts import Part, Parts, merged
from corpora.formats.columns.plan import Plan
from corpora.formats.columns.reading import Words
from corpora.formats.columns.structure import Structure
from corpora.formats.columns.writing import Writer
from corpora.formats.memory import Again
from corpora.formats.runs import stretches
from corpora.formats.tables import SAMPLE_ROWS, Row, Rows, Table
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
    def _first_words(self) -> Words:
        return Words(self._table, self._layout, self._sample, lenient=True)

    @cached_property
    def _sentences(self) -> Choice:
        def start() -> sentences.Start:
            if "form" not in self._layout.roles:
                return sentences.Start([], [], set())
            words = self._first_words
            is_certain = words.has_ids() or words.has_sentence_elements()
            return sentences.Start(
                words.forms, words.tags, words.marked(blanks=not words.has_ids()), is_certain
            )

        return sentences.choice(self._settings, start)

    def _each_part(self) -> Iterator[Part]:
        return self._parts.each(self._sentences.value)

    def choices(self) -> list[Choice]:
        return [*self._table.choices(), *self._layout.choices, self._sentences]

    def read(self, tokeniser: Tokeniser) -> Iterator[Passage]:
        for part in self._each_part():
            passages = part.words.passages(part.bounds)
            yield from map(frog.expanded, passages) if self._layout.preset == FROG else passages

    def filled(self, wanted: Collection[str]) -> set[str]:
        return self._parts.filled(wanted)

    def _first_locator(self, part: Part) -> int:
        return part.words.place.word * self._layout.locators_a_word

    def _rows(self, passages: Passages) -> Iterator[Row | Rows]:
        plan = Plan(self._layout, Again(self._each_part), passages)
        for parts, own in stretches(self._each_part(), self._first_locator, passages):
            yield from Writer(plan, merged(parts)).rows(own)

    def write(self, passages: Passages) -> Iterable[bytes]:
        return self._table.write(self._rows(passages))

    def _around(self, cut: Cut) -> tuple[Words, Cut]:
        """The words of its part and of those on either side, and the cut among these."""
        near: deque[Part] = deque(maxlen=3)
        for part in self._each_part():
            near.append(part)
            if self._first_locator(part) > cut.right:
                break
        first = self._first_locator(near[0])
        return merged(list(near)).words, Cut(cut.kind, cut.left - first, cut.right - first)

    def objection(self, cut: Cut) -> str | None:
        if self._layout.preset == FROG:
            if not frog.may_object(cut):
                return None
            words, cut = self._around(cut)
            return frog.objection(cut, words.forms, words.tags)
        if cut.kind != "split_word" and (
            "paragraph" in self._layout.roles or self._table.may_hold("<")
        ):
            words, cut = self._around(cut)
            return Structure(words).objection(cut)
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
        names, has_attributes, has_comments = set[str](), False, False
        for words in self._parts.batches():
            marks = set(words.marks.values())
            names.update(mark.name for mark in marks)
            has_attributes |= any(m.attributes.strip() for m in marks if m.name in ("s", "p"))
            has_comments |= words.has_comments
        elements = sorted(names - {"", "s", "p", "g", "text", "doc"})
        found = {
            f"the other columns: {', '.join(unread)}": unread,
            "the other tagger's scores": {"score", "analyses"} & set(layout.roles),
            f"the structure marked as {', '.join(elements)}": elements,
            "attributes of sentences and paragraphs": has_attributes,
            "comments, and what stands above the header": has_comments,
        }
        return [what for what, present in found.items() if present] + self._table.extras()

    def lacks(self) -> list[Feature]:
        lacking = self._table.lacks()
        if "space" not in self._layout.roles and not self._first_words.has_glue():
            lacking.append(Feature.SPACING)
        if self._sentences.value != sentences.MARKS:
            lacking.append(Feature.JOINED_SENTENCES)
        if "analyses" in self._layout.roles:
            lacking += [Feature.TAG_FIELDS, Feature.REMARKS]
            lacking += [Feature.LEMMAS] * (
                not self._parts.style.with_lemmas and "lemma" not in self._layout.roles
            )
        return lacking
