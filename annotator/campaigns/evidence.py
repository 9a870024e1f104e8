"""Running text for which both the machine's tag and the right one are known.

The review queue's decisions will not do: they are the hard cases, picked by the tagger's doubt.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Literal

import numpy as np

from annotator.campaigns.sampling import USUAL_WORDS
from annotator.campaigns.selection import Text
from annotator.crossing.results import held_out
from corpora.models import Token
from corpora.tagset import IN_USE
from corpora.tally import CERTAIN
from taggers.arrays import Bools, Floats, Ints
from taggers.confusion import Score, by_label, listed, worst_first
from taggers.tags import extends

# An unfinished sample is used from here on.
ENOUGH_WORDS = 1000


@dataclass(frozen=True)
class Evidence:
    """Arrays have one item a token. Words are numbered as in `Text.words`."""

    source: Literal["sample", "crossing", "none"]
    words: Ints
    said: Ints
    right: Ints
    doubts: Floats

    @property
    def wrong(self) -> Bools:
        wrong: Bools = self.said != self.right
        return wrong

    @property
    def errors(self) -> int:
        return int(self.wrong.sum())

    @property
    def accuracy(self) -> float | None:
        return 1 - self.errors / len(self.said) if len(self.said) else None


def _from_samples(text: Text) -> tuple[Ints, Ints, Floats]:
    """Slots, tags and doubts. Older samples count only while newer ones are short of words."""
    found = np.empty((0, 3), np.int64)
    pending = text.unchecked | text.flagged
    for campaign in text.project.campaigns.filter(is_sample=True).order_by("-pk"):
        drawn = list(campaign.sampled.values_list("token", "tag", "tag_doubt"))
        rows = np.array(drawn, np.int64).reshape(-1, 3)
        # Whether a tag that has been split since was right, nobody can say.
        for tag_id in np.unique(rows[:, 1]).tolist():
            if len(text.tagset.heirs([tag_id], campaign.created)) > 1:
                rows[rows[:, 1] == tag_id, 1] = 0
        slots, places = text.slots(rows[:, 0])
        # The checked words of an unfinished sentence may be those that the review queue picked.
        whole = ~np.isin(text.sentences(slots), text.sentences(slots[pending[slots]]))
        if whole.all() or whole.sum() >= ENOUGH_WORDS:
            found = np.vstack([found, np.column_stack([slots, rows[places, 1:]])[whole]])
        if len(found) >= USUAL_WORDS:
            break
    return found[:, 0], text.tagset.today[found[:, 1]], found[:, 2] / CERTAIN


def _from_crossing(text: Text) -> tuple[Ints, Ints, Floats]:
    if (crossed := held_out(text.project)) is None:
        return np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0)
    slots, rows = text.slots(crossed.token_ids)
    usable = crossed.whole[rows] & text.checked[slots]
    # Short sentences that the review queue has happened to finish are hard ones.
    if (gold := usable & (text.at("state", slots) == Token.State.GOLD)).any():
        usable = gold
    return slots[usable], crossed.tags[rows[usable]], 1 - crossed.tag_probabilities[rows[usable]]


def _evidence(
    source: Literal["sample", "crossing"], text: Text, slots: Ints, said: Ints, doubts: Floats
) -> Evidence:
    right, tags = text.tags(slots), text.tagset.rows
    known = (right > 0) & np.isin(said, [pk for pk, tag in tags.items() if tag.status in IN_USE])
    slots, said, right, doubts = slots[known], said[known], right[known], doubts[known]
    for place in np.flatnonzero(said != right).tolist():
        one, other = tags[said[place]].value, tags[right[place]].value
        if extends(one, other) or extends(other, one):  # One fills fewer columns.
            right[place] = said[place]
    return Evidence(source if len(slots) else "none", text.words(slots), said, right, doubts)


def gather(text: Text) -> Evidence:
    sample = _evidence("sample", text, *_from_samples(text))
    return sample if len(sample.said) else _evidence("crossing", text, *_from_crossing(text))


def by_word(evidence: Evidence, text: Text) -> list[Score]:
    """The words with errors. Over all its tags, a word's precision and recall are one figure."""
    given, wrong, short = np.bincount(evidence.words), evidence.wrong, text.tagset.short
    confused: defaultdict[int, Counter[str]] = defaultdict(Counter)
    total = evidence.errors
    rows = np.column_stack([evidence.words, evidence.said, evidence.right])
    for word, said, right in rows[wrong].tolist():
        confused[word][f"{short(said)} → {short(right)}"] += 1

    def score(word: int) -> Score:
        tokens, errors = int(given[word]), confused[word].total()
        shares = 1 - errors / tokens, 1 - errors / tokens, errors / total
        return Score(word, text.spelling(word), tokens, errors, *shares, listed(confused[word]))

    return worst_first([score(word) for word in confused])


def by_word_and_tag(evidence: Evidence, text: Text) -> list[Score]:
    """For the words with errors."""
    own, width = np.isin(evidence.words, evidence.words[evidence.wrong]), len(text.tagset.today)
    said, right = ((evidence.words * width + tags)[own] for tags in (evidence.said, evidence.right))

    def tag(key: int) -> str:
        return text.tagset.short(key % width)

    return by_label(said, right, lambda key: f"{text.spelling(key // width)} · {tag(key)}", tag)
