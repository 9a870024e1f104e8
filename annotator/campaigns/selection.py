"""Which tokens a campaign is about, worked out on the search copy."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.urls import reverse

from annotator.campaigns.models import Campaign
from annotator.campaigns.naming import Tags
from annotator.review.outlook import Outlook, outlook
from corpora import search
from corpora.models import Project, Token
from taggers.arrays import Bools, Ints


class Selection(NamedTuple):
    """The tokens that fit every part that is given."""

    word: str = ""  # In any letter case.
    tags: tuple[int, ...] = ()
    query: str = ""

    @property
    def fields(self) -> dict[str, str]:
        """As a form or an address carries it."""
        values = {"word": self.word, "tag": ",".join(map(str, self.tags)), "query": self.query}
        return {name: value for name, value in values.items() if value}


def address(project_id: int, word: str = "", tags: Sequence[int] = (), query: str = "") -> str:
    """The form for a new campaign, filled in."""
    fields = Selection(word, tuple(tags), query).fields
    return reverse("new-campaign", args=[project_id], query=fields)


class Text:
    """A project's tokens as they are now. Arrays have one item a slot of the copy."""

    def __init__(self, project: Project, view: Outlook | None = None, *, wait: bool = True) -> None:
        """What only shows progress does not `wait` for a copy that is behind."""
        self.project, self.tagset = project, Tags(project)
        self.copy = search.current(project) if wait else search.at_once(project)
        self._view = view
        self._columns: dict[str, Ints] = {}

    def __getitem__(self, name: str) -> Ints:
        if name not in self._columns:
            self._columns[name] = self.copy.column(name)
        return self._columns[name]

    @cached_property
    def doubtful(self) -> tuple[str, int]:
        view = self._view or outlook(self.project)
        return view.measure, view.threshold

    @cached_property
    def unchecked(self) -> Bools:
        machine = Token.State.MACHINE.value
        return self.copy.where(lambda block: (block["state"] == machine) & block.words())

    @cached_property
    def checked(self) -> Bools:
        return self.copy.where(lambda block: block["state"] != Token.State.MACHINE.value)

    def at(self, name: str, slots: Ints | Bools) -> Ints:
        return self.copy.at(name, np.flatnonzero(slots) if slots.dtype == bool else slots)  # type: ignore[arg-type]

    def tags(self, slots: Ints | Bools) -> Ints:
        """Under today's names, also where a merge has yet to reach."""
        return self.tagset.today.take(self.at("tag", slots))

    def words(self, slots: Ints | Bools) -> Ints:
        """Forms that differ only in letter case share a number."""
        return self.copy.forms.ranks.take(self.at("form", slots))

    def with_words(self, words: Ints) -> Bools:
        forms = np.flatnonzero(np.isin(self.copy.forms.ranks, words))
        return self.copy.where(search.among("form", forms))

    def with_tags(self, tag_ids: Iterable[int]) -> Bools:
        stored = np.flatnonzero(np.isin(self.tagset.today, list(tag_ids)))
        return self.copy.where(search.among("tag", stored))

    @cached_property
    def tagged(self) -> Bools:
        return self.copy.where(lambda block: block["tag"] > 0)

    @cached_property
    def _ends(self) -> Ints:
        return np.flatnonzero(self.copy.where(lambda block: block["bond"] == 0))

    def sentences(self, slots: Ints) -> Ints:
        return np.searchsorted(self._ends, slots)

    def spelling(self, word: int) -> str:
        forms = self.copy.forms
        first = np.searchsorted(self._ranks_in_order, word)
        written = forms.words[int(forms.order[first])]
        # Turkish İ has no lower case that folds back to the same.
        return written.lower() if written.lower().casefold() == written.casefold() else written

    @cached_property
    def _ranks_in_order(self) -> Ints:
        return self.copy.forms.ranks[self.copy.forms.order]

    def among(self, token_ids: Ints | Sequence[int]) -> Bools:
        return self.copy.where(search.among("id", token_ids))

    @cached_property
    def flagged(self) -> Bools:
        flags = self.project.flags.filter(open=True)
        return self.among(list(flags.values_list("token", flat=True)))

    def slots(self, token_ids: Ints) -> tuple[Ints, Ints]:
        """The slots of those that still exist, in the order of the text, and their places."""
        slots, order = np.flatnonzero(self.among(token_ids)), np.argsort(token_ids)
        return slots, order[np.searchsorted(token_ids, self.at("id", slots), sorter=order)]

    def fitting(self, selection: Selection, among: Bools | None = None) -> Bools:
        """Checked tokens too, unless it is told where to look. Raises `QueryError`."""
        fits = self.copy.where(lambda block: block.words()) if among is None else among.copy()
        if selection.word:
            fits &= self.copy.where(
                search.among("form", self.copy.forms.in_any_case(selection.word))
            )
        if selection.tags:
            fits &= self.with_tags(selection.tags)
        if selection.query:
            hits = search.search(
                self.project, selection.query, doubtful=self.doubtful, copy=self.copy
            )
            hit = np.zeros(len(fits), bool)
            hit[hits.target_slots()] = True
            fits &= hit
        return fits

    def selection_of(self, campaign: Campaign) -> Selection:
        tags = self.tagset.heirs(campaign.targets, campaign.created)
        return Selection(campaign.word, tuple(tags), campaign.query)

    def left_in(self, campaign: Campaign) -> Bools:
        """Raises `QueryError`."""
        if campaign.is_sample:
            return self.unchecked & self.among(sampled_ids(campaign))
        return self.fitting(self.selection_of(campaign), self.unchecked)


def sampled_ids(campaign: Campaign) -> Ints:
    """In the order of the draw."""
    return np.array(campaign.sampled.order_by("pk").values_list("token", flat=True), np.int64)
