"""Training a tagger on some sentences and trying it on others, without calibration or lemmas."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from taggers.analyser import train_analyser
from taggers.arrays import Bools
from taggers.course import Checked
from taggers.lab.corpus import Corpus, sentences_of
from taggers.progress import Progress, ignore
from taggers.recipe import Recipe
from taggers.sentence import Sentence
from taggers.text import Text
from taggers.usage import Usage


class Attempt(NamedTuple):
    """What a tagger made of N words."""

    tags: list[str]
    known: Bools  # [N] whether the form had a checked tag in training
    training_seconds: float
    tagging_seconds: float


def attempt(
    recipe: Recipe,
    corpus: Corpus,
    learn_from: Sequence[Sentence],
    test_on: Sequence[Sentence],
    progress: Progress = ignore,
) -> Attempt:
    """The corpus supplies the word list and the untagged text."""
    started = time.perf_counter()
    learn_from = [s._replace(lemmas=[None] * len(s.forms)) for s in learn_from]
    usage = Usage.learn(learn_from, [s.forms for s in sentences_of(corpus.untagged)], 0)
    checked = Checked.of(learn_from, corpus.word_list)
    analyser = train_analyser(checked, usage, None, 0, progress, recipe=recipe)
    trained = time.perf_counter()
    analyses = analyser.analyse(Text.of(test_on))
    best = analyses.beliefs.tags[analyses.beliefs.bounds[:-1]]
    tags = [analyser.tagset.tags[tag] for tag in best.tolist()]
    known = analyses.forms.frequency[analyses.text.words] > 0
    return Attempt(tags, known, trained - started, time.perf_counter() - trained)
