"""Scoring a model against checked sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from taggers.arrays import Bools, intern
from taggers.model import Model
from taggers.sentence import Sentence
from taggers.tagged import Tagged
from taggers.tags import fields


@dataclass(frozen=True)
class Scores:
    """Accuracies are fractions, or None where there is nothing to measure."""

    words: int  # with a tag or a lemma to compare
    tags: float | None
    lemmas: float | None
    analyses: float | None  # tag and lemma both right, or whichever of them can be compared
    known_tags: float | None  # of forms that had a checked tag in training
    unknown_tags: float | None
    field_accuracy: list[float | None]
    tag_errors: int
    expected_tag_errors: float  # the sum of the doubts
    errors: int
    expected_errors: float


def _compare_fields(predicted: str, gold: str | None) -> list[bool | None]:
    """For each field, whether it is right; None where either tag leaves it empty."""
    pairs = zip_longest(fields(predicted), fields(gold or ""))
    return [ours == theirs if ours and theirs else None for ours, theirs in pairs]


def tag_is_right(predicted: str, gold: str) -> bool:
    """Whether the tags agree in every field that both of them fill."""
    return predicted == gold or False not in _compare_fields(predicted, gold)


def evaluate(model: Model, sentences: Sequence[Sentence]) -> Scores:
    """Tag the forms, without showing the model their tags, and compare."""
    return score(model.tag([s.unchecked() for s in sentences]), sentences)


def score(tagged: Tagged, sentences: Sequence[Sentence]) -> Scores:
    tags, lemmas = tagged.best()
    has_field, field_wrong = compare_tags(tags, sentences)
    has_tag, tag_wrong = has_field.sum(axis=1) > 0, field_wrong.sum(axis=1) > 0
    has_lemma, lemma_wrong = compare_lemmas(lemmas, sentences)
    has_either, wrong = has_tag | has_lemma, tag_wrong | lemma_wrong
    doubt = np.select(
        [has_tag & has_lemma, has_tag, has_lemma],
        [tagged.doubt, tagged.tag_doubt, tagged.lemma_doubt],
    )
    return Scores(
        words=int(has_either.sum()),
        tags=_accuracy(tag_wrong[has_tag]),
        lemmas=_accuracy(lemma_wrong[has_lemma]),
        analyses=_accuracy(wrong[has_either]),
        known_tags=_accuracy(tag_wrong[has_tag & tagged.known]),
        unknown_tags=_accuracy(tag_wrong[has_tag & ~tagged.known]),
        field_accuracy=[_accuracy(w[h]) for w, h in zip(field_wrong.T, has_field.T, strict=True)],
        tag_errors=int(tag_wrong.sum()),
        expected_tag_errors=float(tagged.tag_doubt[has_tag].sum()),
        errors=int(wrong.sum()),
        expected_errors=float(doubt.sum()),
    )


def compare_tags(tags: Sequence[str], sentences: Sequence[Sentence]) -> tuple[Bools, Bools]:
    """[N, fields] which fields of the sentences' words can be scored, and which are wrong."""
    pairs, places = intern(zip(tags, (tag for s in sentences for tag in s.tags), strict=True))
    verdicts = [_compare_fields(predicted, gold) for predicted, gold in pairs]
    scored, wrong = np.zeros((2, len(pairs), max(map(len, verdicts), default=0)), bool)
    for row, verdict in enumerate(verdicts):
        scored[row, : len(verdict)] = [right is not None for right in verdict]
        wrong[row, : len(verdict)] = [right is False for right in verdict]
    return scored[places], wrong[places]


def compare_lemmas(
    lemmas: Sequence[str | None], sentences: Sequence[Sentence]
) -> tuple[Bools, Bools]:
    """[N] which lemmas of the sentences' words can be scored, and which are wrong."""
    pairs = list(zip(lemmas, (lemma for s in sentences for lemma in s.lemmas), strict=True))
    scored = np.array([ours is not None and bool(theirs) for ours, theirs in pairs], bool)
    return scored, scored & np.array([ours != theirs for ours, theirs in pairs], bool)


def _accuracy(wrong: Bools) -> float | None:
    return 1 - float(wrong.mean()) if len(wrong) else None
