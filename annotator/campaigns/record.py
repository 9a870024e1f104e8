"""Which tags and words have been checked throughout, as of now."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from annotator.campaigns.selection import Text
from corpora.models import Project, Token
from taggers.arrays import Bools, Ints


class Entry(NamedTuple):
    name: str
    tokens: int
    unchecked: int
    campaigns: str  # Those that took on all its tokens.


class Record(NamedTuple):
    tags: list[Entry]
    words: list[Entry]


def _counts(text: Text, column: str, keys: Ints, *parts: Bools) -> tuple[Ints, Ints]:
    """By key: all slots but those of the first part, and all but those of the second.

    `keys` are by stored number. The parts are the smaller ones in a corpus that is being checked.
    """
    every = np.zeros(len(keys), int)
    for block in text.copy.blocks:
        np.add.at(every, block[column], 1)
    rests = (every - np.bincount(text.at(column, part), minlength=len(keys)) for part in parts)
    first, second = (np.bincount(keys, rest, len(keys)).astype(int) for rest in rests)
    return first, second


def _entries(
    counts: tuple[Ints, Ints],
    listed: Bools,
    by: Mapping[int, list[str]],
    name: Callable[[int], str],
) -> list[Entry]:
    tokens, unchecked = counts
    shown = listed & (unchecked == 0)
    shown[list(by)] = True
    shown &= tokens > 0
    shown[0] = False
    entries = [
        Entry(name(key), int(tokens[key]), int(unchecked[key]), ", ".join(by.get(key, [])))
        for key in np.flatnonzero(shown).tolist()
    ]
    return sorted(entries, key=lambda entry: (-entry.tokens, entry.name))


def record_of(text: Text, *, gold: bool = True) -> Record:
    """Also what a campaign took on and is unchecked in part. A flagged token is not settled."""
    project, by_tag, by_word = text.project, defaultdict(list), defaultdict(list)
    forms = text.copy.forms
    for campaign in project.campaigns.filter(query="", is_sample=False).order_by("pk"):
        word, targets, _ = text.selection_of(campaign)
        for tag in () if word else targets:
            by_tag[tag].append(campaign.name)
        for form in () if targets else forms.in_any_case(word)[:1]:
            by_word[int(forms.ranks[form])].append(campaign.name)
    left_out = (text["state"] == Token.State.GOLD.value) & (not gold)
    parts = left_out, left_out | (text.checked & ~text.flagged)
    # Or it would list every word that occurs only in gold data.
    decided = np.zeros(len(forms), bool)
    decided[text.words(text["state"] == Token.State.DECIDED.value)] = True
    today = text.tagset.today
    every_tag = np.ones(len(today), bool)
    return Record(
        _entries(_counts(text, "tag", today, *parts), every_tag, by_tag, text.tagset.label),
        _entries(_counts(text, "form", forms.ranks, *parts), decided, by_word, text.spelling),
    )


def checked_throughout(project: Project, *, gold: bool = True) -> Record:
    parts = record_of(Text(project), gold=gold)
    return Record(*([entry for entry in part if not entry.unchecked] for part in parts))
