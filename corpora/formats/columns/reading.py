"""From rows to passages. A word's locator is its index among the file's words."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property
from itertools import compress, count, filterfalse, islice, pairwise, repeat
from operator import itemgetter
from typing import NamedTuple, TypeVar

from corpora.formats.base import Candidate, FormatError, Passage
from corpora.formats.columns import analyses, markup
from corpora.formats.columns.layout import VERTICAL, Layout
from corpora.formats.columns.markup import BLANK, COMMENT, Mark
from corpora.formats.columns.roles import NO_LEMMA, TAG_ROLES
from corpora.formats.columns.values import changes_in, cleaner, joiner, score_of
from corpora.formats.memory import memo
from corpora.formats.tables import SAMPLE_ROWS, Cells, Table
from taggers.tags import fields

Value = TypeVar("Value")
# Few enough to stay in the processor's cache while each column is taken from them.
_BATCH_ROWS = 250
_NO_SPACE = ("no", "n", "false", "0", "spaceafter=no")
# A row may stop before the other columns, as editors trim empty cells.
_REQUIRED = ("form", "lemma", "upos", "xpos")
_UNREAD = ("head", "relation", "state", "doubt", "analyses")
_IDS = ("sentence", "paragraph", "document")
_STARTS_MARK = frozenset(["", " ", "<", "#", "%"])


@cache
def _marks_alone(is_list: bool) -> Callable[[str], Mark | None]:
    """For the rows of one cell that recur all through a file. Comments take the long way."""
    return memo(lambda cell: None if (m := markup.mark_of([cell], is_list)) is COMMENT else m)


class Place(NamedTuple):
    """Where in a table some rows start, and what reading them needs to know of those above."""

    row: int = 0
    word: int = 0
    ids: Mapping[str, str] = {}  # Of the sentence, paragraph and document that go on.
    style: analyses.Style | None = None  # Of the table's analyses, if it is known yet.


TOP = Place()


class Words:
    """The words of some rows, column by column, and what stands between them.

    Rows and words are counted from the first of these.
    """

    def __init__(
        self,
        table: Table,
        layout: Layout,
        rows: Iterable[Cells],
        place: Place = TOP,
        *,
        lenient: bool = False,
    ) -> None:
        """`lenient` passes over bad rows, so that a person can still be shown the choices."""
        self.table, self.layout, self._lenient = table, layout, lenient
        self.place = place
        self.marks: dict[int, Mark] = {}  # by row
        self._values: dict[int, list[str]] = defaultdict(list)  # by column
        # The distinct ends of rows that list analyses, with their numbers, and each word's number.
        self._tails: dict[str, int] = defaultdict(count().__next__)
        self._tail_numbers: list[int] = []
        places = layout.places
        self._read = [i for role, i in places.items() if role not in _UNREAD]
        self._read += layout.metadata().values()
        # Few combinations of these cells occur, so a word's are cleaned and kept as one.
        self._tag_places = [places.get(role) for role in TAG_ROLES]
        self._tags: list[str | None] = []
        self._join = joiner(cleaner(layout))
        self._required = max(places[role] for role in _REQUIRED if role in places) + 1
        self._marks_alone = _marks_alone(self._required == 1)
        self._clean, source = cleaner(layout), iter(rows)
        first = 0 if layout.header_row is None or place.row else layout.header_row + 1
        above = list(islice(source, first))
        self.size = len(above)  # rows
        self.marks.update(dict.fromkeys(range(len(above)), COMMENT))
        self.has_comments = any(cell.strip() for row in above[:-1] for cell in row)
        while batch := list(islice(source, _BATCH_ROWS)):
            self._add(batch, first)
            first += len(batch)
        self.forms = self.column("form")

    def __contains__(self, row: object) -> bool:
        """Whether one of these words is in the row with this index in the whole table."""
        own = row - self.place.row if isinstance(row, int) else -1
        return 0 <= own < self.size and own not in self.marks

    def place_of(self, word: int) -> Place:
        """Of the rows that follow the word before this one."""
        ids = {
            role: next(
                filter(None, reversed(self.column(role)[:word])), self.place.ids.get(role, "")
            )
            for role in _IDS
        }
        row = self.place.row + self.rows[word - 1] + 1
        return Place(row, self.place.word + word, ids, self.place.style)

    @cached_property
    def rows(self) -> list[int]:
        """Of each word."""
        return list(filterfalse(self.marks.__contains__, range(self.size)))

    def column(self, role: str) -> list[str]:
        if role in TAG_ROLES and role in self.layout.places:
            field = cache(lambda tag: fields(tag)[TAG_ROLES.index(role)] if tag else "")
            return list(map(field, self._tags))
        return self._values[self.layout.places[role]] if role in self.layout.places else []

    def _add(self, batch: list[Cells], first: int) -> None:
        header, form, width = self.layout.header, self.layout.places["form"], max(self._read) + 1
        most = len(header) or sys.maxsize
        # Nearly every row is a word as this test expects it, and needs no closer look.
        doubtful = [
            i
            for i, row in enumerate(batch)
            if not width <= len(row) <= most
            or row[0][:1] in _STARTS_MARK
            or not row[form].strip()
            or row == header
        ]
        is_word = [True] * len(batch)
        for i in doubtful:
            alone = self._marks_alone(batch[i][0]) if len(batch[i]) == 1 else None
            if mark := alone or self._mark(batch[i], first + i):
                self.marks[first + i], is_word[i] = mark, False
            else:
                batch[i] = batch[i] + [""] * (width - len(batch[i]))
        words = list(compress(batch, is_word))
        self.size = first + len(batch)
        if words:
            self._add_cells(list(islice(zip(*words, strict=False), width)))
        if (tail := self.layout.places.get("analyses")) is not None:
            tails = map("\t".join, map(itemgetter(slice(tail, None)), words))
            self._tail_numbers += map(self._tails.__getitem__, tails)

    def _add_cells(self, columns: list[tuple[str, ...]]) -> None:
        size = len(columns[0])
        if any(i is not None for i in self._tag_places):
            tag_cells = (repeat("", size) if i is None else columns[i] for i in self._tag_places)
            self._tags += map(self._join, zip(*tag_cells, strict=True))
        else:
            self._tags += repeat(None, size)
        for column in set(self._read).difference(self._tag_places):
            self._values[column] += map(self._clean, columns[column])

    def _mark(self, row: Cells, index: int) -> Mark | None:
        """What the row is if it is no word, which is checked."""
        header, places = self.layout.header, self.layout.places
        if mark := markup.mark_of(row, is_list=self._required == 1):
            self.has_comments |= mark is COMMENT
            return mark
        if row == header and len(header) > 1:  # Files were put one after another.
            return COMMENT
        cause = ""
        if len(row) < self._required and not self.table.drops_empty_cells:
            hint = " (are they separated as in the other rows?)" if len(row) == 1 else ""
            cause = f"expected {self._required} columns, found {len(row)}{hint}"
        elif (
            header and any(map(str.strip, row[len(header) :])) and not self.table.drops_empty_cells
        ):
            cause = f"the header has {len(header)} columns, but this row has {len(row)}"
        elif not "".join(row[places["form"] :][:1]).strip():
            if not any("".join(row[places[r] :][:1]).strip() for r in _REQUIRED if r in places):
                return BLANK
            cause = "the word is missing"
        if cause and not self._lenient:
            raise FormatError(cause, self.table.line(self.place.row + index))
        return COMMENT if cause else None

    def _by_word(self, by_tail: Iterable[Value]) -> list[Value]:
        return list(map(list(by_tail).__getitem__, self._tail_numbers))

    def first_tails(self) -> list[str]:
        return list(map(list(self._tails).__getitem__, self._tail_numbers[:SAMPLE_ROWS]))

    @cached_property
    def style(self) -> analyses.Style:
        return self.place.style or analyses.style_of(self.first_tails())

    @cached_property
    def _offers(self) -> list[list[Candidate]]:
        """For each distinct tail."""
        return list(map(analyses.reader(self.style), self._tails))

    def offered_tags(self) -> set[str | None]:
        return {offer.tag for offers in self._offers for offer in offers}

    @cached_property
    def tags(self) -> list[str | None]:
        if self._tails:
            return self._by_word(offers[0].tag if offers else None for offers in self._offers)
        return self._tags

    @cached_property
    def lemmas(self) -> list[str | None]:
        if not (cells := self.column("lemma")):
            firsts = self._by_word(offers[0].lemma if offers else None for offers in self._offers)
            return firsts or [None] * len(self.forms)
        unknown = {*NO_LEMMA, "-"} if self.layout.preset == VERTICAL else set(NO_LEMMA)
        lemmas: list[str | None] = list(cells)
        for i in compress(count(), map(unknown.__contains__, cells)):
            lemmas[i] = cells[i] if cells[i] == self.forms[i] else None
        return lemmas

    def _scores(self) -> list[float | None]:
        cells, scores = self.column("score"), {}
        for cell in dict.fromkeys(cells):
            try:
                scores[cell] = score_of(cell)
            except ValueError:
                cause = f"a confidence is a number from 0 to 1, not {cell[:20]!r}"
                row = self.place.row + self.rows[cells.index(cell)]
                raise FormatError(cause, self.table.line(row)) from None
        return list(map(scores.__getitem__, cells))

    def candidates(self) -> list[list[Candidate]]:
        if not self.column("score"):
            return self._by_word(self._offers)
        # Equal words share their list.
        offer = cache(lambda *word: [] if word[2] is None else [tuple.__new__(Candidate, word)])
        return list(map(offer, self.tags, self.lemmas, self._scores()))

    def placed_marks(self) -> Iterator[tuple[int, Mark]]:
        """Each mark with the index of the word after it."""
        return ((row - before, mark) for before, (row, mark) in enumerate(self.marks.items()))

    def has_sentence_elements(self) -> bool:
        return any(mark.name == markup.SENTENCE for mark in self.marks.values())

    def has_glue(self) -> bool:
        return any(mark.is_glue() for mark in set(self.marks.values()))

    def has_ids(self) -> bool:
        """Whether columns say where sentences start, so that empty rows need not."""
        return any(self.column("sentence")) or any(self.column("number"))

    @cached_property
    def _starts(self) -> dict[str, list[int]]:
        return {role: changes_in(self.column(role), self.place.ids.get(role, "")) for role in _IDS}

    def marked(self, *, blanks: bool) -> set[int]:
        """The words before which the file marks the start of a sentence."""
        marked = {
            word
            for word, mark in self.placed_marks()
            if mark.name in markup.BLOCKS or (blanks and mark is BLANK)
        }
        marked.update(compress(count(), map("1".__eq__, self.column("number"))))
        return marked.union(*self._starts.values())

    def spaces(self) -> list[bool]:
        spaces = list(map(memo(lambda cell: cell.lower() not in _NO_SPACE), self.column("space")))
        spaces = spaces or [True] * len(self.forms)
        for word, mark in self.placed_marks():
            if word and mark.is_glue():
                spaces[word - 1] = False
        return spaces

    def paragraphs(self) -> set[int]:
        opened = (
            w for w, m in self.placed_marks() if m.name == markup.PARAGRAPH and m.kind != "close"
        )
        return {*opened, *self._starts["paragraph"]}

    def documents(self) -> dict[int, tuple[str, dict[str, str]]]:
        """The name and metadata of the document that each of these words starts."""
        found: dict[int, dict[str, str]] = defaultdict(dict)
        for word, mark in self.placed_marks():
            if mark.name in markup.DOCUMENTS and mark.kind == "open":
                found[word] |= markup.attributes(mark)
        documents = {
            word: (values.pop("id", "") or values.get("title") or values.get("name", ""), values)
            for word, values in found.items()
        }
        names, keys = self.column("document"), self.layout.metadata()
        for word in self._starts["document"]:
            documents[word] = names[word], {key: self._values[i][word] for key, i in keys.items()}
        if keys and self.forms and not self.place.word and 0 not in documents:
            documents[0] = "", {key: self._values[i][0] for key, i in keys.items()}
        return documents

    def passages(self, bounds: list[int]) -> list[Passage]:
        self.table.check_text(self.layout.places["form"], self)
        forms, tags, lemmas, spaces = self.forms, self.tags, self.lemmas, self.spaces()
        candidates, paragraphs, documents = self.candidates(), self.paragraphs(), self.documents()
        passages, first = [], self.place.word
        for a, b in pairwise(bounds):
            locators = list(range(first + a, first + b))
            passage = Passage(forms[a:b], tags[a:b], lemmas[a:b], spaces[a:b], locators)
            passage.candidates, passage.starts_paragraph = candidates[a:b] or None, a in paragraphs
            if a in documents:
                passage.starts_document, metadata = documents[a]
                passage.metadata = {key: value for key, value in metadata.items() if value}
                passage.starts_paragraph = True
            passages.append(passage)
        return passages
