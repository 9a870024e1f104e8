"""Checked words that a model which never saw them firmly gives another analysis."""

import math
from collections.abc import Iterator

import numpy as np

from annotator.checks.base import Check, Objection, Scan
from annotator.checks.standing import Standing
from annotator.crossing.results import held_out
from taggers.arrays import unique

# With one checked word in a hundred wrong, over a third of such disputes are right.
FIRM_TAG = 0.9
# Lemmas are mostly disputed for being irregular.
FIRM_LEMMA = 0.97


class Disputed(Check):
    id = "disputed"
    label = "Disputed by cross-validation"
    about = "A model that learned from the other checked sentences is sure of another analysis."

    def objections(self, scan: Scan) -> Iterator[Objection]:
        if (held := held_out(scan.project)) is None:
            return
        now, slots = Standing(scan), scan.slots(held.token_ids)
        rows = np.flatnonzero(slots >= 0)
        column, spelt = scan.at(slots[rows]), scan.copy.lemmas.words
        stored, guessed = now.tags(column), held.tags[rows]
        numbers, places = unique(column("lemma").astype(np.int64))
        lemmas = np.array([spelt[number] for number in numbers.tolist()], object)[places]
        same = stored == guessed
        chances = np.where(same, held.probabilities[rows], held.tag_probabilities[rows])
        other_lemma = (lemmas != "") & (held.lemmas[rows] != "") & (held.lemmas[rows] != lemmas)
        firm = np.where(
            same,
            other_lemma & (chances >= FIRM_LEMMA) & now.lemmas_count,
            (guessed > 0) & (chances >= FIRM_TAG) & held.knows(stored),
        )
        found = np.flatnonzero(firm & now.checked(column) & now.accepted(column))
        for at in found[np.argsort(-chances[found], kind="stable")].tolist():
            tag, own = int(guessed[at]), int(stored[at])
            if tag == own or now.clash(tag, own):
                lemma = held.lemmas[rows[at]] or lemmas[at]
                message = (
                    f"A model that did not see this sentence gives {now.named(tag, lemma, own)}, "
                    f"and is {min(math.floor(100 * chances[at]), 99)}% sure."
                )
                yield Objection(
                    int(held.token_ids[rows[at]]), "model", message, now.offer(tag, lemma)
                )
