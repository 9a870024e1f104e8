"""Matching analyses against a project's blacklist."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, zip_longest

import numpy as np
from django.db.models import QuerySet

from annotator.checks.base import LongCheck, Objection, Scan
from annotator.checks.models import Entry
from corpora import ledger
from corpora.database import update_rows
from corpora.models import Project, Tag, Token
from corpora.search import QueryError, tag_problem
from corpora.tagset import query_parts
from corpora.tally import CERTAIN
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


def objection(entry: Entry, token_id: int) -> Objection:
    return Objection(token_id, str(entry.pk), entry.message)


def tag_problems(project: Project, entries: Sequence[Entry]) -> list[str]:
    """For each entry with a valid query: that it names a tag which is not there, or nothing."""
    fitting = tags_with(project.tags.filter(successor=None), {e.tag for e in entries if e.tag})
    return [
        f"No tag of this project has all the parts of {entry.tag}. Letter case counts."
        if entry.tag and not (query_parts(entry.tag) and fitting[entry.tag])
        else tag_problem(project.pk, entry.pattern)
        for entry in entries
    ]


def _first_hits(scan: Scan, entry: Entry) -> Ints:
    """Checked tokens, which no other queue will show, and then the most doubtful."""
    most, best = scan.most, np.empty((2, 0), np.int64)  # Ranks and ids.
    for block, slots in scan.search(entry.query).targets_by_block():
        unchecked = block["state"][slots] == Token.State.MACHINE.value
        ranks = unchecked * (CERTAIN + 1 - block["doubt"][slots].astype(np.int64))
        best = np.hstack([best, [ranks, block["id"][slots]]])
        if best.shape[1] > 2 * most:
            best = best[:, np.lexsort(best[::-1])[:most]]
    ids: Ints = best[1, np.lexsort(best[::-1])[:most]]
    return ids


class Blacklisted(LongCheck):
    id, label, page = "blacklist", "Blacklist", "blacklist"
    about = "Words, tags and patterns that are never right, or that the tagger often gets wrong."

    def with_pauses(self, scan: Scan) -> Iterator[Objection | None]:
        """The entries take turns, so that a broad one leaves room for the others."""
        project, hits, problems = scan.project, {}, {}
        entries = list(project.blacklist.order_by("pk"))
        for entry in entries:
            try:
                hits[entry] = _first_hits(scan, entry)
            except QueryError as error:
                problems[entry] = str(error)
            yield None
        problems |= zip(hits, tag_problems(project, list(hits)), strict=True)
        if news := [(problems[e], e.pk) for e in entries if problems[e] != e.problem]:
            with ledger.writing(project.pk):
                update_rows(Entry, ["problem"], news)
        turns = [map(partial(objection, entry), map(int, ids)) for entry, ids in hits.items()]
        yield from filter(None, chain.from_iterable(zip_longest(*turns)))
