"""Word lists: forms with their tags and lemmas, as a table or in TreeTagger's layout."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import dropwhile, islice
from pathlib import Path

from corpora.formats.archive import check_size, is_zip
from corpora.formats.base import (
    TAG_COLUMNS,
    Choice,
    FormatError,
    Settings,
    chosen,
    clean,
    filled_columns,
)
from corpora.formats.source import naming
from corpora.formats.tables import Spaced, Table, open_table
from corpora.formats.tag_fields import COLUMN_OPTIONS, as_tag, column_for
from taggers.sentence import Sentence
from taggers.tags import NOTHING, SEPARATOR
from taggers.word_list import WordList

MAX_ENTRIES = 3_000_000
LONGEST = 300
MOST_COLUMNS = 12
_LINES_TO_GUESS_FROM = 2000
_TITLE_LINES = 20
_SAMPLES = 4

LAYOUTS = [
    ("columns", "One analysis a line, in columns"),
    ("tag lemma", "Form, then pairs of tag and lemma (TreeTagger)"),
    ("lemma tag", "Form, then pairs of lemma and tag (FreeLing)"),
]
ROLES = [
    ("form", "Form"),
    ("lemma", "Lemma"),
    *COLUMN_OPTIONS,
    ("FEATS", "Features (FEATS)"),
    ("ignore", "Leave out"),
]
_HEADINGS = {
    "form": r"(word ?)?forms?|words?|tokens?",
    "lemma": r"lemmas?|lemmata|headword|base ?form",
    "UPOS": r"upos(tag)?",
    "XPOS": r"xpos(tag)?",
    "FEATS": r"feats|features|morph",
    "tag": r"(pos ?)?tags?|pos|part of speech|msd",
}
_NO_LEMMA = ("-", NOTHING, "<unknown>")
_LINE, _SPACED_LINE = re.compile(r"(?:^|[\r\n]) *\S"), re.compile(r"(?:^|[\r\n]) *[^\s,;|]+ +\S")
_NUMBER = re.compile(r"[\d.,]*")

Line = tuple[int, list[str]]


@dataclass
class Entries:
    rows: list[tuple[str, str, str]] = field(default_factory=list)  # form, tag and lemma
    # Lines without a form or a tag, or with a cell that is too long.
    unusable: list[int] = field(default_factory=list)


def _table(name: str, data: bytes, settings: Settings) -> Table:
    """As other tables, but text may also have only spaces between its columns."""
    if not is_zip(data) and not name.lower().endswith(".csv"):
        spaced = Spaced(data, settings)
        start = next(spaced.blocks())
        if "\t" not in start and 2 * len(_SPACED_LINE.findall(start)) > len(_LINE.findall(start)):
            return spaced
    return open_table(name, data, settings)


def _heading(cell: str) -> str:
    name = re.sub(r"[\s_#-]+", " ", cell).strip().lower()
    return next((role for role, names in _HEADINGS.items() if re.fullmatch(names, name)), "ignore")


def _is_header(cells: list[str]) -> bool:
    """`word NN word` is an entry, and so is `form tag form`."""
    roles = [role for role in map(_heading, cells) if role != "ignore"]
    named = "form" in roles or ("lemma" in roles and len(roles) < len(cells))
    return named and len(roles) == len(set(roles)) > 1


def _likeness(forms: Sequence[str], cells: Sequence[str]) -> float:
    """The share of cells that start as their forms do, as lemmas mostly do and tags seldom."""
    pairs = zip(forms, cells, strict=True)
    return sum(cell[:2].lower() == form[:2].lower() for form, cell in pairs) / max(len(forms), 1)


def _pieces(cells: list[str]) -> list[str]:
    return " ".join(cells[1:]).split()


class Lexicon:
    """A file's guessed or given settings, and its entries.

    `column_of` tells in which of a tag's columns some opaque tags belong.
    """

    def __init__(
        self,
        name: str,
        data: bytes,
        settings: Settings,
        column_of: Callable[[list[str]], str] = column_for,
    ) -> None:
        self.name, self._settings, self._column_of = name, settings, column_of
        with naming(name):
            self._table = _table(name, data, settings)
            head = list(islice(self._lines(0), _LINES_TO_GUESS_FROM))
            number, self._header = next(
                (x for x in head[:_TITLE_LINES] if _is_header(x[1])), (0, [])
            )
            # Lines of one cell before the first entry are a title.
            head = list(dropwhile(lambda x: x[0] <= number or len(x[1]) < 2, head))
            if not head:
                raise FormatError("no line has both a form and a tag")
            self._first, self._sample = head[0][0], [cells for _, cells in head]
            self.layout = chosen(settings, "layout", LAYOUTS, self._guess_layout)
            self._roles = self._columns() if self.layout == "columns" else self._pair_column()

    def _lines(self, first: int) -> Iterator[Line]:
        for number, cells in self._table.numbered():
            cells = [" ".join(clean(cell).split()) for cell in cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells and number >= first:
                yield number, cells

    def _guess_layout(self) -> str:
        pieces = [(cells, _pieces(cells)) for cells in self._sample]
        paired = [(cells, rest) for cells, rest in pieces if rest and len(rest) % 2 == 0]
        plain = all(len(cells) == 3 == len(rest) + 1 for cells, rest in paired)
        if self._header or plain or len(paired) < 0.7 * len(pieces):
            return "columns"
        if len({len(cells) for cells, _ in paired}) == 1 < len(paired[0][0]) - 1:
            return "columns"
        forms = [cells[0] for cells, _ in paired]
        first, second = (_likeness(forms, [rest[i] for _, rest in paired]) for i in (0, 1))
        return "lemma tag" if first > second else "tag lemma"

    def _pair_column(self) -> list[Choice]:
        place = self.layout.split().index("tag")
        tags = [tag for cells in self._sample for tag in _pieces(cells)[place::2]]
        value = chosen(self._settings, "tags", COLUMN_OPTIONS, lambda: self._column_of(tags))
        return [Choice("tags", "Tags", value, COLUMN_OPTIONS, tags[:_SAMPLES])]

    def _guess_roles(self, columns: list[list[str]]) -> list[str]:
        if self._header:
            roles = [*map(_heading, self._header), *["ignore"] * len(columns)]
            if "form" not in roles:  # It is headed in another language.
                roles[roles.index("ignore")] = "form"
            return roles
        roles = ["ignore"] * len(columns)
        worded = [i for i, cells in enumerate(columns) if not all(map(_NUMBER.fullmatch, cells))]
        form, *others = worded or [0]
        roles[form] = "form"
        likeness = {i: _likeness(columns[form], columns[i]) for i in others}
        if len(others) > 1 and likeness[lemma := max(others, key=likeness.__getitem__)] > 0.3:
            roles[lemma] = "lemma"
        for i in others:
            if roles[i] == "ignore":
                values = Counter("=" in cell for cell in columns[i] if cell not in ("", NOTHING))
                roles[i] = "FEATS" if values[True] > values[False] and "tag" in roles else "tag"
        return roles

    def _columns(self) -> list[Choice]:
        width = min(max(map(len, [self._header, *self._sample])), MOST_COLUMNS)
        columns = [[(cells[i:] or [""])[0] for cells in self._sample] for i in range(width)]
        guesses, choices = self._guess_roles(columns), []
        taken = {self._settings.get(f"column {i}") for i in range(1, width + 1)}
        for i, (cells, guess) in enumerate(zip(columns, guesses, strict=False), 1):
            if guess == "tag":
                fitting = (self._column_of(cells), column_for(cells))
                guess = next((name for name in fitting if name not in taken), "ignore")
            guess = "ignore" if guess in taken else guess
            role = chosen(self._settings, f"column {i}", ROLES, guess.__str__)
            taken.add(role)
            choices.append(Choice(f"column {i}", f"Column {i}", role, ROLES, cells[:_SAMPLES]))
        return choices

    def choices(self) -> list[Choice]:
        layout = Choice("layout", "Layout", self.layout, LAYOUTS, leads=True)
        return [*self._table.choices(), layout, *self._roles]

    def _in_columns(self, tag_columns: Collection[str]) -> Iterator[tuple[int, str, str, str]]:
        roles = [choice.value for choice in self._roles]
        if doubled := next((r for r in roles if r != "ignore" and roles.count(r) > 1), None):
            raise FormatError(f"two columns are set to {dict(ROLES)[doubled]}")
        if "form" not in roles:
            raise FormatError("no column is set to Form")
        if not set(roles) & set(tag_columns):
            raise FormatError(f"no column is set to the tags in use: {', '.join(tag_columns)}")
        form, lemma = (roles.index(x) if x in roles else -1 for x in ("form", "lemma"))
        places = [roles.index(x) if x in roles and x in tag_columns else -1 for x in TAG_COLUMNS]
        padding = [""] * (len(roles) + 1)

        @lru_cache(maxsize=10_000)
        def tag_of(*cells: str) -> str:
            parts = [cell or NOTHING * (i >= 0) for cell, i in zip(cells, places, strict=True)]
            return SEPARATOR.join(parts) if set(cells) - {"", NOTHING} else ""

        for number, cells in self._lines(self._first):
            cells += padding
            yield number, cells[form], tag_of(*[cells[i] for i in places]), cells[lemma]
        for column in (form, lemma):
            self._table.check_text(column, range(self._first - 1, number))

    def _in_pairs(self, tag_columns: Collection[str]) -> Iterator[tuple[int, str, str, str]]:
        place, column = self.layout.split().index("tag"), self._roles[0].value
        if column not in tag_columns:
            raise FormatError(f"the tags are set to {column}, not to {' or '.join(tag_columns)}")
        for number, cells in self._lines(self._first):
            rest = _pieces(cells)
            if len(rest) % 2 or not rest:
                yield number, "", "", ""
            else:
                for tag, lemma in zip(rest[place::2], rest[1 - place :: 2], strict=True):
                    yield number, cells[0], as_tag(tag, column) or "", lemma

    def read(self, tag_columns: Collection[str] = TAG_COLUMNS, most: int | None = None) -> Entries:
        """With only these columns of each tag. `most` stops early, for a preview."""
        found = self._in_columns if self.layout == "columns" else self._in_pairs
        entries = Entries()
        with naming(self.name):
            for number, form, tag, lemma in islice(found(tag_columns), most):
                if not form or not tag or max(len(form), len(tag), len(lemma)) > LONGEST:
                    entries.unusable.append(number)
                else:
                    entries.rows.append((form, tag, "" if form != lemma in _NO_LEMMA else lemma))
                if len(entries.rows) > MAX_ENTRIES:
                    raise FormatError(f"it has more than {MAX_ENTRIES:,} entries; split it")
            if not entries.rows:
                raise FormatError("no line has both a form and a tag")
        return entries


def read_word_list(path: Path, gold: Sequence[Sentence]) -> WordList | None:
    """A file's entries, in the columns that the gold data fills."""
    check_size(path.name, path.stat().st_size)
    columns = filled_columns({tag for sentence in gold for tag in sentence.tags})

    def column_of(values: list[str]) -> str:
        return columns[0] if len(columns) == 1 else column_for(values)

    entries = Lexicon(path.name, path.read_bytes(), {}, column_of).read(columns)
    return WordList.of(entries.rows)
