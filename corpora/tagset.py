"""A project's tags: inferring, searching and proposing them."""

import re
from collections.abc import Collection, Iterable, Sequence

from corpora.formats.base import TAG_COLUMNS, clean, filled_columns
from corpora.glossary import describe
from corpora.models import Project, Tag
from taggers import tags

IN_USE = (Tag.Status.ACCEPTED, Tag.Status.PROPOSED)


def add_tags(project_id: int, values: Collection[str]) -> dict[str, int]:
    """The ids of an import's tags. New ones stay out of the tagset until they are accepted."""
    rows = [
        Tag(project_id=project_id, value=v, status=Tag.Status.IMPORTING) for v in sorted(values)
    ]
    Tag.objects.bulk_create(rows, ignore_conflicts=True)
    return dict(
        Tag.objects.filter(project_id=project_id, value__in=values).values_list("value", "id")
    )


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
    value = tags.SEPARATOR.join(
        (clean(columns[name]) or tags.NOTHING) if name in columns else "" for name in TAG_COLUMNS
    )
    proposal = {"status": Tag.Status.PROPOSED, "proposed_by_id": person_id}
    project.tags.filter(value=value, status=Tag.Status.IMPORTING).update(**proposal)
    return Tag.objects.get_or_create(project=project, value=value, defaults=proposal)[0]


def tag_values(ids: Collection[int]) -> dict[int, str]:
    return dict(Tag.objects.filter(pk__in=ids).values_list("id", "value"))
