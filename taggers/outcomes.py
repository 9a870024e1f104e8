"""How a model's analyses compare with checked words that it was not trained on."""

from typing import NamedTuple

import numpy as np

from taggers.analyser import Analyser, Analyses
from taggers.arrays import Bools, Floats, Hashes, Ints
from taggers.combination import Poll
from taggers.combining import combined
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


class Trial(NamedTuple):
    """What an analyser's members said of N checked words."""

    analyser: Analyser
    poll: Poll
    due: Hashes  # [N] the key of the right tag, or 0 if the word does not count
    checked: Checked
    places: Ints  # [N] in `checked`

    @classmethod
    def of(
        cls,
        analyser: Analyser,
        checked: Checked,
        sentences: Ints,
        hidden: Bools | bool = True,
        counted: Bools | bool = True,
    ) -> "Trial":
        """On these sentences. The analyser sees the tags that are not `hidden`."""
        text, places = checked.text.part(sentences)
        labels, tagset = checked.labels, checked.tagset
        shown = np.array([*tagset.labels, None], object)[np.where(hidden, UNKNOWN, labels)[places]]
        poll = analyser.poll(text.compact(), shown.tolist())
        # A partial tag would hide errors.
        counts = (counted & (labels != UNKNOWN) & (labels < len(tagset.tags)))[places]
        return cls(analyser, poll, tagset.keys[labels[places]] * counts, checked, places)

    def wrong(self, probabilities: Floats) -> Bools:
        """[N] whether the word counts, and the best tag by `probabilities` [N, C] is wrong."""
        given = self.analyser.tagset.keys[self.poll.tags(probabilities)]
        wrong: Bools = (self.due > 0) & (given != self.due)
        return wrong

    def outcome(self, probabilities: Floats) -> Outcome:
        analyses, checked = self.analyser.conclude(self.poll, probabilities), self.checked
        words, gold_lemmas = analyses.beliefs.words, Pieces(checked.lemmas)
        lemma_ids, lemma_right = checked.lemma_ids[self.places], np.zeros((len(words), 2), bool)
        if lemmas := analyses.lemmas:
            lemma_right = lemmas.hashes == gold_lemmas.whole[lemma_ids[words], None]
            lemma_right &= lemmas.probabilities > 0
        return Outcome(
            analyses,
            has_tag=self.due > 0,
            has_lemma=gold_lemmas.lengths[lemma_ids] > 0,
            tag_right=self.analyser.tagset.keys[analyses.beliefs.tags] == self.due[words],
            lemma_right=lemma_right,
        )


def try_on(
    analyser: Analyser, checked: Checked, sentences: Ints, hidden: Bools, counted: Bools
) -> Outcome:
    """With the analyser's own combiner and pupil."""
    trial = Trial.of(analyser, checked, sentences, hidden, counted)
    return trial.outcome(analyser.advised(trial.poll, combined(trial.poll, analyser.combiner)))
