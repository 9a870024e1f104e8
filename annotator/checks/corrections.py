"""The words and tags that people have corrected repeatedly, with their other tokens."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from annotator.checks.base import Column, Scan
from annotator.checks.standing import Standing
from annotator.review.outlook import COUNTED_DOUBT
from corpora.decisions import STANDING
from corpora.models import Token
from corpora.search.columns import Block
from corpora.tally import CERTAIN
from taggers.arrays import Bools, Floats, Ints, intern, ranks_in_runs
from taggers.tags import parts

REPEATED = 2
# A hit must be so many times as likely to be wrong as the average word below the threshold.
WORTH = 5
# Of more unseen tokens of one word and tag than these, an even sample stands for all.
MOST_UNSEEN = 500


class _Decided(NamedTuple):
    """The D tokens that people have decided, as they were shown. They are taken to be right now."""

    slots: Ints  # [D] sorted
    tags: Ints
    doubts: Floats
    corrected: Bools
    wrong_lemmas: dict[int, str]  # By slot, where the tag was right.


def _decided(scan: Scan, now: Standing) -> _Decided:
    first = scan.project.decisions.filter(STANDING, state_before=Token.State.MACHINE)
    rows = list(first.values_list("token", "tag_before", "lemma_before", "doubt"))
    column, spelt = scan.at(slots := scan.slots([row[0] for row in rows])), scan.copy.lemmas.words
    tags = now.today.take([row[1] or 0 for row in rows], mode="clip")
    usable = np.flatnonzero(now.checked(column) & (tags > 0))
    usable = usable[np.unique(slots[usable], return_index=True)[1]]
    corrected, lemmas, wrong_lemmas = tags != now.tags(column), column("lemma").tolist(), {}
    for at in usable[~corrected[usable]].tolist() if now.lemmas_count else ():
        if (lemma := rows[at][2]) and spelt[lemmas[at]] not in ("", lemma):
            corrected[at], wrong_lemmas[int(slots[at])] = True, lemma
    doubts = np.array([row[3] for row in rows]) / CERTAIN
    return _Decided(slots[usable], tags[usable], doubts[usable], corrected[usable], wrong_lemmas)


class Evidence:
    """What was shown of some tokens, and what became of it, in columns.

    They are those of the words and tags that were corrected repeatedly. Here a slot is a row.
    """

    def __init__(self, scan: Scan) -> None:
        self.scan, self.now = scan, (now := Standing(scan))
        self.measure, past = COUNTED_DOUBT[scan.project.counts], _decided(scan, now)
        keys = self._keys(scan.at(past.slots), past.tags)
        repeated, counts = np.unique(keys[past.corrected], return_counts=True)
        self._repeated = np.append(repeated[counts >= REPEATED], np.iinfo(np.int64).max)
        slots, self.weights = self._chosen(past.slots[np.isin(keys, self._repeated)], past.slots)
        self.column = column = scan.at(slots)
        self.checked, self.tags_now = now.checked(column), now.tags(column)
        self.tags, self.doubts = self.tags_now.copy(), column(self.measure) / CERTAIN
        self.decided, self.corrected = np.isin(slots, past.slots), np.zeros(len(slots), bool)
        own = np.searchsorted(past.slots, slots[self.decided])
        self.tags[self.decided], self.doubts[self.decided] = past.tags[own], past.doubts[own]
        self.corrected[self.decided] = past.corrected[own]
        self._slots, self._wrong_lemmas = slots, past.wrong_lemmas
        self.confident = self.decided & (self.doubts <= scan.doubtful[1] / CERTAIN)
        self.unseen, self.beside = ~self.checked, {step: scan.at(slots + step) for step in (-1, 1)}
        firsts = [[*parts(tag.value), ""][0] for tag in now.rows.values()]
        self.classes, numbers = intern(["", *firsts])
        self.class_of = np.zeros(len(now.today), int)
        self.class_of[list(now.rows)] = numbers[1:]

    def _keys(self, column: Column, tags: Ints) -> Ints:
        return self.scan.copy.forms.ranks[column("form")] * len(self.now.today) + tags

    def _each_block(self) -> Iterator[tuple[int, Block, Bools, Ints, Ints]]:
        """With what is unseen in it, and its slots with a repeated key, with that key's number."""
        now, words = self.now, np.zeros(len(self.scan.copy.forms), bool)
        words[self._repeated[:-1] // len(now.today)] = True
        may_be = words[self.scan.copy.forms.ranks]
        for start, block in self.scan.copy.each():
            tags, slots = now.tags(block), np.flatnonzero(may_be[block["form"]])
            keys = self._keys(block, tags)[slots]
            found = self._repeated[numbers := np.searchsorted(self._repeated, keys)] == keys
            unseen = (tags > 0) & ~now.checked(block) & ~now.queued(block)
            yield start, block, unseen, slots[found], numbers[found]

    def _chosen(self, decided: Ints, all_decided: Ints) -> tuple[Ints, Ints]:
        """The slots, in order, and how many tokens each stands for. It also notes averages."""
        sizes, doubt, total = np.zeros(len(self._repeated), int), 0, 0
        for _, block, unseen, slots, numbers in self._each_block():
            sizes += np.bincount(numbers[unseen[slots]], minlength=len(sizes))
            doubt, total = doubt + int(block[self.measure][unseen].sum()), total + int(unseen.sum())
        self.worth = WORTH * doubt / CERTAIN / max(1, total)
        self.share_seen = len(all_decided) / max(1, len(all_decided) + total)
        steps, met = 1 + sizes // (MOST_UNSEEN + 1), np.zeros_like(sizes)
        found = [np.array([decided, np.ones_like(decided)])]
        for start, block, unseen, slots, numbers in self._each_block():
            others = np.setdiff1d(start + slots[self.now.checked(block)[slots]], all_decided, True)
            order = np.argsort(numbers[is_unseen := unseen[slots]], kind="stable")
            slots, numbers = slots[is_unseen][order], numbers[is_unseen][order]
            kept = (met[numbers] + ranks_in_runs(numbers)) % steps[numbers] == 0
            met += np.bincount(numbers, minlength=len(met))
            found.append(np.array([others, np.ones_like(others)]))
            found.append(np.array([start + slots[kept], steps[numbers[kept]]]))
        slots, weights = np.hstack(found)
        return slots[order := np.argsort(slots)], weights[order]

    def form(self, column: Column, slot: int) -> str:
        return self.scan.copy.forms.words[int(column("form")[slot])]

    def cases(self) -> Iterator[tuple[Ints, str]]:
        """The slots of each word and tag that was corrected repeatedly, and the lemma at fault."""
        keys = self._keys(self.column, self.tags)
        order = np.argsort(keys, kind="stable")
        in_order, faults = keys[order], defaultdict(list)
        for slot in np.flatnonzero(self.corrected).tolist():
            faults[int(keys[slot]), self._wrong_lemmas.get(self._slots[slot], "")].append(slot)
        lemmas, spelt = self.column("lemma"), self.scan.copy.lemmas
        for (key, lemma), corrected in faults.items():
            if len(corrected) >= REPEATED:
                slots = order[slice(*np.searchsorted(in_order, [key, key + 1]))]
                others = slots[~self.corrected[slots]]
                if lemma:
                    same = [n for n in spelt.in_any_case(lemma) if spelt.words[n] == lemma]
                    others = others[np.isin(lemmas[others], same)]
                if self.unseen[others].any():
                    yield np.append(corrected, others), lemma
