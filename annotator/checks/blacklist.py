"""Matching analyses against a project's blacklist."""

from collections import defaultdict

from django.db.models import QuerySet

from annotator.checks.models import Entry
from corpora.models import Project, Tag, Token
from corpora.tagset import query_parts
from taggers import tags

Hit = tuple[int, int]  # Token id, entry id.


def tags_with(among: QuerySet[Tag], patterns: set[str]) -> dict[str, set[int]]:
    """For each pattern, the ids of the tags that have all its parts."""
    tagset = among.values_list("id", "value") if patterns else ()
    parts = {tag_id: set(tags.parts(value)) for tag_id, value in tagset}
    wanted = {pattern: set(query_parts(pattern)) for pattern in patterns}
    return {p: {tag_id for tag_id in parts if wanted[p] <= parts[tag_id]} for p in patterns}


class Blacklist:
    """Words match in any letter case; tag parts and lemmas match exactly."""

    def __init__(self, project: Project, among: QuerySet[Tag] | None = None) -> None:
        """`among` spares splitting the whole tagset where only some tags will be asked about."""
        self.entries = list(project.blacklist.order_by("pk"))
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

    def hits_in(self, tokens: QuerySet[Token]) -> set[Hit]:
        return {
            (token_id, entry.pk)
            for token_id, form, tag_id, lemma in tokens.values_list("id", "form", "tag_id", "lemma")
            for entry in self.hits(form, tag_id, lemma)
        }
