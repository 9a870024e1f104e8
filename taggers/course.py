"""Preparing checked text so that the members meet it as they will meet new text."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from taggers.arrays import Bools, Hashes, Ints, distinct, expand, intern, ranks_in_runs
from taggers.forms import Forms, describe
from taggers.hashing import Pieces, combine, short_keys
from taggers.lexicon import Lexicon, Sightings
from taggers.sentence import Sentence
from taggers.tagset import UNKNOWN, Tagset, is_known
from taggers.text import Text
from taggers.usage import Usage
from taggers.word_list import WordList

# Each stretch of the text is seen through a lexicon of the others, so that training meets
# unknown words, and known words with new tags, about as often as tagging will.
_LEXICON_FOLDS = 5
# A form seen n times is also hidden from a fold's lexicon with the chance x / (x + n), for this x.
# Without it, a corpus that repeats itself would teach nothing about unknown words.
_HIDING = 0.6
# The same for what untagged text and a word list show of a form: later text has forms they lack.
_USAGE_HIDING = 0.25
# All words of a stretch are scored before any is learned from, so a very long one would overshoot.
_LONGEST_STRETCH = 100


class Checked(NamedTuple):
    """N words, and what is known of them."""

    text: Text
    tagset: Tagset
    labels: Ints  # [N] or UNKNOWN
    lemmas: list[str]
    lemma_ids: Ints  # [N] into `lemmas`, where an empty one is unknown
    decided: Bools  # [N] whether the word is in a partly checked sentence, as review leaves them
    word_list: WordList | None

    @classmethod
    def of(cls, sentences: Sequence[Sentence], word_list: WordList | None = None) -> "Checked":
        text = Text.of(sentences)
        tags, tag_ids = intern(chain.from_iterable(s.tags for s in sentences))
        tags = [tag if is_known(tag) else None for tag in tags]
        tagset = Tagset([*filter(None, tags), *(word_list.tags if word_list else ())])
        labels, numbers = tagset.numbers(tags)[tag_ids], text.sentence_numbers()
        lemmas, lemma_ids = intern(chain.from_iterable(s.lemmas for s in sentences))
        decided = np.bincount(numbers, labels == UNKNOWN)[numbers] > 0
        spelt = [lemma or "" for lemma in lemmas]
        return cls(text, tagset, labels, spelt, lemma_ids, decided, word_list)

    def lexicon(self, shown: Bools | bool = True) -> Lexicon:
        """Of the checked words among those that are `shown` [N]."""
        used = (self.labels != UNKNOWN) & shown
        seen = Sightings.of(self.text.words[used], self.labels[used], self.decided[used])
        return Lexicon(self.text.spelling, seen, self.tagset)

    def fingerprints(self) -> Hashes:
        """[N] of each word's sentence, place, label and lemma."""
        text, numbers = self.text, self.text.sentence_numbers()
        places, sentences = ranks_in_runs(numbers), np.zeros(len(text.bounds), np.uint64)
        np.add.at(sentences, numbers, combine(0, text.spelling.exact[text.words], places))
        lemmas, labels = Pieces(self.lemmas).whole[self.lemma_ids], self.tagset.keys[self.labels]
        return short_keys(combine(1, sentences[numbers], places, labels, lemmas))


def describe_in_folds(
    checked: Checked, places: Ints, usage: Usage, random: np.random.Generator
) -> tuple[Forms, Ints]:
    """The forms of the words at `places` as the other folds know them, and each one's row."""
    text, known = checked.text, checked.labels != UNKNOWN
    whole = known & ~checked.decided
    folds = np.maximum(np.cumsum(whole) - 1, 0) * _LEXICON_FOLDS // max(whole.sum(), 1)
    # The text under review is the very text to be tagged, so its sentences do see each other.
    folds = np.where(checked.decided, text.sentence_numbers() % _LEXICON_FOLDS, folds)
    frequency = np.bincount(text.words, known)
    groups: list[Forms] = []
    seen_as = np.empty(len(places), np.int64)
    for fold in distinct(folds[places]):
        shown = random.random(len(frequency)) * (_HIDING + frequency) >= _HIDING
        lexicon = checked.lexicon((folds != fold) & (shown[text.words] | checked.decided))
        inside = folds[places] == fold
        used, rows = np.unique(text.words[places[inside]], return_inverse=True)
        seen_as[inside] = rows + sum(len(group.features) for group in groups)
        spelling = text.spelling.of(used)
        seen = random.random(len(used)) * (_USAGE_HIDING + frequency[used]) >= _USAGE_HIDING
        seen |= frequency[used] == 0
        listed = checked.word_list.find(spelling, seen) if checked.word_list else None
        habits = usage.of(spelling) * seen[:, None]
        groups.append(describe(spelling, lexicon, habits, checked.tagset, listed))
    return Forms.joined(groups), seen_as


def stretches(text: Text, labels: Ints, reach: int) -> tuple[Ints, Ints]:
    """The places [P] of the words within reach of a checked one, and the bounds of their runs."""
    sentences, checked = text.sentence_numbers(), np.flatnonzero(labels != UNKNOWN)
    starts = np.maximum(checked - reach, text.bounds[sentences[checked]])
    ends = np.minimum(checked + reach + 1, text.bounds[sentences[checked] + 1])
    starts[1:] = np.maximum(starts[1:], ends[:-1])
    places = expand(starts, ends)[1]
    runs = places - np.arange(len(places)) + sentences[places]
    return places, np.append(np.flatnonzero(ranks_in_runs(runs) % _LONGEST_STRETCH == 0), len(runs))
