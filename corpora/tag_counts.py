"""How often each tag is used, by the search copy."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from corpora import search
from corpora.decisions import successors_in
from corpora.models import Project

# Examples come from about this many tokens, spread over the text.
SAMPLED_TOKENS = 20_000
EXAMPLES = 12


class Use(NamedTuple):
    """Tokens by `Token.State`."""

    unchecked: int = 0
    gold: int = 0
    decided: int = 0

    @property
    def checked(self) -> int:
        return self.gold + self.decided

    @property
    def total(self) -> int:
        return sum(self)


def uses(project: Project, *, wait: bool = True) -> defaultdict[int, Use]:
    """By tag id. Tokens that a merge has not reached yet count for the tag that they will get.

    A page need not `wait` for the counts of text that was tagged a moment ago.
    """
    copy, states = search.current(project) if wait else search.at_once(project), len(Use._fields)
    parts = [np.bincount(block["tag"] * states + block["state"]) for block in copy.blocks]
    cells = np.zeros((max(map(len, parts), default=0) // states + 1) * states, int)
    for part in parts:
        cells[: len(part)] += part
    table, today = cells.reshape(-1, states), successors_in(project)
    found = defaultdict[int, Use](Use)
    for stored in (np.flatnonzero(table[1:].any(axis=1)) + 1).tolist():
        pk = today.get(stored, stored)
        found[pk] = Use(*(table[stored] + found[pk]).tolist())
    return found


def use_of(project: Project, tag_ids: Collection[int], *, wait: bool = True) -> Use:
    every = uses(project, wait=wait)
    return Use(*map(sum, zip(*(every[pk] for pk in tag_ids), strict=True)))


def examples(project: Project, tag_ids: Collection[int]) -> list[str]:
    """Frequent words that have one of these tags."""
    copy = search.at_once(project)
    slots = np.flatnonzero(copy.where(search.among("tag", list(tag_ids))))
    sample = copy.at("form", slots[:: len(slots) // SAMPLED_TOKENS + 1])
    forms, first, counts = np.unique(sample, return_index=True, return_counts=True)
    return [copy.forms.words[form] for form in forms[np.lexsort([first, -counts])[:EXAMPLES]]]
