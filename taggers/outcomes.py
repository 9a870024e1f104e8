"""How a model's analyses compare with checked words that it was not trained on."""

from typing import NamedTuple

import numpy as np

from taggers.analyser import Analyser, Analyses
from taggers.arrays import Bools, Ints
from taggers.course import Checked
from taggers.hashing import Pieces
from taggers.tagset import UNKNOWN


class Outcome(NamedTuple):
    """For R rows of beliefs about N words."""

    analyses: Analyses
    has_tag: Bools  # [N] whether the word counts at all
    has_lemma: Bools  # [N]
    tag_right: Bools  # [R]
    lemma_right: Bools  # [R, 2]


def try_on(
    analyser: Analyser, checked: Checked, sentences: Ints, hidden: Bools, counted: Bools
) -> Outcome:
    """Analyse these sentences. The analyser sees the tags that are not `hidden` [N]."""
    text, places = checked.text.part(sentences)
    labels, tagset = checked.labels[places], checked.tagset
    shown = np.array([*tagset.labels, None], object)[np.where(hidden[places], UNKNOWN, labels)]
    analyses = analyser.analyse(text.compact(), shown.tolist())
    words, gold_lemmas = analyses.beliefs.words, Pieces(checked.lemmas)
    lemma_ids, lemma_right = checked.lemma_ids[places], np.zeros((len(words), 2), bool)
    if lemmas := analyses.lemmas:
        lemma_right = lemmas.hashes == gold_lemmas.whole[lemma_ids[words], None]
        lemma_right &= lemmas.probabilities > 0
    return Outcome(
        analyses,
        # A partial tag would hide errors.
        has_tag=counted[places] & (labels != UNKNOWN) & (labels < len(tagset.tags)),
        has_lemma=gold_lemmas.lengths[lemma_ids] > 0,
        tag_right=analyser.tagset.keys[analyses.beliefs.tags] == tagset.keys[labels[words]],
        lemma_right=lemma_right,
    )
