"""Keeping blacklist entries on the tags that they were written for."""

from functools import lru_cache
from typing import NamedTuple

from annotator.checks.models import Entry
from annotator.tagsets.plans import Plan
from corpora.reading import accepted_tags
from corpora.tagset import label, query_parts
from taggers import tags

LONGEST = Entry._meta.get_field("tag").max_length or 0


class Rewrite(NamedTuple):
    entry: Entry
    patterns: list[str]  # The entry gets the first, and copies of it get the others.


@lru_cache(maxsize=20_000)
def _parts(value: str) -> frozenset[str]:
    return frozenset(tags.parts(value))


def _fitting(pattern: str, values: set[str]) -> set[str]:
    wanted = set(query_parts(pattern))
    return {value for value in values if wanted <= _parts(value)}


def _patterns(old: str, matched: set[str], wanted: set[str], tagset: set[str]) -> list[str]:
    """The old pattern with new parts for those that are gone, or else each tag in full."""
    kept, before = set(query_parts(old)), {part for value in matched for part in tags.parts(value)}
    first, *rest = (tags.parts(value) for value in sorted(wanted))
    shared = [part for part in first if all(part in parts for parts in rest)]
    pattern = " ".join(part for part in shared if part in kept or part not in before)
    if pattern and _fitting(pattern, tagset) == wanted:
        return [pattern]
    return [label(value) for value in sorted(wanted)]


def rewrites(plan: Plan) -> list[Rewrite]:
    """Call before the tags are changed."""
    before, added = set(accepted_tags(plan.project.pk).values()), {row.value for row in plan.added}
    moves = {tag.value: value for tag, value in plan.moves.items()}
    gone = moves.keys() | {tag.value for tag in plan.retired}
    after = (before - gone) | added | set(moves.values())
    merged = {tag.value for tag in plan.merged}
    # A tag that was there before has words of its own, which the entry was not written for.
    images = {old: [new] for old, new in moves.items() if old not in merged} | {
        tag.value: [heir for heir in heirs if heir in added]
        for tag, heirs in plan.questioned.items()
    }
    found = []
    for entry in plan.project.blacklist.exclude(tag="").order_by("pk") if plan.touched else ():
        matched, still = _fitting(entry.tag, before), _fitting(entry.tag, after)
        wanted = {new for old in matched for new in images.get(old, [])}
        # Without a word or a lemma, it would object to every token of the merged tag.
        if not still and (entry.form or entry.lemma):
            wanted |= {moves[old] for old in matched & merged}
        if lost := wanted - still:
            patterns = _patterns(entry.tag, matched, lost, after)
            patterns = [entry.tag] * bool(still) + [p for p in patterns if len(p) <= LONGEST]
            found += [Rewrite(entry, patterns)] * (patterns not in ([], [entry.tag]))
    return found


def rewrite(entry: Entry, patterns: list[str]) -> None:
    alike = entry.project.blacklist.filter(form=entry.form, lemma=entry.lemma)
    first, *others = patterns
    if not alike.filter(tag=first).exists():
        alike.filter(pk=entry.pk).update(tag=first)
    for pattern in others:
        if not alike.filter(tag=pattern).exists():
            entry.pk, entry.tag = None, pattern
            entry.save()
