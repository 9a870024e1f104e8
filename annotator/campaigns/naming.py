"""A project's tags as campaigns see them: today's names, main word classes, and typed lists."""

import re
from collections import Counter, defaultdict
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

EVERY = "*"


def _kind(value: str) -> str:
    """An XPOS with parts, such as N(soort,ev), says what UPOS does."""
    upos, xpos, _ = tags.fields(value)
    shown = [xpos] if len(tags.field_parts(xpos)) > 1 else [upos, xpos]
    return " ".join(field for field in shown if field not in ("", tags.NOTHING))


def _shortened(value: str, alike: list[list[str]]) -> str:
    """Without what all tags of its kind have, and with `Sing` for `Number=Sing`."""
    upos, _, feats = tags.fields(value)
    own = [f for f in feats.split("|") if any(f not in other[2].split("|") for other in alike)]
    values = [re.sub(r"^\w+=(?!Yes$)", "", f) for f in own if f not in ("", tags.NOTHING)]
    return " ".join([upos] * any(upos != other[0] for other in alike) + [_kind(value), *values])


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
        chosen = self.heirs(campaign.tags.values_list("pk", flat=True), campaign.tags_chosen)
        in_use = self._project.tags.filter(pk__in=chosen, status__in=tagset.IN_USE)
        return sorted(in_use, key=lambda tag: tag.value)

    def label(self, tag_id: int) -> str:
        return self.rows[tag_id].label if tag_id else "no tag"

    @cached_property
    def _in_use(self) -> list[Tag]:
        return [tag for tag in self.rows.values() if tag.status in tagset.IN_USE]

    @cached_property
    def _short(self) -> dict[int, str]:
        alike: defaultdict[str, list[list[str]]] = defaultdict(list)
        for tag in self._in_use:
            alike[_kind(tag.value)].append(tags.fields(tag.value))
        names = {tag.pk: _shortened(tag.value, alike[_kind(tag.value)]) for tag in self._in_use}
        uses = Counter(names.values())
        return {pk: name for pk, name in names.items() if name and uses[name] == 1}

    def short(self, tag_id: int) -> str:
        """Enough to tell it from the project's other tags."""
        return self._short.get(tag_id) or self.label(tag_id)

    @cached_property
    def classes(self) -> tuple[list[str], Ints]:
        """The main word classes, and by tag id the number of its class. Class 0 is for no tag."""
        parts = {pk: tags.parts(tag.value) or [""] for pk, tag in self.rows.items()}
        positional = tags.is_positional([tag.value for tag in self.rows.values()])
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
