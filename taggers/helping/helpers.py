"""Giving sentences their helper taggers' tags."""

from collections.abc import Mapping, Sequence

import numpy as np

from taggers.arrays import Bools
from taggers.course import Checked
from taggers.hashing import Index
from taggers.helping.output import Output
from taggers.model import DEEPEST_HELPER, Helper, Model, ModelError, batched
from taggers.progress import Progress, ignore
from taggers.sentence import Sentence, lengths_of, per_sentence

# A model that learned this share of a sentence's words is taken to have learned them all: it is
# known by the words that it gives back right.
_LEARNED_SHARE = 0.4


def as_helper(model: Model) -> Model:
    """The part of a model that tags any text on its own."""
    model = model.unaided or model
    if model.depth() >= DEEPEST_HELPER:
        raise ModelError("That model has a helper model that has one itself, so it cannot help.")
    return model


def with_tags(
    helpers: Sequence[Helper], sentences: Sequence[Sentence], progress: Progress = ignore
) -> list[Sentence]:
    """For training and testing: a helper model says nothing of words that it was trained on.

    It would look perfect there, and be trusted too far on new text.
    """
    if not helpers:
        return list(sentences)
    helped: list[Sentence] = []
    for batch in batched(sentences):
        progress(len(helped) / max(len(sentences), 1))
        rows = zip(*(_tags(helper.source, batch) for helper in helpers), strict=True)
        helped += [s._replace(helped=tags) for s, tags in zip(batch, rows, strict=True)]
    return helped


def for_tagging(
    model: Model, outputs: Mapping[str, Output], sentences: Sequence[Sentence]
) -> list[Sentence]:
    """With the outside tags that the model reads, from the `outputs` that are there by its keys."""
    outside = [x._replace(source=outputs.get(x.key)) for x in model.helpers if x.is_outside]
    return with_tags(outside, sentences)


def covered(sentences: Sequence[Sentence], helper: int, *, checked: bool = False) -> int:
    """The words, or the `checked` ones, that have a tag of this helper."""
    pairs = (pair for s in sentences for pair in zip(s.helped_by(helper), s.tags, strict=True))
    return sum(bool(said and (tag or not checked)) for said, tag in pairs)


def _tags(source: Model | Output | None, sentences: list[Sentence]) -> list[list[str]]:
    if source is None:
        return [[""] * len(sentence.forms) for sentence in sentences]
    if isinstance(source, Output):
        return source.tags_for([sentence.forms for sentence in sentences])
    tags, learned = _ask(source, sentences)
    return per_sentence(np.where(learned, "", np.array(tags, object)).tolist(), sentences)


def _ask(model: Model, sentences: list[Sentence]) -> tuple[list[str], Bools]:
    """Each word's tag, and [N] whether the model or one of its helpers was trained on that word."""
    plain = [Sentence.untagged(sentence.forms) for sentence in sentences]
    tags, lemmas = model.tag(plain).best()
    lengths, learned = lengths_of(plain), np.zeros(len(tags), bool)
    if not tags:
        return tags, learned
    schooling = Index(model.schooling.fingerprints)
    columns = [s.forms for s in plain], per_sentence(tags, plain), per_sentence(lemmas, plain)
    said = list(map(Sentence, *columns))
    for own in (said, [s.without_lemmas() for s in said])[: 1 + model.has_lemmas]:
        learned |= schooling.find(Checked.of(own).fingerprints()) >= 0
    numbers = np.repeat(np.arange(len(lengths)), lengths)
    learned |= np.bincount(numbers, learned)[numbers] >= _LEARNED_SHARE * np.array(lengths)[numbers]
    for helper in model.helpers:
        if isinstance(helper.source, Model):
            learned |= _ask(helper.source, plain)[1]
    return tags, learned
