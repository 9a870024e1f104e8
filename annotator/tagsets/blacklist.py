"""Keeping blacklist entries on the tags that they were written for."""

import re
from functools import lru_cache, partial
from typing import NamedTuple

from annotator.checks.models import Entry
from annotator.tagsets.plans import Plan
from corpora.reading import accepted_tags
from corpora.search import QueryError, following
from corpora.tagset import label, query_parts
from taggers import tags

LONGEST = Entry._meta.get_field("tag").max_length or 0
_ONE_CONDITION = re.compile(r'@?\[\s*\w+\s*==?\s*"[^"]*"(%\w+)?\s*\]')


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


class Moves:
    """Where a plan takes the tags. Make it before they are changed."""

    def __init__(self, plan: Plan) -> None:
        self.before = set(accepted_tags(plan.project.pk).values())
        added, merged = {row.value for row in plan.added}, {tag.value for tag in plan.merged}
        moves = {tag.value: value for tag, value in plan.moves.items()}
        gone = moves.keys() | {tag.value for tag in plan.retired}
        self.after = (self.before - gone) | added | set(moves.values())
        self._merges = {old: moves[old] for old in merged}
        # A tag that was there before has words of its own, which the entry was not written for.
        self._images = {old: [new] for old, new in moves.items() if old not in merged} | {
            tag.value: [heir for heir in heirs if heir in added]
            for tag, heirs in plan.questioned.items()
        }

    def lost(self, matched: set[str], still: set[str], *, merges: bool) -> set[str]:
        """The tags to be named besides, by what `matched` some tags and will `still` match some."""
        wanted = {new for old in matched for new in self._images.get(old, [])}
        if merges and not still:
            wanted |= {self._merges[old] for old in matched & self._merges.keys()}
        return wanted - still

    def parts(self, parts: str, *, merges: bool = True) -> list[str]:
        """Lists of parts that together fit the tags that these did. None, if they are all gone."""
        matched, still = _fitting(parts, self.before), _fitting(parts, self.after)
        lost = self.lost(matched, still, merges=merges)
        patterns = _patterns(parts, matched, lost, self.after) if lost else []
        return [parts] * bool(still) + [pattern for pattern in patterns if len(pattern) <= LONGEST]

    def query(self, query: str, *, merges: bool = True) -> str:
        """A search pattern that stays on the tags that it was written for."""
        try:
            return following(query, self.before, self.after, partial(self.lost, merges=merges))
        except QueryError:  # Its owner is told when it is next run.
            return query


def _new_names(entry: Entry, moves: Moves) -> list[str]:
    # With nothing but a tag, it would object to every token of the tag that this is merged into.
    if entry.pattern:
        return [moves.query(entry.pattern, merges=not _ONE_CONDITION.fullmatch(entry.pattern))]
    return moves.parts(entry.tag, merges=bool(entry.form or entry.lemma))


def rewrites(plan: Plan) -> list[Rewrite]:
    """Call before the tags are changed."""
    if not plan.touched:
        return []
    moves, entries = Moves(plan), plan.project.blacklist.exclude(tag="", pattern="")
    found = [Rewrite(entry, _new_names(entry, moves)) for entry in entries.order_by("pk")]
    return [Rewrite(e, new) for e, new in found if new not in ([], [e.pattern or e.tag])]


def rewrite(entry: Entry, patterns: list[str]) -> None:
    field = "pattern" if entry.pattern else "tag"
    alike = entry.project.blacklist.filter(form=entry.form, lemma=entry.lemma)
    first, *others = patterns
    if not alike.filter(**{field: first}).exists():
        alike.filter(pk=entry.pk).update(**{field: first})
    for pattern in others:
        if not alike.filter(tag=pattern).exists():
            entry.pk, entry.tag = None, pattern
            entry.save()
