"""The uncalibrated model: the members and the lemmatiser, and what they make of a text together."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from taggers.arrays import Bools, Floats, Ints, intern
from taggers.combination import Beliefs, Poll, beliefs_of, mean
from taggers.combining import COMBINERS, Combiner, combined
from taggers.combining.advice import advised
from taggers.course import Checked, describe_in_folds
from taggers.crf.pruning import MOST_CANDIDATES, Pruned, admit, no_options, prune, train_pruner
from taggers.crf.weights import Table
from taggers.encoder import EncoderChoice
from taggers.forms import Forms, describe
from taggers.helping.translator import Translator, translate_in_folds
from taggers.lemmatiser import Lemmas, Lemmatiser, train_lemmatiser
from taggers.lexicon import Lexicon
from taggers.member import Course, Member, Options, Reading
from taggers.model_file import Contents, Stored, damaged, prefixed
from taggers.parallel import side_by_side
from taggers.progress import Progress, within
from taggers.recipe import DEFAULT, Recipe
from taggers.tagset import UNKNOWN, Tagset
from taggers.text import Text
from taggers.usage import Usage
from taggers.word_list import Listed, WordList

_PUPIL = "pupil."


@runtime_checkable
class Chooser(Protocol):
    """A member that picks its own options when it is the only one."""

    def choose(self, reading: Reading, blocked: Bools | None) -> Pruned: ...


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
    translator: Translator | None = None
    combiner: Combiner | None = None  # without one, the members' mean counts
    pupil: "Analyser | None" = None  # trained on this one's own tags, if self-training was kept

    def analyse(
        self, text: Text, known: Sequence[str | None] = (), blocked: Bools | None = None
    ) -> Analyses:
        """`known` has a tag or None for each word, or is empty. `blocked` is [V, T]."""
        poll = self.poll(text, known, blocked)
        return self.conclude(poll, self.advised(poll, combined(poll, self.combiner)))

    def read(self, text: Text) -> Reading:
        """The text as the members get it."""
        return self._read(text, None)[0]

    def _read(self, text: Text, blocked: Bools | None) -> tuple[Reading, Listed | None, Pruned]:
        if self.translator:
            text, rows = text.paired()
            blocked = None if blocked is None else blocked[rows]
        spelling = text.spelling
        listed = self.word_list.find(spelling) if self.word_list else None
        forms = describe(spelling, self.lexicon, self.usage.of(spelling), self.tagset, listed)
        forms = self.translator.add_to(forms, text) if self.translator else forms
        vectors = self.encoder.vectors(text.sentences()) if self.encoder else None
        reading = Reading(text, self.tagset, forms, text.words, no_options(0), vectors)
        if len(self.members) == 1 and isinstance(self.members[0], Chooser):
            pruned = self.members[0].choose(reading, blocked)
        else:
            pruned = prune(self.pruner, forms, generously=bool(self.encoder), blocked=blocked)
        return reading._replace(options=pruned.options), listed, pruned

    def poll(
        self, text: Text, known: Sequence[str | None] = (), blocked: Bools | None = None
    ) -> Poll:
        reading, listed, pruned = self._read(text, blocked)
        options = pruned.options.at(reading.seen_as)
        attested = (np.arange(MOST_CANDIDATES) < pruned.attested[:, None])[reading.seen_as]
        narrowed = self._narrow(options, attested, known)
        members = np.stack([member.believe(reading, narrowed, options) for member in self.members])
        shares = [kind.share for kind in self.recipe.kinds(encoder=bool(self.encoder))]
        average = mean(members, shares, options)
        return Poll(reading, listed, pruned.lost, known, options, attested, members, average)

    def advised(self, poll: Poll, probabilities: Floats) -> Floats:
        """The probabilities [N, C] once the pupil has had its say, if there is one."""
        if self.pupil is None:
            return probabilities
        return advised(poll, probabilities, self.pupil.poll(poll.reading.text, poll.known))

    def conclude(self, poll: Poll, probabilities: Floats) -> Analyses:
        text, beliefs, lemmas = poll.reading.text, beliefs_of(poll, probabilities), None
        if self.lemmatiser:
            words = text.words[beliefs.words]
            lemmas = self.lemmatiser.lemmatise(text.spelling, words, beliefs.tags, poll.listed)
        return Analyses(
            text, poll.reading.forms, poll.pruned, self.lexicon.novelty, beliefs, lemmas
        )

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
        for extra in (self.recipe, self.translator, self.combiner):
            contents |= extra.contents() if extra else {}
        if self.pupil:
            contents |= prefixed(_PUPIL, self.pupil.contents())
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
        kinds, combiner = recipe.kinds(encoder=bool(encoder)), COMBINERS.get(recipe.combination)
        if f"{_PUPIL}{_PUPIL}labels" in stored:
            raise damaged("its pupil has a pupil")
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
            Translator.restore(stored, tagset),
            combiner.restore(stored, len(kinds))
            if combiner and "combiner.key_steps" in stored
            else None,
            cls.restore(stored.under(_PUPIL)) if f"{_PUPIL}labels" in stored else None,
        )


class Revision(NamedTuple):
    """An analyser to start from, and the numbers of the sentences to go through again."""

    old: Analyser
    sentences: Ints


def _course(
    checked: Checked,
    sentences: Ints | None,
    usage: Usage,
    encoder: EncoderChoice | None,
    recipe: Recipe,
    random: np.random.Generator,
) -> Course:
    """Of the sentences to revise, or else of all. The options are still to be filled in."""
    tagset, everything = checked.tagset, np.arange(len(checked.text.bounds) - 1)
    text, places = checked.text.part(everything if sentences is None else sentences)
    labels, all_checked = checked.labels[places], (checked.labels != UNKNOWN).sum()
    forms, seen_as = describe_in_folds(checked, places, usage, random)
    if recipe.serial:
        forms, seen_as = translate_in_folds(checked, places, forms, seen_as, random)
    vectors = encoder.vectors(text.sentences()) if encoder else None
    reading = Reading(text, tagset, forms, seen_as, no_options(0), vectors)
    earlier = 0.0 if sentences is None else float(all_checked / (labels != UNKNOWN).sum())
    return Course(reading, labels, tagset.allowed_by(tagset.labels), earlier, checked.word_list)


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
    """Learn from words with at least one known tag among them.

    A combiner and a pupil take held-out text (see `School`), so only a revision has them.
    """
    random, kinds = np.random.default_rng(seed), recipe.kinds(encoder=bool(encoder))
    old, sentences = revision or (None, None)
    course = _course(checked, sentences, usage, encoder, recipe, random)
    pruner = train_pruner(course, old and old.pruner, random, within(progress, 0.05, 0.15))

    def pruned(course: Course) -> Course:
        options = prune(pruner, course.reading.forms, generously=bool(encoder)).options
        return course._replace(reading=course.reading._replace(options=options))

    whole = course = pruned(course)
    if old and not all(kind.updates for kind in kinds):
        whole = pruned(_course(checked, None, usage, None, recipe, random))
    parts: list[Any] = []
    for number, kind in enumerate(kinds):
        own, start = (course, old.members[number]) if old and kind.updates else (whole, None)
        parts.append(partial(kind.train, own, start, random.spawn(1)[0]))
    parts.append(partial(train_lemmatiser, checked, old and old.lemmatiser))
    *members, lemmatiser = side_by_side(parts, within(progress, 0.15, 1))
    return Analyser(
        checked.tagset,
        checked.lexicon(),
        usage,
        encoder,
        pruner,
        members,
        lemmatiser,
        checked.word_list,
        recipe,
        Translator.learn(checked) if recipe.serial else None,
        old.combiner if old else None,
        old.pupil if old else None,
    )
