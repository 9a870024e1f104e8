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


def _entries(
    keys: Ints,
    listed: Bools,
    pending: Bools,
    by: Mapping[int, list[str]],
    name: Callable[[int], str],
) -> list[Entry]:
    tokens = np.bincount(keys, minlength=len(listed))
    unchecked = np.bincount(keys[pending], minlength=len(listed))
    shown = listed & (unchecked == 0)
    shown[list(by)] = True
    shown &= tokens > 0
    shown[0] = False
    entries = [
        Entry(name(key), int(tokens[key]), int(unchecked[key]), ", ".join(by.get(key, [])))
        for key in np.flatnonzero(shown).tolist()
    ]
    return sorted(entries, key=lambda entry: (-entry.tokens, entry.name))


def record(project: Project, *, gold: bool = True) -> Record:
    """Also what a campaign took on and is unchecked in part. A flagged token is not settled."""
    text, by_tag, by_word = Text(project), defaultdict(list), defaultdict(list)
    forms = text.copy.forms
    for campaign in project.campaigns.filter(query="", is_sample=False).order_by("pk"):
        word, targets, _ = text.selection_of(campaign)
        for tag in () if word else targets:
            by_tag[tag].append(campaign.name)
        for form in () if targets else forms.in_any_case(word)[:1]:
            by_word[int(forms.ranks[form])].append(campaign.name)
    pending = text.unchecked | text.flagged
    # Or it would list every word that occurs only in gold data.
    decided = np.bincount(text.words[text["state"] == Token.State.DECIDED], minlength=len(forms))
    counted = (text["state"] != Token.State.GOLD) | gold
    tags, words, pending = text.tags[counted], text.words[counted], pending[counted]
    every_tag = np.ones(len(text.tagset.today), bool)
    return Record(
        _entries(tags, every_tag, pending, by_tag, text.tagset.label),
        _entries(words, decided > 0, pending, by_word, text.spelling),
    )


def checked_throughout(project: Project, *, gold: bool = True) -> Record:
    parts = record(project, gold=gold)
    return Record(*([entry for entry in part if not entry.unchecked] for part in parts))
