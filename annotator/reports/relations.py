"""Word classes that are improbable for their dependency relation, by the project's own trees."""

from collections import Counter
from collections.abc import Generator, Iterator

import numpy as np

from annotator.checks.base import LongCheck, Objection, Scan
from annotator.checks.standing import Standing
from annotator.reports.outlines import SAY_NOTHING, outlining
from corpora import search
from taggers.arrays import Bools, Ints, intern
from taggers.tagset import word_class

# A class and a relation that are each at most this share of the other's words do not go together.
RARE = 0.01
# So much will do if the word has, elsewhere, a class that is `_BETTER` times as common there.
RARE_FOR_THE_WORD = 0.02
_BETTER = 10


def _relations(scan: Scan) -> Generator[None, None, tuple[list[str], Ints]]:
    """The relations' names, and [2, N] the slots of the words that have one, with its number."""
    numbers, parts = {"": 0}, [np.empty((2, 0), np.int64)]
    for read in outlining(scan.project, for_trees=True):
        yield
        if read is None:
            continue
        _, outline = read
        own = [
            0 if n in SAY_NOTHING else numbers.setdefault(n, len(numbers)) for n in outline.names
        ]
        if any(own):
            found = np.array([scan.slots(outline.token_ids), np.array(own)[outline.relations]])
            parts.append(found[:, (found[0] >= 0) & (found[1] > 0)])
    return list(numbers), np.hstack(parts)


class _Table:
    """How often each relation has each word class. Here a slot is a word with a relation."""

    def __init__(self, scan: Scan, slots: Ints, relations: Ints) -> None:
        self.scan, self.now, self.relations = scan, Standing(scan), relations
        tags = map(self.now.rows.get, range(len(self.now.today)))
        self.names, self._class_of = intern(word_class(tag.value) if tag else "" for tag in tags)
        self.column = scan.at(slots)
        self.classes = self._class_of[self.now.tags(self.column)]  # 0 without a tag
        self.slots = np.flatnonzero(self.classes > 0)
        self.counts = np.zeros((relations.max() + 1, len(self.names)), np.int64)
        np.add.at(self.counts, (relations[self.slots], self.classes[self.slots]), 1)
        self.forms = scan.copy.forms.ranks[self.column("form")]

    def share(self, slots: Ints, axis: int) -> np.ndarray:
        """Of each word's pair among the words of its relation (1) or its class (0)."""
        shares: np.ndarray = self.counts / self.counts.sum(axis, keepdims=True).clip(min=1)
        return shares[self.relations[slots], self.classes[slots]]

    def alternatives(self, slots: Ints) -> list[tuple[int, int] | None]:
        """The commonest tag and lemma that each word has elsewhere in a far likelier class."""
        ranks, now, counts = self.scan.copy.forms.ranks, self.now, Counter[tuple[int, ...]]()
        alike = search.among("form", np.flatnonzero(np.isin(ranks, self.forms[slots])))
        stored = self.scan.counted(lambda b: alike(b) & now.accepted(b), "form", "tag", "lemma")
        for (form, tag, lemma), tokens in stored.items():
            counts[int(ranks[form]), int(now.today[tag]), lemma] += tokens
        seen: dict[int, list[tuple[int, ...]]] = {}
        for (form, tag, lemma), _ in counts.most_common():
            seen.setdefault(form, []).append((self._class_of[tag], tag, lemma))

        def best(slot: int) -> tuple[int, int] | None:
            counts = self.counts[self.relations[slot]]
            least, found = _BETTER * counts[self.classes[slot]], seen.get(self.forms[slot], ())
            return next(((tag, lemma) for kind, tag, lemma in found if counts[kind] >= least), None)

        return list(map(best, slots.tolist()))


class Improbable(LongCheck):
    id = "relations"
    label = "Improbable for its relation"
    about = "In uploaded CoNLL-U with trees, hardly any word with this relation is of this class."

    def with_pauses(self, scan: Scan) -> Iterator[Objection | None]:
        names, (places, relations) = yield from _relations(scan)
        if not len(places):
            return
        table = _Table(scan, places, relations)
        slots = table.slots[table.share(table.slots, 1) <= RARE_FOR_THE_WORD]
        shares, alternatives = table.share(slots, 1), table.alternatives(slots)
        rare = (shares <= RARE) & (table.share(slots, 0) <= RARE)
        has_other = np.array(list(map(bool, alternatives)), bool)
        checked = table.now.checked(table.column)[slots]
        odd: Bools = np.where(checked, rare & has_other, rare | has_other)
        order = np.lexsort((shares, ~has_other, checked, table.now.queued(table.column)[slots]))
        for at in order[odd[order]].tolist():
            slot, other = slots[at], alternatives[at]
            counts, own = table.counts[relations[slot]], table.classes[slot]
            message = (
                f"Its relation is {names[relations[slot]]}. Of {counts.sum():,} such words, "
                f"{counts[own]:,} {'is' if counts[own] == 1 else 'are'} {table.names[own]} "
                f"and {counts.max():,} are {table.names[counts.argmax()]}."
            )
            offer = other and table.now.offer(other[0], scan.copy.lemmas.words[other[1]])
            yield Objection(int(table.column("id")[slot]), "relation", message, offer)
