"""A project's tags as campaigns see them: today's names, main word classes, and typed lists."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from functools import cached_property

import numpy as np
from django.db.models.functions import Coalesce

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
    def successions(self) -> list[tuple[int, int]]:
        """Each tag's id, and the id that it stands for."""
        return list(self._project.tags.values_list("pk", Coalesce("successor", "pk")))

    @cached_property
    def today(self) -> Ints:
        """By tag id, the id that it stands for. Zero stays zero."""
        rows = np.array([(0, 0), *self.successions])
        today = np.zeros(rows.max() + 1, np.int32)
        today[rows[:, 0]] = rows[:, 1]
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
    def _in_use(self) -> list[Tag]:
        return [tag for tag in self.rows.values() if tag.status in tagset.IN_USE]

    @cached_property
    def _by_xpos(self) -> defaultdict[str, list[set[str]]]:
        found = defaultdict(list)
        for tag in self.assignable.values():
            found[tags.fields(tag.value)[1]].append(set(tags.parts(tag.value)))
        return found

    def short(self, tag_id: int) -> str:
        """An XPOS with parts, such as N(soort,ev), needs only what sets it apart from its like."""
        upos, xpos, feats = tags.fields(self.rows[tag_id].value)
        if len(tags.field_parts(xpos)) < 2:
            return self.label(tag_id)
        own = tags.field_parts(upos), tags.field_parts(feats)
        like = self._by_xpos[xpos]
        before, after = ([p for p in parts if any(p not in each for each in like)] for parts in own)
        return " ".join([*before, xpos, "|".join(after)]).strip()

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
        return tuple(tag.pk for tag in self._in_use if self.classes[1][tag.pk] == number)

    @cached_property
    def _spelt(self) -> list[tuple[int, list[str], set[str]]]:
        return [(tag.pk, tag.label.split(), set(tags.parts(tag.value))) for tag in self._in_use]

    def typed(self, line: str) -> list[int]:
        """The tag that is written so, or else, or with a `*`, every tag with all of these parts."""
        written, wanted = line.split(), set(tagset.query_parts(line)) - {EVERY}
        whole = [pk for pk, label, _ in self._spelt if label == written]
        return whole or [pk for pk, _, parts in self._spelt if wanted <= parts]
