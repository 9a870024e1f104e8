"""The conditions on tags in a stored query, which a change of the tagset can leave behind."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator

from corpora.models import Tag
from corpora.search import language, plain
from corpora.search.attributes import TAG_NAMES, UNTAGGED, named
from corpora.search.patterns import Has, Not
from corpora.search.values import Allowance, literal


def _about_tags(query: str) -> Iterator[tuple[language.Written, Has]]:
    for written in [] if plain.is_plain(query) else language.comparisons(query):
        has = written.condition
        has = has.condition if isinstance(has, Not) else has
        if isinstance(has, Has) and has.attribute in TAG_NAMES:
            yield written, has


def _names(attribute: str, tagset: list[str]) -> list[tuple[int, str]]:
    names = TAG_NAMES[attribute]
    return [(i, name) for i, value in enumerate(tagset) for name in names(Tag(value=value))]


def _fitting(has: Has, tagset: Collection[str]) -> set[str]:
    values = list(tagset)
    return {values[i] for i in named(_names(has.attribute, values), has.value, Allowance())}


def tag_problem(project_id: int, query: str) -> str:
    """Says so if a condition of this valid query fits none of the project's tags."""
    present = Tag.objects.filter(project_id=project_id, successor=None)
    tagset = [UNTAGGED, *present.values_list("value", flat=True)]
    for written, has in _about_tags(query):
        if not _fitting(has, tagset):
            return f"No tag of this project fits {query[written.start : written.stop]}."
    return ""


def _naming(attribute: str, lost: set[str], wanted: set[str], tagset: list[str]) -> str:
    """A condition that fits the `lost` tags and only `wanted` ones, in few names."""
    bearers = defaultdict(set)
    for i, name in _names(attribute, tagset):
        bearers[name].add(tagset[i])
    names, left = [], set(lost)
    for name in sorted(bearers, key=lambda name: (-len(bearers[name]), len(name), name)):
        if name and bearers[name] & left and bearers[name] <= wanted:
            names.append(name)
            left -= bearers[name]
    if left:
        attribute, names = "tag", [Tag(value=value).label for value in sorted(lost)]
    return '{}="{}"'.format(attribute, "|".join(literal(name)[1:-1] for name in names))


def following(
    query: str,
    before: Collection[str],
    after: Collection[str],
    lost: Callable[[set[str], set[str]], set[str]],
) -> str:
    """The query for another tagset.

    `lost` is given the tags that a condition fits in each, and gives those that it must also fit.
    """
    for written, has in reversed(list(_about_tags(query))):
        still = _fitting(has, after)
        if missing := lost(_fitting(has, before), still):
            old = query[written.start : written.stop]
            new = _naming(has.attribute, missing, missing | still, sorted(after))
            negated = isinstance(written.condition, Not)
            new = new.replace("=", "!=", 1) if negated else new
            new = f"({old} {'&' if negated else '|'} {new})" if still else new
            query = query[: written.start] + new + query[written.stop :]
    return query
