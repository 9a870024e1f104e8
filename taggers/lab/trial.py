"""Training a tagger on some sentences and trying it on others, without calibration or lemmas."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from taggers.analyser import Analyser
from taggers.arrays import Bools, Ints
from taggers.course import Checked
from taggers.lab.corpus import Corpus, changed, sentences_of
from taggers.markov.direct import tag_directly
from taggers.progress import Progress, ignore
from taggers.recipe import Recipe
from taggers.school import School
from taggers.self_training import draw
from taggers.sentence import Sentence, length
from taggers.text import Text
from taggers.usage import Usage


class Attempt(NamedTuple):
    """What a tagger made of N words."""

    tags: list[str]
    known: Bools  # [N] whether the form had a checked tag in training
    tagging_seconds: float  # of processor time


def school_for(recipe: Recipe, corpus: Corpus, learn_from: Sequence[Sentence]) -> School:
    """The corpus supplies the word list and the untagged text."""
    learn_from = [s.without_lemmas() for s in learn_from]
    usage = Usage.learn(learn_from, [s.forms for s in sentences_of(corpus.untagged)], 0)
    return School(learn_from, Checked.of(learn_from, corpus.word_list), usage, None, recipe, 0)


def mixed(corpus: Corpus, recipe: Recipe) -> dict[str, list[Sentence]]:
    """By genre, the untagged text that the recipe self-trains on."""
    by_genre: dict[str, list[Sentence]] = {}
    for document in corpus.untagged if recipe.self_training else ():
        by_genre.setdefault(document.genre, []).extend(document.sentences)
    return draw(by_genre, length, recipe)


def _analysed(analyser: Analyser, text: Text) -> tuple[Ints, Bools]:
    analyses = analyser.analyse(text)
    best = analyses.beliefs.tags[analyses.beliefs.bounds[:-1]]
    return best, analyses.forms.frequency[analyses.text.words] > 0


def attempt(
    recipe: Recipe,
    corpus: Corpus,
    learn_from: Sequence[Sentence],
    test_on: Sequence[Sentence],
    progress: Progress = ignore,
) -> Attempt:
    """A combiner and self-training get held-out text from `learn_from`, as in `train`."""
    unchecked = [s for sentences in mixed(corpus, recipe).values() for s in sentences]
    analyser = school_for(recipe, corpus, learn_from).analyser(unchecked, progress)
    started, text = time.thread_time(), Text.of(test_on)
    best, known = tag_directly(analyser, text) or _analysed(analyser, text)
    tags = np.array(analyser.tagset.tags, object)[best].tolist()
    return Attempt(tags, known, time.thread_time() - started)


def attempt_with(
    helpers: Sequence[int],
    recipe: Recipe,
    corpus: Corpus,
    learn_from: Sequence[Sentence],
    test_on: Sequence[Sentence],
    progress: Progress,
) -> Attempt:
    """As if the corpus had only these of its helpers."""

    def told(sentence: Sentence) -> Sentence:
        return sentence._replace(helped=[sentence.helped_by(k) for k in helpers])

    corpus = corpus._replace(untagged=changed(corpus.untagged, told))
    return attempt(recipe, corpus, [*map(told, learn_from)], [*map(told, test_on)], progress)
