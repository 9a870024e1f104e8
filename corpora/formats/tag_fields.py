"""Between a file's tags and Tagsift's, which are always the fields UPOS, XPOS and FEATS."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache, partial
from itertools import chain
from operator import attrgetter

from corpora.formats.base import TAG_COLUMNS, Passage, clean, one_line
from corpora.formats.memory import memo
from taggers.tags import NOTHING, SEPARATOR, fields

UD_TAGS = frozenset(
    [
        *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
        *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
    ]
)
# For the choice of what a file's only tag is.
COLUMN_OPTIONS = [("XPOS", "The corpus's own tags (XPOS)"), ("UPOS", "Universal tags (UPOS)")]

_BRACKETED = re.compile(r"([^()|]+)\(([^()|]*)\)")
_PIPED = re.compile(r"[^\W_][\w-]*(\|[^()|,]+)*")


def column_for(values: Iterable[str]) -> str:
    """The column in which a file's only tags belong."""
    distinct = set(values) - {"", NOTHING}
    return "UPOS" if distinct and distinct <= UD_TAGS else "XPOS"


@lru_cache(maxsize=10_000)
def as_tag(value: str, column: str) -> str | None:
    """The tag that knows only this column."""
    value = one_line(value)
    return SEPARATOR.join(value if c == column else "" for c in TAG_COLUMNS) if value else None


@lru_cache(maxsize=10_000)
def one_field(tag: str | None, column: str = "XPOS") -> str:
    """What to write where there is room for one field: this column, or else another that is set."""
    values = dict(zip(TAG_COLUMNS, fields(tag or ""), strict=False))
    ordered = (values.get(name, "") for name in (column, "XPOS", "UPOS", "FEATS"))
    return next((value for value in ordered if value not in ("", NOTHING)), "")


def _parts(value: str) -> list[str]:
    # Stricter than `taggers.tags.field_parts`, for which STTS's `$,` and `$(` are alike.
    if bracketed := _BRACKETED.fullmatch(value):
        return [bracketed[1], *(bracketed[2].split(",") if bracketed[2] else [])]
    return value.split("|")


@lru_cache(maxsize=10_000)
def same_field(written: str, value: str) -> bool:
    """Whether a file only spells a field differently, as `N(soort,mv)` for `N|soort|mv`."""
    return _parts(clean(written) or NOTHING) == _parts(value)


def bracketed(value: str) -> str:
    """`N|soort|mv` as Frog spells it. What could not be read back from that is left as it is."""
    if not _PIPED.fullmatch(value):
        return value
    head, *rest = _parts(value)
    return f"{head}({','.join(rest)})"


def tags_in(passages: Iterable[Passage]) -> set[str | None]:
    """Those of the words and of their candidates."""
    found: set[str | None] = set()
    for passage in passages:
        found.update(passage.tags)
        found.update(map(attrgetter("tag"), chain.from_iterable(passage.candidates or ())))
    return found


def filled_among(wanted: Collection[str], tags: Iterable[Iterable[str | None]]) -> set[str]:
    """The wanted columns in which a tag has a value. No more tags are read than it takes."""
    found: set[str] = set()
    for some in tags if wanted else ():
        for tag in filter(None, some):
            pairs = zip(TAG_COLUMNS, fields(tag), strict=True)
            found.update(name for name, value in pairs if clean(value) not in ("", NOTHING))
        if found.issuperset(wanted):
            break
    return found.intersection(wanted)


def _masked(columns: Collection[str], tag: str | None) -> str | None:
    pairs = zip(TAG_COLUMNS, fields(tag), strict=True) if tag else ()
    row = [clean(value) or NOTHING if name in columns else "" for name, value in pairs]
    return SEPARATOR.join(row) if set(row) - {"", NOTHING} else None


def with_columns(passages: Iterable[Passage], columns: Collection[str]) -> Iterator[Passage]:
    """Each passage, changed so that the other tag columns are unknown."""
    masked = memo(partial(_masked, columns))
    for passage in passages:
        passage.tags = list(map(masked, passage.tags))
        offered = {offer.tag for word in passage.candidates or () for offer in word}
        if any(masked(tag) != tag for tag in offered):
            passage.candidates = [
                [candidate._replace(tag=masked(candidate.tag)) for candidate in word]
                for word in passage.candidates or ()
            ]
        yield passage


def keep_columns(passages: list[Passage], columns: Collection[str] = TAG_COLUMNS) -> None:
    """Mark as unknown each tag column that is not wanted, or is empty throughout the file."""
    passages[:] = with_columns(passages, filled_among(columns, [tags_in(passages)]))
