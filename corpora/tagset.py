"""A project's tags: inferring, searching and proposing them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TypeVar

from django.db.models.functions import Coalesce

from corpora.formats.base import TAG_COLUMNS, clean, filled_columns
from corpora.glossary import describe
from corpora.models import Project, Tag
from taggers import tags
from taggers.tags import masked

IN_USE = (Tag.Status.ACCEPTED, Tag.Status.PROPOSED)

_PART = r"[^()\[\],|]+"
_LIST = rf"{_PART}(?:[,|]{_PART})*"
_STRUCTURED = re.compile(rf"{_LIST}|{_PART}\((?:{_LIST})?\)|{_PART}\[(?:{_LIST})?\]")

T = TypeVar("T")
# A tag's parts, field by field.
Shape = tuple[tuple[str, ...], ...]


def _field_shape(field: str) -> tuple[str, ...]:
    # Only brackets that close and commas between parts count: German `$(` is not `$,`.
    structured = field != tags.NOTHING and _STRUCTURED.fullmatch(field)
    return tuple(tags.field_parts(field)) if structured else (field,)


def shape(value: str) -> Shape:
    """What all spellings of a tag share."""
    return tuple(map(_field_shape, tags.fields(value)))


def label(value: str) -> str:
    """Unlike `tags.label`, empty for a tag that holds nothing."""
    return " ".join(tags.shown_fields(value))


def from_columns(columns: Mapping[str, str]) -> str:
    """The tag that knows these columns. An empty one is known to hold nothing."""
    return tags.SEPARATOR.join(
        (clean(columns[name]) or tags.NOTHING) if name in columns else "" for name in TAG_COLUMNS
    )


def _only(values: Collection[T]) -> T | None:
    return next(iter(values)) if len(values) == 1 else None


class Names:
    """Every name that a project's tags have or had, and the tag that it stands for today."""

    def __init__(self, project_id: int) -> None:
        known = Tag.objects.filter(project_id=project_id).exclude(status=Tag.Status.IMPORTING)
        rows = {tag.pk: tag for tag in known}
        self.today = {tag.value: rows[tag.successor_id or tag.pk] for tag in rows.values()}
        self._by_columns: dict[str, dict[Shape, list[str]]] = {}

    def _fuller(self, value: str) -> list[str]:
        """The names that extend some spelling of this value."""
        columns = masked("x\tx\tx", value)
        if columns not in self._by_columns:
            index = self._by_columns[columns] = defaultdict(list)
            for name in self.today:
                index[shape(masked(name, columns))].append(name)
        return self._by_columns[columns].get(shape(value), [])

    def _current(self, names: list[str]) -> list[str]:
        """An old name counts only where no present one fits."""
        return [name for name in names if self.today[name].value == name] or names

    def same(self, value: str) -> Tag | None:
        if value in self.today:
            return self.today[value]
        names = [name for name in self._fuller(value) if masked(name, value) == name]
        return _only({self.today[name] for name in self._current(names)})

    def present(self, value: str) -> Tag | None:
        """The tag that is called so today, in any spelling."""
        tag = self.same(value)
        return tag if tag and shape(tag.value) == shape(value) else None

    def extending(self, value: str) -> list[Tag]:
        """The tags in use that a partial tag may stand for."""
        found = {self.today[name] for name in self._current(self._fuller(value))}
        in_use = {tag.value: tag for tag in found if tag.status in IN_USE}
        return [in_use[name] for name in tags.complete(in_use)]

    def spelling(self, value: str) -> str:
        """The value to store for a file's tag, so that it fits the project's fuller tags."""
        if tag := self.same(value):
            return tag.value
        return _only({masked(tag.value, value) for tag in self.extending(value)}) or value

    def nearest(self, value: str) -> Tag | None:
        """The one tag to assign for it, whether that fills more columns or fewer."""
        if tag := _only(self.extending(value)) or self.same(value):
            return tag
        narrower = {masked(value, columns) for columns in self._columns} - {value}
        found = {
            t.value: t for t in map(self.same, narrower) if t and self.extending(t.value) == [t]
        }
        return _only([found[name] for name in tags.complete(found)])

    @cached_property
    def _columns(self) -> set[str]:
        return {masked("x\tx\tx", name) for name in self.today}


def resolve(project_id: int, values: Iterable[str], *, loosely: bool = False) -> dict[str, Tag]:
    """The project's tag that each of a file's values means. Unknown values are left out.

    It is never a replaced tag, but may be a retired or rejected one. A value that fills other
    columns than the project's tags is matched only `loosely`, and only if one tag fits. That suits
    a machine's output; on gold it would pass off as checked what nobody has seen.
    """
    names = Names(project_id)
    find = names.nearest if loosely else names.same
    return {value: tag for value in set(values) if (tag := find(value))}


def add_tags(project_id: int, values: Collection[str]) -> dict[str, int]:
    """The ids of an import's tags, in the project's spelling and under today's names.

    New ones stay out of the tagset until they are accepted.
    """
    names = Names(project_id)
    stored = {value: names.spelling(value) for value in values}
    wanted = sorted(set(stored.values()))
    rows = [Tag(project_id=project_id, value=v, status=Tag.Status.IMPORTING) for v in wanted]
    Tag.objects.bulk_create(rows, ignore_conflicts=True)
    found = Tag.objects.filter(project_id=project_id, value__in=wanted)
    ids = dict(found.values_list("value", Coalesce("successor", "id")))
    return {value: ids[spelling] for value, spelling in stored.items()}


def assignable(project: Project) -> list[Tag]:
    """The tags to choose from: those in use that no fuller tag extends."""
    rows = {tag.value: tag for tag in project.tags.filter(status__in=IN_USE)}
    return [rows[value] for value in tags.complete(rows)]


def columns_in_use(project: Project) -> list[str]:
    accepted = project.tags.filter(status=Tag.Status.ACCEPTED)
    return filled_columns(accepted.values_list("value", flat=True))


def in_words(tag: Tag) -> str:
    return tag.description or describe(tag.value)


def query_parts(query: str) -> list[str]:
    """Split what a person typed as a tag is split, so `N(soort,ev)` equals `N soort ev`."""
    return [part for piece in clean(query).split() for part in tags.field_parts(piece)]


def _distance(term: str, parts: Sequence[str], words: Sequence[str]) -> int | None:
    """How loosely the term fits: from a whole part down to the start of a describing word."""
    folded, folded_parts = term.casefold(), [part.casefold() for part in parts]
    fits = [
        term in parts,
        folded in folded_parts,
        any(part.rpartition("=")[2] == folded for part in folded_parts),
        any(part.startswith(folded) or f"={folded}" in part for part in folded_parts),
        any(word.startswith(folded) for word in words),
    ]
    return fits.index(True) if any(fits) else None


def search(tagset: Iterable[Tag], query: str) -> list[Tag]:
    """The tags that fit every term of the query, closest and simplest first."""
    terms, found = query_parts(query), []
    for tag in tagset:
        parts, words = tags.parts(tag.value), re.findall(r"\w+", in_words(tag).casefold())
        distances = [_distance(term, parts, words) for term in terms]
        if None not in distances:
            found.append((sum(filter(None, distances)), len(parts), tag.value, tag))
    return [row[-1] for row in sorted(found)]


def propose(project: Project, columns: dict[str, str], person_id: int) -> Tag:
    """The tag with these columns, added as a proposal if the project lacks it."""
    value = from_columns(columns)
    proposal = {"status": Tag.Status.PROPOSED, "proposed_by_id": person_id}
    project.tags.filter(value=value, status=Tag.Status.IMPORTING).update(**proposal)
    known = Names(project.pk).same(value)
    return known or Tag.objects.get_or_create(project=project, value=value, defaults=proposal)[0]
