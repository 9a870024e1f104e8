"""The same word in the same context, analysed differently."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from annotator.checks.base import Check, Objection, Scan
from annotator.checks.standing import Standing
from annotator.crossing.results import held_out
from taggers.arrays import Bools, Ints, run_bounds, unique

# An unchecked word may have any analysis that people gave there, unless one is so much commoner.
_OUTNUMBERED = 4


class _Variant(NamedTuple):
    """One of the analyses that a word has in one context."""

    tag: int
    lemma: int
    checked: int  # How many of its tokens are.
    slots: Ints


class _Case(NamedTuple):
    rank: tuple[bool, float]
    slot: int
    own: int  # Checked tokens that agree with it, itself included.
    other: _Variant
    where: Callable[[int], str]


def _groups(*columns: Ints) -> Ints:
    """A number for each distinct row of the columns."""
    numbers: Ints = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        numbers = unique(numbers * (int(column.max(initial=0)) + 1) + column)[1]
    return numbers


class _Comparison:
    def __init__(self, scan: Scan) -> None:
        self.scan, self.now = scan, Standing(scan)
        self.forms, self.words = scan.column("form"), scan.copy.forms.words
        self.lemmas = scan.column("lemma") * self.now.lemmas_count
        self.evidence = self.now.checked & self.now.accepted
        # If a model that never saw the word gives it the same tag, the other token is the odd one.
        self.backed = np.zeros(len(self.forms), bool)
        if held := held_out(scan.project):
            rows = held.rows(scan.column("id"))
            self.backed = (rows >= 0) & (held.tags[rows] == self.now.tags)

    def _variants(self, around: Ints, usable: Bools) -> Iterator[list[_Variant]]:
        """For each word between equal neighbours that has been checked there and varies."""
        seen = np.zeros(len(self.words), bool)
        seen[self.forms[self.evidence]] = True
        slots = np.flatnonzero(seen[self.forms] & self.now.accepted & usable)
        contexts = _groups(self.forms[slots], around[slots - 1], around[slots + 1])
        kinds = _groups(contexts, self.now.tags[slots], self.lemmas[slots])
        checked, order = np.bincount(kinds, self.evidence[slots]), np.argsort(kinds, kind="stable")
        slots, bounds = slots[order], run_bounds(kinds[order])
        contexts = contexts[order][bounds[:-1]]
        varies = (np.bincount(contexts) > 1) & (np.bincount(contexts, checked) > 0)
        found: dict[int, list[_Variant]] = defaultdict(list)
        for kind in np.flatnonzero(varies[contexts]).tolist():
            own = slots[bounds[kind] : bounds[kind + 1]]
            analysis = int(self.now.tags[own[0]]), int(self.lemmas[own[0]])
            found[contexts[kind]].append(_Variant(*analysis, int(checked[kind]), own))
        return iter(found.values())

    def _differ(self, one: _Variant, other: _Variant) -> bool:
        known = one.lemma and other.lemma
        return self.now.clash(one.tag, other.tag) or bool(known and one.lemma != other.lemma)

    def _odd(self, variant: _Variant, own: int, other: _Variant) -> Ints:
        """The variant's tokens that are out of step with `other`."""
        slots, checked = variant.slots, self.now.checked[variant.slots]
        backed = self.backed[slots] & self.now.clash(variant.tag, other.tag)
        odd: Ints = slots[np.where(checked, ~backed, other.checked >= _OUTNUMBERED * own)]
        return odd

    def _cases(self, around: Ints, usable: Bools, where: Callable[[int], str]) -> Iterator[_Case]:
        for variants in self._variants(around, usable):
            decided = [variant for variant in variants if variant.checked]
            for variant in variants:
                rivals = [other for other in decided if self._differ(variant, other)]
                own = sum(v.checked for v in decided) - sum(rival.checked for rival in rivals)
                other = max(rivals, key=lambda rival: rival.checked, default=None)
                if other and other.checked >= own:
                    for slot in self._odd(variant, own, other).tolist():
                        rank = bool(self.now.queued[slot]), (own + 1) / other.checked
                        yield _Case(rank, slot, own, other, where)

    def _in_words(self, slot: int) -> str:
        words = (self.words[self.forms[at]] for at in (slot - 1, slot, slot + 1))
        return f"In “{' '.join(filter(None, words))}”"

    def _in_tags(self, slot: int) -> str:
        left, right = (self.now.rows.get(self.now.tags[at]) for at in (slot - 1, slot + 1))
        before = left.label if left else "the start of a sentence"
        return f"Between {before} and {right.label if right else 'the end of a sentence'}"

    def cases(self) -> list[_Case]:
        folded = self.scan.copy.forms.ranks[self.forms]
        tagged = (self.now.tags > 0) | (self.forms == 0)
        by_words = self._cases(folded, self.forms > 0, self._in_words)
        by_tags = self._cases(
            self.now.tags, np.roll(tagged, 1) & np.roll(tagged, -1), self._in_tags
        )
        return sorted([*by_words, *by_tags], key=lambda case: case.rank)

    def objection(self, case: _Case) -> Objection:
        slot, other, spelt = case.slot, case.other, self.scan.copy.lemmas.words
        lemmas = self.scan.column("lemma")
        lemma = spelt[lemmas[other.slots[0]] or lemmas[slot]]
        named = self.now.named(other.tag, lemma, int(self.now.tags[slot]))
        message = (
            f"{case.where(slot)}, “{self.words[self.forms[slot]]}” was checked "
            f"{_times(other.checked)} as {named}, and {_times(case.own)} as here."
        )
        token_id = int(self.scan.column("id")[slot])
        return Objection(token_id, "context", message, self.now.offer(other.tag, lemma))


def _times(count: int) -> str:
    return {0: "never", 1: "once", 2: "twice"}.get(count, f"{count:,} times")


class Inconsistent(Check):
    id = "consistency"
    label = "Same context, other analysis"
    about = "People have checked the same word otherwise between the same words or tags."

    def objections(self, scan: Scan) -> Iterator[Objection]:
        comparison, named = _Comparison(scan), set()
        for case in comparison.cases():
            if case.slot not in named:
                named.add(case.slot)
                yield comparison.objection(case)
