"""Matching analyses against a project's blacklist."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import chain, zip_longest

import numpy as np
from django.db.models import QuerySet

from annotator.checks.base import Check, Objection, Scan
from annotator.checks.models import Entry
from corpora.models import Project, Tag
from corpora.tagset import query_parts
from taggers import tags
from taggers.arrays import Ints


def tags_with(among: QuerySet[Tag], patterns: set[str]) -> dict[str, set[int]]:
    """For each pattern, the ids of the tags that have all its parts."""
    tagset = among.values_list("id", "value") if patterns else ()
    parts = {tag_id: set(tags.parts(value)) for tag_id, value in tagset}
    wanted = {pattern: set(query_parts(pattern)) for pattern in patterns}
    return {p: {tag_id for tag_id in parts if wanted[p] <= parts[tag_id]} for p in patterns}


class Forbidden:
    """The entries that a corrector is told of at once, which need no context."""

    def __init__(self, project: Project, among: QuerySet[Tag] | None = None) -> None:
        """`among` spares splitting the whole tagset where only some tags will be asked about."""
        self.entries = list(project.blacklist.filter(level=Entry.Level.FORBIDDEN, pattern=""))
        among = project.tags.all() if among is None else among
        self.tag_ids = tags_with(among, {entry.tag for entry in self.entries if entry.tag})
        self._by_form: dict[str, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            self._by_form[entry.form.casefold()].append(entry)
        self._for_any_form = self._by_form.pop("", [])

    def about(self, form: str) -> list[Entry]:
        """The entries that some analysis of this word could match."""
        return self._by_form.get(form.casefold(), []) + self._for_any_form

    def hits(self, form: str, tag_id: int | None, lemma: str) -> list[Entry]:
        return [
            entry
            for entry in self.about(form)
            if (not entry.tag or tag_id in self.tag_ids[entry.tag]) and entry.lemma in ("", lemma)
        ]


def _ids(scan: Scan, entry: Entry, tag_ids: set[int] | None) -> Ints:
    if entry.pattern:
        return np.unique(scan.search(entry.pattern).targets("id"))
    lemmas = scan.copy.lemmas.in_any_case(entry.lemma).tolist()
    wanted = {
        "form": scan.copy.forms.in_any_case(entry.form).tolist() if entry.form else None,
        "lemma": [n for n in lemmas if scan.copy.lemmas.words[n] == entry.lemma]
        if entry.lemma
        else None,
        "tag": None if tag_ids is None else list(tag_ids),
    }
    slots: Ints | slice = slice(None)
    for column, numbers in wanted.items():
        if numbers is not None:
            fits = np.isin(scan.column(column)[slots], numbers)
            slots = np.flatnonzero(fits) if isinstance(slots, slice) else slots[fits]
    return scan.column("id")[slots]


class Blacklisted(Check):
    id, label, page = "blacklist", "Blacklist", "blacklist"
    about = "Words, tags and patterns that are never right, or that the tagger often gets wrong."

    def objections(self, scan: Scan) -> Iterator[Objection]:
        """The entries take turns, so that a broad one leaves room for the others."""
        entries = list(scan.project.blacklist.order_by("pk"))
        tag_ids = tags_with(scan.project.tags.all(), {e.tag for e in entries if e.tag})
        each = [
            map(partial(objection, entry), _ids(scan, entry, tag_ids.get(entry.tag)).tolist())
            for entry in entries
        ]
        return filter(None, chain.from_iterable(zip_longest(*each)))


def objection(entry: Entry, token_id: int) -> Objection:
    return Objection(token_id, str(entry.pk), entry.message)
