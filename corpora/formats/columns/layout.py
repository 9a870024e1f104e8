"""How a table is laid out: which tool wrote it, where its header is, and what its columns hold."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from corpora.formats.base import Choice, FormatError, Settings, chosen, one_line
from corpora.formats.columns import frog, roles
from corpora.formats.columns.markup import BLOCKS, GLUE, mark_of
from corpora.formats.tables import Cells

ANY, FROG, TREETAGGER, TNT, VERTICAL, PYRRHA = (
    "any",
    "frog",
    "treetagger",
    "tnt",
    "vertical",
    "pyrrha",
)
PRESETS = {
    ANY: "Any columns",
    FROG: "Frog",
    TREETAGGER: "TreeTagger",
    TNT: "TnT or HunPos",
    VERTICAL: "Vertical (CWB, Sketch Engine)",
    PYRRHA: "Pyrrha",
}
MAX_COLUMNS = 200
_PYRRHA_HEADERS = (["form", "lemma", "POS", "morph"], ["tokens", "lemmas", "pos"])
_NO_HEADER = "none"
_SHOWN_CELLS = 5


def word_rows(rows: Sequence[Cells]) -> list[Cells]:
    is_list = all(len(row) < 2 for row in rows)
    return [row for row in rows if not mark_of(row, is_list)]


def _columns(rows: Sequence[Cells], least: int = 1) -> list[list[str]]:
    width = max([1, least, *map(len, rows)])
    if width > MAX_COLUMNS:
        raise FormatError(f"a row may have at most {MAX_COLUMNS} columns")
    return [[row[i].strip() if i < len(row) else "" for row in rows] for i in range(width)]


def has_structure(rows: Sequence[Cells]) -> bool:
    marks = (mark_of(row, is_list=True) for row in rows)
    return any(mark and mark.name in (*BLOCKS, GLUE) for mark in marks)


def preset_of(rows: Sequence[Cells]) -> str:
    if (header := roles.find_header(rows)) is not None:
        return PYRRHA if [*filter(None, map(str.strip, rows[header]))] in _PYRRHA_HEADERS else ANY
    words = word_rows(rows)
    if 2 * sum(frog.tag_column(row) is not None for row in words) > len(words):
        return FROG
    found = roles.by_cells(_columns(words))
    if "analyses" in found or any("<unknown>" in row for row in words):
        return TREETAGGER
    if has_structure(rows):
        return VERTICAL
    shape = " ".join(found).replace("upos", "xpos").removesuffix(" other")
    if shape.startswith("form xpos score"):
        return TNT
    usual_width = Counter(map(len, words)).most_common(1)[0][0] if words else 0
    return {("form xpos lemma", 3): TREETAGGER, ("form xpos", 2): TNT}.get(
        (shape, usual_width), ANY
    )


def _guess_roles(
    preset: str, header: Cells, rows: Sequence[Cells], columns: list[list[str]]
) -> list[str]:
    if preset == FROG:
        return frog.roles(rows, columns)
    if header:
        return roles.by_header(header, columns)
    found = roles.by_cells(columns)
    if preset == TNT and found[2:3] == ["score"]:
        return ["form", "analyses", *["other"] * (len(columns) - 2)]
    if preset != ANY and "analyses" not in found:
        # These tools' order stands where the cells show nothing, as in a column of dashes.
        for index, role in [(1, "xpos"), (2, "lemma")][: 1 if preset == TNT else 2]:
            taken = {role, "upos"} if role == "xpos" else {role}
            if found[index : index + 1] == ["other"] and not taken & set(found):
                found[index] = role
    return found


@dataclass
class Layout:
    preset: str
    header_row: int | None
    header: Cells
    roles: list[str]
    choices: list[Choice] = field(default_factory=list)

    @cached_property
    def places(self) -> dict[str, int]:
        """The column of each role that at most one can have."""
        single = [role for role in self.roles if role not in roles.REPEATABLE]
        if twice := [role for role in single if single.count(role) > 1]:
            raise FormatError(f"two columns are set to hold “{roles.ROLES[twice[0]]}”")
        if "form" not in single:
            raise FormatError("no column is set to hold the words")
        if "analyses" in single and {"score", *roles.TAG_ROLES} & set(single):
            raise FormatError(
                "with tags and probabilities, no other column can hold tags or scores"
            )
        return {role: self.roles.index(role) for role in single}

    @property
    def locators_a_word(self) -> int:
        return frog.MOST_PARTS if self.preset == FROG else 1

    def name_of(self, column: int) -> str:
        named = one_line(self.header[column]) if column < len(self.header) else ""
        return named or f"column {column + 1}"

    def metadata(self) -> dict[str, int]:
        columns = [index for index, role in enumerate(self.roles) if role == "metadata"]
        return {self.name_of(i).removeprefix(roles.METADATA_PREFIX): i for i in columns}


def _has_title(rows: Sequence[Cells]) -> bool:
    """Whether a few words and an empty row stand above columns without a header."""
    title, gap, first = ([*filter(str.strip, row)] for row in [*rows[:3], [], [], []][:3])
    is_prose = len(title) == 1 and " " in title[0].strip() and not mark_of(title, is_list=False)
    return is_prose and not gap and len(first) > 1


def _header_choice(sample: Sequence[Cells], settings: Settings) -> Choice:
    options = [(_NO_HEADER, "There is none")] + [
        (str(number), f"Row {number}: {', '.join(filter(None, map(one_line, row)))[:60]}")
        for number, row in enumerate(sample[: roles.HEADER_ROWS], 1)
        if any(map(str.strip, row))
    ]

    def guess() -> str:
        found = roles.find_header(sample)
        if found is None and _has_title(sample):
            found = 0
        return _NO_HEADER if found is None else str(found + 1)

    return Choice(
        "header", "Header", chosen(settings, "header", options, guess), options, leads=True
    )


def layout_of(sample: Sequence[Cells], settings: Settings, preset: str | None) -> Layout:
    """Without a preset, that too is a setting."""
    choices = []
    if preset is None:
        options = list(PRESETS.items())
        preset = chosen(settings, "preset", options, lambda: preset_of(sample))
        choices.append(Choice("preset", "Layout", preset, options, leads=True))
    choices.append(found := _header_choice(sample, settings))
    header_row = None if found.value == _NO_HEADER else int(found.value) - 1
    header = (
        [] if header_row is None or (not header_row and _has_title(sample)) else sample[header_row]
    )
    rows = [
        row
        for row in word_rows(sample[0 if header_row is None else header_row + 1 :])
        if row != header
    ]
    columns, options = _columns(rows, len(header)), list(roles.ROLES.items())
    keys = [f"column{number}" for number in range(1, len(columns) + 1)]
    given = {
        i: chosen(settings, key, options, str) for i, key in enumerate(keys) if settings.get(key)
    }
    guesses = [] if len(given) == len(keys) else _guess_roles(preset, header, rows, columns)
    layout = Layout(
        preset, header_row, header, roles.yielding(guesses or ["other"] * len(keys), given), choices
    )
    for index, (key, cells) in enumerate(zip(keys, columns, strict=True)):
        named = f": {layout.name_of(index)}" if header[index : index + 1] not in ([], [""]) else ""
        label, shown = f"Column {index + 1}{named}", cells[:_SHOWN_CELLS]
        choices.append(Choice(key, label, layout.roles[index], options, shown))
    return layout
