"""The same word in the same context, analysed differently."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from annotator.checks.base import LongCheck, Objection, Scan
from annotator.checks.standing import Standing
from annotator.crossing.results import HeldOut, held_out
from corpora.search.columns import Block
from taggers.arrays import Bools, Ints, run_bounds

# An unchecked word may have any analysis that people gave there, unless one is so much commoner.
_OUTNUMBERED = 4
_REMEMBERED_VERDICTS = 50_000
# Odd, with its bits well mixed, so that two contexts get one key once in 10¹⁹ pairs.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class _Variant(NamedTuple):
    """One of the analyses that people have given a word in one context."""

    tag: int
    lemma: int  # 0 if lemmas do not count
    checked: int  # tokens
    slot: int  # of the first


class _Case(NamedTuple):
    rank: tuple[bool, float]
    by_tags: bool
    slot: int
    own: int  # Checked tokens that agree with it, itself included.
    other: _Variant


def _keys(*columns: Ints) -> Ints:
    keys = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        keys = (keys ^ keys >> np.uint64(32) ^ column.astype(np.uint64)) * _MIXER
    return keys.view(np.int64)


class _Comparison:
    """Of the words between equal words, or between equal tags."""

    def __init__(self, scan: Scan, now: Standing, held: HeldOut | None, by_tags: bool) -> None:
        self.scan, self.now, self.held, self.by_tags = scan, now, held, by_tags
        parts = [np.empty((4, 0), np.int64)]
        for start, block in scan.copy.each():
            if (checked := now.checked(block)).any():
                parts.append(self._rows(block, checked) + np.array([[0], [0], [0], [start]]))
        rows = np.hstack(parts)
        rows = rows[:, np.lexsort(rows[2::-1])]
        firsts = np.flatnonzero(np.diff(rows[:3], prepend=-1).any(axis=0))
        keys, tags, lemmas, slots = rows[:, firsts]
        # [V, 4] those of context `c`, whose key is `keys[c]`, start at `bounds[c]`.
        self.variants = np.column_stack(
            [tags, lemmas, np.diff(firsts, append=rows.shape[1]), slots]
        )
        self.bounds = run_bounds(keys)
        self.keys = keys[self.bounds[:-1]]

    def _rows(self, block: Block, wanted: Bools) -> Ints:
        """[4, N] the context's key, the tag, the lemma and the slot of the words that compare."""
        forms, tags = block["form"], self.now.tags(block)
        slots = np.flatnonzero(wanted & self.now.accepted(block))
        if self.by_tags:
            tagged = (tags > 0) | (forms == 0)
            slots = slots[tagged[slots - 1] & tagged[slots + 1]]
            around = tags[slots - 1], tags[slots + 1]
        else:
            ranks = self.scan.copy.forms.ranks
            around = ranks[forms[slots - 1]], ranks[forms[slots + 1]]
        lemmas = block["lemma"][slots] * self.now.lemmas_count
        return np.array([_keys(forms[slots], *around), tags[slots], lemmas, slots])

    def _verdict(self, context: int, tag: int, lemma: int) -> tuple[int, _Variant] | None:
        """The checked tokens that agree with an analysis, and a rival that has at least as many."""
        rows = self.variants[self.bounds[context] : self.bounds[context + 1]].tolist()
        decided = list(map(_Variant._make, rows))
        rivals = [
            other
            for other in decided
            if self.now.clash(tag, other.tag) or (lemma and other.lemma and lemma != other.lemma)
        ]
        own = sum(each.checked for each in decided) - sum(rival.checked for rival in rivals)
        other = max(rivals, key=lambda rival: rival.checked, default=None)
        return (own, other) if other and other.checked >= own else None

    def _unusual(self, block: Block) -> Ints:
        """As `_rows`, with contexts by number, of the words that differ from a checked one."""
        rows = self._rows(block, block.words())
        rows = rows[:, np.argsort(rows[0])]  # Sorted keys are found several times as quickly.
        contexts = np.searchsorted(self.keys, rows[0]).clip(max=len(self.keys) - 1)
        known = self.keys[contexts] == rows[0]
        rows[0] = contexts
        rows = rows[:, known]
        first, end = self.bounds[rows[0]], self.bounds[rows[0] + 1]
        differs = (self.variants[first, :2] != rows[1:3].T).any(axis=1)
        unusual: Ints = rows[:, differs | (end - first > 1)]
        return unusual

    def _backed(self, block: Block) -> Bools:
        """If a model that never saw the word gives it the same tag, the other token is odd."""
        backed, slots = np.zeros(block.size, bool), np.flatnonzero(self.now.checked(block))
        if self.held and len(slots):
            rows = self.held.rows(block["id"][slots])
            backed[slots] = (rows >= 0) & (self.held.tags[rows] == self.now.tags(block)[slots])
        return backed

    def cases(self) -> Iterator[list[_Case]]:
        """Block by block."""
        verdict = lru_cache(_REMEMBERED_VERDICTS)(self._verdict)
        for start, block in self.scan.copy.each() if len(self.keys) else ():
            rows, found = self._unusual(block), list[_Case]()
            rows = rows[:, np.lexsort(rows[2::-1])]
            firsts = np.flatnonzero(np.diff(rows[:3], prepend=-1).any(axis=0)).tolist()
            checked, queued, backed = (
                self.now.checked(block),
                self.now.queued(block),
                self._backed(block),
            )
            for first, end, kind in zip(
                firsts, [*firsts[1:], None], rows[:3, firsts].T.tolist(), strict=False
            ):
                if said := verdict(*kind):
                    (own, other), slots = said, rows[3, first:end]
                    excused = backed[slots] & self.now.clash(kind[1], other.tag)
                    odd = np.where(checked[slots], ~excused, other.checked >= _OUTNUMBERED * own)
                    found += (
                        _Case(
                            (bool(queued[at]), (own + 1) / other.checked),
                            self.by_tags,
                            start + at,
                            *said,
                        )
                        for at in slots[odd].tolist()
                    )
            yield found


def _objections(scan: Scan, now: Standing, cases: list[_Case]) -> Iterator[Objection]:
    slots = np.array([(c.slot - 1, c.slot, c.slot + 1, c.other.slot) for c in cases], int)
    column, words, spelt = scan.at(slots.ravel()), scan.copy.forms.words, scan.copy.lemmas.words
    columns = column("id"), column("form"), now.tags(column), column("lemma")
    rows = (each.reshape(-1, 4).tolist() for each in columns)
    for case, ids, forms, tags, lemmas in zip(cases, *rows, strict=True):
        other, lemma = case.other, spelt[lemmas[3] or lemmas[1]]
        if case.by_tags:
            left, right = now.rows.get(tags[0]), now.rows.get(tags[2])
            before = left.label if left else "the start of a sentence"
            where = f"Between {before} and {right.label if right else 'the end of a sentence'}"
        else:
            where = f"In “{' '.join(filter(None, (words[form] for form in forms[:3])))}”"
        message = (
            f"{where}, “{words[forms[1]]}” was checked {_times(other.checked)} "
            f"as {now.named(other.tag, lemma, tags[1])}, and {_times(case.own)} as here."
        )
        yield Objection(ids[1], "context", message, now.offer(other.tag, lemma))


def _times(count: int) -> str:
    return {0: "never", 1: "once", 2: "twice"}.get(count, f"{count:,} times")


class Inconsistent(LongCheck):
    id = "consistency"
    label = "Same context, other analysis"
    about = "People have checked the same word otherwise between the same words or tags."

    def with_pauses(self, scan: Scan) -> Iterator[Objection | None]:
        now, held, first = Standing(scan), held_out(scan.project), dict[int, _Case]()
        cases: list[_Case] = []
        for by_tags in (False, True):
            best: list[_Case] = []
            for found in _Comparison(scan, now, held, by_tags).cases():
                best += found
                if len(best) > 2 * scan.most:
                    best = sorted(best)[: scan.most]
                yield None
            cases += best
        for case in sorted(cases):
            first.setdefault(case.slot, case)
        yield from _objections(scan, now, list(first.values())[: scan.most])
