"""CoNLL-U. A word's locator is its line number."""

import io
import re
import unicodedata
from collections.abc import Collection, Container, Iterable, Iterator
from functools import lru_cache

from corpora.formats.base import TAG_COLUMNS, Format, FormatError, Passage, clean
from taggers.tags import NOTHING, SEPARATOR, fields

COLUMNS = 10
ID, FORM, LEMMA, UPOS, MISC = 0, 1, 2, 3, 9
NO_SPACE = "SpaceAfter=No"
# The review screen shows a sentence whole. Treebanks' longest have a few hundred words.
MAX_SENTENCE_WORDS = 2000

_RANGE = re.compile(r"\d+-(\d+)")
_EMPTY_NODE = re.compile(r"\d+\.\d+")
_BOUNDARY = re.compile(r"#\s*new(doc|par)\b(?:\s+id\s*=(.*))?")
_FIRST_WORD = re.compile(r"(?:^|[\r\n])1(?:\t[^\t\r\n]*){9}")


def _lines(text: str) -> Iterator[str]:
    # str.splitlines would also break at form feeds and U+2028, which may stand inside a cell.
    return io.StringIO(text, newline="")


def _cells(line: str, number: int) -> list[str]:
    cells = line.split("\t")
    if len(cells) < COLUMNS or "".join(cells[COLUMNS:]).strip():
        hint = " (columns are separated by tabs)" if len(cells) == 1 else ""
        raise FormatError(f"expected {COLUMNS} columns, found {len(cells)}{hint}", number)
    return cells


def _add_word(passage: Passage, cells: list[str], number: int) -> None:
    form, lemma = cells[FORM].strip(), cells[LEMMA].strip()
    if not form:
        raise FormatError("the FORM column is empty", number)
    if len(passage.forms) == MAX_SENTENCE_WORDS:
        raise FormatError(f"a sentence may have at most {MAX_SENTENCE_WORDS:,} words", number)
    passage.forms.append(form)
    passage.lemmas.append(lemma if lemma and (lemma != NOTHING or form == NOTHING) else None)
    passage.tags.append(SEPARATOR.join(cells[UPOS : UPOS + len(TAG_COLUMNS)]))
    passage.spaces.append(NO_SPACE not in cells[MISC])
    passage.locators.append(number)


def _id_error(word_id: str, expected: int, number: int) -> FormatError:
    hint = " (is a blank line missing before this sentence?)" if word_id == "1" else ""
    return FormatError(f"expected word ID {expected}, found {word_id[:20]!r}{hint}", number)


def _passages(text: str) -> Iterator[Passage]:
    passage, glued_word = Passage(), ""
    for number, line in enumerate(_lines(unicodedata.normalize("NFC", text)), 1):
        if line.isspace():
            if passage.forms:
                yield passage
                passage, glued_word = Passage(), ""
        elif line.lstrip().startswith("#"):
            if boundary := _BOUNDARY.match(line.strip()):
                passage.starts_paragraph = True
                if boundary[1] == "doc":
                    passage.starts_document = (boundary[2] or "").strip()
        else:
            cells = _cells(line, number)
            word_id, expected = cells[ID].strip(), len(passage.forms) + 1
            if word_id == str(expected):
                _add_word(passage, cells, number)
                if word_id == glued_word:
                    passage.spaces[-1] = False
            elif multiword := _RANGE.fullmatch(word_id):
                glued_word = multiword[1] if NO_SPACE in cells[MISC] else ""
            elif not _EMPTY_NODE.fullmatch(word_id):
                raise _id_error(word_id, expected, number)
    if passage.forms:
        yield passage


def keep_columns(passages: list[Passage], columns: Collection[str] = TAG_COLUMNS) -> None:
    """Mark as unknown each tag column that is not wanted, or is empty throughout the file."""
    distinct = {tag for passage in passages for tag in passage.tags if tag}
    values = {tag: [field.strip() or NOTHING for field in fields(tag)] for tag in distinct}
    kept = [
        name in columns and any(row[i] != NOTHING for row in values.values())
        for i, name in enumerate(TAG_COLUMNS)
    ]
    masked: dict[str | None, str | None] = {None: None}
    for tag, row in values.items():
        row = [value if keep else "" for value, keep in zip(row, kept, strict=True)]
        masked[tag] = SEPARATOR.join(row) if set(row) - {"", NOTHING} else None
    for passage in passages:
        passage.tags = [masked[tag] for tag in passage.tags]


def read(text: str, known: Container[str] = ()) -> list[Passage]:
    passages = list(_passages(text))
    keep_columns(passages)
    return passages


def _with_remark(misc: str, remark: str) -> str:
    key = remark.partition("=")[0] + "="
    items = [item for item in misc.split("|") if item.strip() not in ("", NOTHING)]
    return "|".join([*(item for item in items if not item.startswith(key)), remark])


@lru_cache(maxsize=10_000)
def _tag_cells(tag: str | None) -> str:
    values = fields(tag) if tag else [""] * len(TAG_COLUMNS)
    return "\t".join(value or NOTHING for value in values)


def _annotated(line: str, tag: str | None, lemma: str | None, remark: str | None) -> str:
    """The word line with every known value that differs written into its cell."""
    body = line.rstrip("\r\n")
    cells = body.split("\t")
    for column, value in enumerate([lemma, *fields(tag or "")], LEMMA):
        if value and value != cells[column] and value != (clean(cells[column]) or NOTHING):
            cells[column] = value
    if remark:
        cells[MISC] = _with_remark(cells[MISC], remark)
    return "\t".join(cells) + line[len(body) :]


def patch(text: str, passages: Iterable[Passage]) -> Iterator[str]:
    lines, written = _lines(text), 0
    for passage in passages:
        block = [next(lines) for _ in range(passage.locators[-1] - written)]
        for i, locator in enumerate(passage.locators):
            at, remark = locator - written - 1, passage.remarks[i] if passage.remarks else None
            block[at] = _annotated(block[at], passage.tags[i], passage.lemmas[i], remark)
        written = passage.locators[-1]
        yield "".join(block)
    yield "".join(lines)


def render(passages: Iterable[Passage], name: str) -> Iterator[str]:
    """Write passages that came from another format. `name` makes the ids."""
    for number, passage in enumerate(passages, 1):
        words = list(zip(passage.forms, passage.spaces, strict=True))
        text = "".join(form + " " * space for form, space in words).rstrip()
        block = [f"# newdoc id = {name}\n"] if number == 1 else []
        block += ["# newpar\n"] if passage.starts_paragraph else []
        block += [f"# sent_id = {name}-{number}\n", f"# text = {text}\n"]
        for i, (form, space) in enumerate(words):
            lemma, tag = passage.lemmas[i] or NOTHING, _tag_cells(passage.tags[i])
            misc = NOTHING if space else NO_SPACE
            if passage.remarks:
                misc = _with_remark(misc, passage.remarks[i])
            block.append(f"{i + 1}\t{form}\t{lemma}\t{tag}\t_\t_\t_\t{misc}\n")
        yield "".join(block) + "\n"


FORMAT = Format(
    name="conllu",
    label="CoNLL-U",
    suffixes=(".conllu", ".conll"),
    recognises=lambda text: bool(_FIRST_WORD.search(text)),
    read=read,
    patch=patch,
)
