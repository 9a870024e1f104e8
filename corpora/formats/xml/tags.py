"""Tags as a file spells them."""

from collections.abc import Callable, Iterable, Sequence

from corpora.formats.base import TAG_COLUMNS, FormatError, Settings, chosen
from corpora.formats.tag_fields import bracketed, same_field
from taggers.tags import NOTHING, SEPARATOR, fields

UPOS, XPOS, FEATS = range(3)
NO_PLACE = "none"  # The setting for a column that the file does not have.
SAMPLE_SIZE = 5


def joined(columns: Sequence[Sequence[str]]) -> list[str | None]:
    """Each word's tag, from its values in the three columns."""
    blanks = [NOTHING if any(column) else "" for column in columns]
    rows = list(zip(*columns, strict=True))
    tags = {
        row: SEPARATOR.join(v or blank for v, blank in zip(row, blanks, strict=True))
        for row in set(rows)
        if set(row) - {"", NOTHING}
    }
    return list(map(tags.get, rows))


def lemmas(values: Sequence[str], forms: Sequence[str]) -> list[str | None]:
    pairs = zip(values, forms, strict=True)
    return [None if value in ("", NOTHING) and value != form else value for value, form in pairs]


def three(tag: str | None) -> list[str]:
    return [*fields(tag or ""), "", ""][:3]


def filled(tags: Iterable[str | None]) -> list[bool]:
    """Whether any tag has something in each column."""
    rows = [three(tag) for tag in set(tags)]
    return [any(row[column] not in ("", NOTHING) for row in rows) for column in range(3)]


def news(old: str | None, new: str | None) -> dict[int, str]:
    """The columns that change, with their values. A value that is empty is to be removed."""
    pairs = enumerate(zip(three(old), three(new), strict=True))
    return {
        column: "" if value == NOTHING else value
        for column, (was, value) in pairs
        if value and not same_field(was, value)
    }


def places(
    settings: Settings,
    keys: Sequence[str],
    options: Callable[[int], list[tuple[str, str]]],
    guess: Callable[[int, list[str]], str],
) -> list[str]:
    """Where each column is, as set or as guessed from the places of the columns before it."""
    found: list[str] = []
    given = [settings.get(key) for key in keys[:3]]

    def free_guess() -> str:
        place = guess(len(found), found)
        return NO_PLACE if len(found) < 3 and place in given else place

    for column, key in enumerate(keys):
        found.append(chosen(settings, key, options(column), free_guess))
        if column < 3 and found[-1] != NO_PLACE and found[-1] in found[:-1]:
            other = TAG_COLUMNS[found.index(found[-1])]
            raise FormatError(f"{found[-1]} cannot hold both {other} and {TAG_COLUMNS[column]}")
    return found


def sample(values: Iterable[str]) -> list[str]:
    return [value for value in dict.fromkeys(values) if value][:SAMPLE_SIZE]


class Spelling:
    """Writes `N|soort|mv` as `N(soort,mv)` in a file that has such tags."""

    def __init__(self, values: Iterable[str]) -> None:
        self._known = {bracketed(value): value for value in sorted(set(values)) if value}
        values = self._known.values()
        self._is_bracketed = any(v.endswith(")") for v in values) and "|" not in "".join(values)

    def __call__(self, value: str) -> str:
        other = self._known.get(bracketed(value), value)
        if other == value and self._is_bracketed and "|" in value:
            other = bracketed(value)
        return other if same_field(other, value) else value
