"""The uncalibrated model: the members and the lemmatiser, and what they make of a text together."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from taggers.arrays import Bools, Floats, Ints, intern
from taggers.combination import Beliefs, combine_members
from taggers.course import Checked, describe_in_folds
from taggers.crf.pruning import MOST_CANDIDATES, admit, prune, train_pruner
from taggers.crf.weights import Table
from taggers.encoder import EncoderChoice
from taggers.forms import Forms, describe
from taggers.lemmatiser import Lemmas, Lemmatiser, train_lemmatiser
from taggers.lexicon import Lexicon
from taggers.member import Course, Member, Options, Reading
from taggers.model_file import Contents, Stored, damaged
from taggers.parallel import side_by_side
from taggers.progress import Progress, within
from taggers.recipe import DEFAULT, Recipe
from taggers.tagset import UNKNOWN, Tagset
from taggers.text import Text
from taggers.usage import Usage
from taggers.word_list import WordList


class Analyses(NamedTuple):
    """What a model makes of N words with V distinct forms, before calibration."""

    text: Text
    forms: Forms
    pruned: Floats  # [V] the probability, out of context, of the tags that were not considered
    novelty: float  # the share of words that can be expected to have a tag unseen in training
    beliefs: Beliefs
    lemmas: Lemmas | None  # for each row of the beliefs


class Analyser(NamedTuple):
    tagset: Tagset
    lexicon: Lexicon
    usage: Usage
    encoder: EncoderChoice | None
    pruner: Table
    members: list[Member]
    lemmatiser: Lemmatiser | None
    word_list: WordList | None
    recipe: Recipe

    def analyse(
        self, text: Text, known: Sequence[str | None] = (), blocked: Bools | None = None
    ) -> Analyses:
        """`known` has a tag or None for each word, or is empty. `blocked` is [V, T]."""
        spelling, each = text.spelling, text.words
        listed = self.word_list.find(spelling) if self.word_list else None
        forms = describe(spelling, self.lexicon, self.usage.of(spelling), self.tagset, listed)
        pruned = prune(self.pruner, forms, generously=bool(self.encoder), blocked=blocked)
        vectors = self.encoder.vectors(text.sentences()) if self.encoder else None
        reading = Reading(text, self.tagset, forms, each, pruned.options, vectors)
        options = pruned.options.at(each)
        attested = (np.arange(MOST_CANDIDATES) < pruned.attested[:, None])[each]
        narrowed = self._narrow(options, attested, known)
        members = np.stack([member.believe(reading, narrowed, options) for member in self.members])
        kinds = self.recipe.kinds(encoder=bool(self.encoder))
        shares = np.array([kind.share for kind in kinds], np.float32)
        beliefs = combine_members(members, shares / shares.sum(), options, attested)
        lemmas = None
        if self.lemmatiser:
            lemmas = self.lemmatiser.lemmatise(spelling, each[beliefs.words], beliefs.tags, listed)
        return Analyses(text, forms, pruned.lost, self.lexicon.novelty, beliefs, lemmas)

    def _narrow(self, options: Options, attested: Bools, known: Sequence[str | None]) -> Ints:
        """Keep only the candidates that agree with what is known. Gives the places changed."""
        distinct, labels = intern(known)
        allowed = self.tagset.allowed_by(distinct)
        places = np.flatnonzero(allowed.sum(axis=1)[labels])
        narrowed = options.at(places)
        fits = admit(narrowed, labels[places], allowed)
        order = np.argsort(~fits, axis=1, kind="stable")
        options.candidates[places] = np.take_along_axis(narrowed.candidates, order, axis=1)
        options.counts[places] = fits.sum(axis=1)
        attested[places] = np.take_along_axis(attested[places], order, axis=1)
        return places

    def contents(self) -> Contents:
        contents: Contents = {"labels": self.tagset.labels, **self.pruner.contents("pruner")}
        for part in (self.lexicon, self.usage, self.encoder, self.lemmatiser, self.word_list):
            contents |= part.contents() if part else {}
        contents |= self.recipe.contents()
        kinds = self.recipe.kinds(encoder=bool(self.encoder))
        for kind, member in zip(kinds, self.members, strict=True):
            contents |= member.contents(kind.name)
        return contents

    @classmethod
    def restore(cls, stored: Stored) -> "Analyser":
        labels = stored.strings("labels")
        tagset, encoder = Tagset(labels), EncoderChoice.restore(stored)
        if not labels or tagset.labels != labels:
            raise damaged("its tags are missing or out of order")
        word_list, recipe = WordList.restore(stored), Recipe.restore(stored)
        kinds = recipe.kinds(encoder=bool(encoder))
        return cls(
            tagset,
            Lexicon.restore(stored, tagset),
            Usage.restore(stored),
            encoder,
            Table.restore(stored, "pruner", tagset),
            [kind.restore(stored, kind.name, tagset) for kind in kinds],
            Lemmatiser.restore(stored, tagset, with_list=bool(word_list)),
            word_list,
            recipe,
        )


class Revision(NamedTuple):
    """An analyser to start from, and the numbers of the sentences to go through again."""

    old: Analyser
    sentences: Ints


def train_analyser(
    checked: Checked,
    usage: Usage,
    encoder: EncoderChoice | None,
    seed: int,
    progress: Progress,
    revision: Revision | None = None,
    *,
    recipe: Recipe = DEFAULT,
) -> Analyser:
    """Learn from words with at least one known tag among them."""
    random, tagset = np.random.default_rng(seed), checked.tagset
    old, sentences = revision or (None, np.arange(len(checked.text.bounds) - 1))
    text, places = checked.text.part(sentences)
    labels, all_checked = checked.labels[places], (checked.labels != UNKNOWN).sum()
    forms, seen_as = describe_in_folds(checked, places, usage, random)
    vectors = encoder.vectors(text.sentences()) if encoder else None
    reading = Reading(text, tagset, forms, seen_as, Options(seen_as[:0], seen_as[:0]), vectors)
    earlier = float(all_checked / (labels != UNKNOWN).sum()) if old else 0.0
    course = Course(reading, labels, tagset.allowed_by(tagset.labels), earlier)
    pruner = train_pruner(course, old and old.pruner, random, within(progress, 0.05, 0.15))
    options = prune(pruner, forms, generously=bool(encoder)).options
    course = course._replace(reading=reading._replace(options=options))
    parts: list[Any] = [
        partial(kind.train, course, old and old.members[number], random.spawn(1)[0])
        for number, kind in enumerate(recipe.kinds(encoder=bool(encoder)))
    ]
    parts.append(partial(train_lemmatiser, checked, old and old.lemmatiser))
    *members, lemmatiser = side_by_side(parts, within(progress, 0.15, 1))
    lexicon, word_list = checked.lexicon(), checked.word_list
    return Analyser(tagset, lexicon, usage, encoder, pruner, members, lemmatiser, word_list, recipe)
