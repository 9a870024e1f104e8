"""Writing CoNLL-U: making the lines of new sentences, and filling annotation into lines."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from corpora.formats.base import Passage, Sheet, clean
from taggers.tags import NOTHING, fields

COLUMNS = 10
ID, FORM, LEMMA, UPOS, MISC = 0, 1, 2, 3, 9
NO_SPACE = "SpaceAfter=No"
# The review screen shows a sentence whole. Treebanks' longest have a few hundred words.
MAX_SENTENCE_WORDS = 2000
# The ID of the word with each index. No line has the last one.
WORD_IDS = [*map(str, range(1, MAX_SENTENCE_WORDS + 1)), "\t"]

_EMPTY_MISC = NOTHING + "\n"
_MISC = {True: _EMPTY_MISC, False: NO_SPACE + "\n"}


def new_sheets(passages: Iterable[Passage], name: str) -> Iterator[tuple[Passage, Sheet]]:
    """Each passage of another format with its lines, not yet annotated. `name` makes the ids."""
    for number, passage in enumerate(passages, 1):
        tokens = zip(*passage.writing().tokens(passage.forms), strict=True)
        text = "".join([form + " " if space else form for form, space in tokens]).rstrip()
        comments = f"# newdoc id = {name}\n" if number == 1 else ""
        comments += "# newpar\n" if passage.starts_paragraph else ""
        comments += f"# sent_id = {name}-{number}\n# text = {text}\n"
        words = [
            [str(i), form, "_", "_", "_", "_", "_", "_", "_", _MISC[space]]
            for i, (form, space) in enumerate(zip(passage.forms, passage.spaces, strict=True), 1)
        ]
        lines = [[comments], *words, ["\n"]]
        for start, end, form in reversed(passage.multiwords):
            lines.insert(start + 1, [f"{start + 1}-{end}", form, *words[end - 1][LEMMA:]])
            for cells in words[start:end]:
                cells[MISC] = _EMPTY_MISC
        yield passage, Sheet(passage.forms, lines, words)


@lru_cache(maxsize=10_000)
def _known_cells(tag: str | None) -> list[tuple[int, str]]:
    return [(column, value) for column, value in enumerate(fields(tag or ""), UPOS) if value]


def annotate(
    words: Iterable[list[str]], tags: Iterable[str | None], lemmas: Iterable[str | None]
) -> None:
    """Write every known value into its cell, unless the cell only spells it differently."""
    for cells, tag, lemma in zip(words, tags, lemmas, strict=True):
        if lemma and lemma != (old := cells[LEMMA]) and (old == NOTHING or _differs(old, lemma)):
            cells[LEMMA] = lemma
        for column, value in _known_cells(tag):
            if value != (old := cells[column]) and (old == NOTHING or _differs(old, value)):
                cells[column] = value


def _differs(cell: str, value: str) -> bool:
    return value != (clean(cell) or NOTHING)


def add_remarks(words: Iterable[list[str]], key: str, values: Iterable[str]) -> None:
    """Add `key=value` to each word's MISC, in place of an older one."""
    for cells, value in zip(words, values, strict=True):
        before, after = _around_remark(cells[MISC], key)
        cells[MISC] = f"{before}{value}{after}"


@lru_cache(maxsize=1000)
def _around_remark(cell: str, key: str) -> tuple[str, str]:
    misc = cell.rstrip("\r\n")
    items = [item for item in misc.split("|") if item.strip() not in ("", NOTHING)]
    kept = [item for item in items if not item.startswith(f"{key}=")]
    return "|".join([*kept, f"{key}="]), cell[len(misc) :]


def written(lines: Iterable[Sequence[str]]) -> str:
    return "".join(map("\t".join, lines))


def render(passages: Iterable[Passage], name: str) -> Iterator[str]:
    """Passages that came from another format, with their annotation."""
    for passage, sheet in new_sheets(passages, name):
        annotate(sheet.words, passage.tags, passage.lemmas)
        yield written(sheet.lines)
