"""A project's tags as campaigns see them: today's names, main word classes, and typed lists."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from functools import cached_property

import numpy as np

from annotator.campaigns.models import Campaign
from corpora import tagset
from corpora.models import Project, Tag
from taggers import tags
from taggers.arrays import Ints, intern

# So many tags without parts are positional, as in Ncmsn: the first letter is the word class.
POSITIONAL = 80
EVERY = "*"


class Tags:
    def __init__(self, project: Project) -> None:
        self._project = project

    @cached_property
    def today(self) -> Ints:
        """By tag id, the id that it stands for. Zero stays zero."""
        rows = list(self._project.tags.values_list("pk", "successor"))
        today = np.zeros(max((pk for pk, _ in rows), default=0) + 1, np.int64)
        today[[pk for pk, _ in rows]] = [successor or pk for pk, successor in rows]
        return today

    @cached_property
    def rows(self) -> dict[int, Tag]:
        return self._project.tags.filter(successor=None).in_bulk()

    @cached_property
    def assignable(self) -> dict[int, Tag]:
        return {tag.pk: tag for tag in tagset.assignable(self._project)}

    @cached_property
    def _splits(self) -> list[tuple[datetime, int, list[int]]]:
        changes = self._project.tag_changes.filter(withdrawn=False).order_by("pk")
        rows = changes.values_list("created", "questioned")
        return [(when, old, heirs) for when, pairs in rows for old, heirs in pairs if heirs]

    def heirs(self, tag_ids: Iterable[int], since: datetime) -> list[int]:
        """What renames, merges and the splits after that time have made of these tags."""
        found = {int(self.today[pk]) for pk in tag_ids}
        for when, old, heirs in self._splits if found else ():
            if when > since and self.today[old] in found:
                found |= set(self.today[heirs].tolist())
        return sorted(found)

    def allowed(self, campaign: Campaign) -> list[Tag]:
        chosen = self.heirs(campaign.tags.values_list("pk", flat=True), campaign.created)
        in_use = self._project.tags.filter(pk__in=chosen, status__in=tagset.IN_USE)
        return sorted(in_use, key=lambda tag: tag.value)

    def label(self, tag_id: int) -> str:
        return self.rows[tag_id].label if tag_id else "no tag"

    @cached_property
    def _xpos_uses(self) -> Counter[str]:
        return Counter(tags.fields(tag.value)[1] for tag in self.assignable.values())

    def short(self, tag_id: int) -> str:
        """XPOS alone where it has parts and says it all, as N(soort,ev) does."""
        xpos = tags.fields(self.rows[tag_id].value)[1]
        is_enough = self._xpos_uses[xpos] == 1 and len(tags.field_parts(xpos)) > 1
        return xpos if is_enough else self.label(tag_id)

    @cached_property
    def classes(self) -> tuple[list[str], Ints]:
        """The main word classes, and by tag id the number of its class. Class 0 is for no tag."""
        parts = {pk: tags.parts(tag.value) or [""] for pk, tag in self.rows.items()}
        positional = len(parts) > POSITIONAL and all(len(each) == 1 for each in parts.values())
        firsts = (each[0][:1] if positional else each[0] for each in parts.values())
        names, numbers = intern(["", *firsts])
        by_tag = np.zeros(len(self.today), np.int64)
        by_tag[list(parts)] = numbers[1:]
        return names, by_tag

    @property
    def is_rich(self) -> bool:
        """Whether word classes say something else than tags."""
        return len(set(self.classes[1][list(self.assignable)])) < len(self.assignable)

    def of_class(self, number: int) -> tuple[int, ...]:
        return tuple(np.flatnonzero(self.classes[1] == number).tolist())

    def typed(self, line: str) -> list[int]:
        """The tag that is written so, or else, or with a `*`, every tag with all of these parts."""
        in_use = [tag for tag in self.rows.values() if tag.status in tagset.IN_USE]
        terms = tagset.query_parts(line)
        if whole := [tag.pk for tag in in_use if tag.label.split() == line.split()]:
            return whole
        wanted = set(terms) - {EVERY}
        return [tag.pk for tag in in_use if wanted <= set(tags.parts(tag.value))]
